//go:build slow

package docs_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

// TestExamples runs each page's blocks that are fenced as "sh run", in order and in one bash,
// against that page's own `outcry serve --test`. A block fenced as "text output" must equal what
// the block before it printed, with "..." for any text. The shell starts in an empty directory
// and has outcry, OUTCRY_URL and OUTCRY_API_KEY. 127.0.0.1:8080 stands for the server, and any
// other port of 127.0.0.1 for a free one.
func TestExamples(t *testing.T) {
	pages, err := filepath.Glob("*.md")
	require.NoError(t, err)
	readme, err := filepath.Glob("../README.md")
	require.NoError(t, err)
	ran := 0
	for _, page := range append(pages, readme...) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		examples := examplesOf(t, string(text))
		if len(examples) == 0 {
			continue
		}
		ran++
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			server := outcrytest.Serve(t, "--test", "--webhook-allow", "127.0.0.1")
			require.NoError(t, run(t, examples, server.URL))
		})
	}
	require.NotZero(t, ran, "no page has an example to run")
}

func TestAWrongExampleFails(t *testing.T) {
	t.Parallel()
	page := func(script, output string) []example {
		return examplesOf(t,
			"Text\n\n```sh run\nx=2\n```\n```sh run\n"+script+"\n```\n\n```text output\n"+output+"\n```\n")
	}
	const unused = "http://127.0.0.1:0"
	require.NoError(t, run(t, page("echo $x apples.", "2 ...s."), unused))
	require.ErrorContains(t, run(t, page("echo $x apples", "3 apples"), unused), "line 6 printed")
	require.ErrorContains(t, run(t, page("false | cat; echo 2", "2"), unused), "line 6 failed")
}

type example struct {
	line           int
	script, output string
}

var fence = regexp.MustCompile("(?ms)^```(sh run|text output)\n(.*?)^```$")

func examplesOf(t *testing.T, page string) []example {
	var examples []example
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		kind, body, line := page[at[2]:at[3]], page[at[4]:at[5]], 1+strings.Count(page[:at[0]], "\n")
		if kind == "sh run" {
			examples = append(examples, example{line: line, script: body})
			continue
		}
		require.NotEmpty(t, examples, "the output at line %d follows no example", line)
		examples[len(examples)-1].output = body
	}
	return examples
}

const endOfExample = "\x1e"

func run(t *testing.T, examples []example, serverURL string) error {
	script := "set -euo pipefail\n"
	for _, e := range examples {
		script += e.script + "printf '" + endOfExample + "'\n"
	}
	stdout, stderr, err := bash(t, onFreePorts(t, script, serverURL), serverURL)
	printed := strings.Split(stdout, endOfExample)
	for i, e := range examples {
		if i == len(printed)-1 {
			return fmt.Errorf("the example at line %d failed: %w\n%s%s", e.line, err, printed[i], stderr)
		}
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(cmp.Or(e.output, "..."))), `\.\.\.`, `.*`)
		if !regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(strings.TrimSpace(printed[i])) {
			return fmt.Errorf("the example at line %d printed\n%s\nand the page says\n%s%s",
				e.line, printed[i], e.output, stderr)
		}
	}
	return err
}

var loopback = regexp.MustCompile(`127\.0\.0\.1:\d+`)

func onFreePorts(t *testing.T, script, serverURL string) string {
	addresses := map[string]string{"127.0.0.1:8080": strings.TrimPrefix(serverURL, "http://")}
	return loopback.ReplaceAllStringFunc(script, func(written string) string {
		if addresses[written] == "" {
			addresses[written] = fmt.Sprintf("127.0.0.1:%d", pgtest.FreePort(t))
		}
		return addresses[written]
	})
}

// bash ends whatever the script left running in the background.
func bash(t *testing.T, script, serverURL string) (stdout, stderr string, _ error) {
	like := outcrytest.Command(t)
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = like.Dir, like.SysProcAttr, time.Second
	cmd.Env = slices.Concat(like.Env, []string{
		"OUTCRY_URL=" + serverURL, "PATH=" + filepath.Dir(like.Path) + ":" + os.Getenv("PATH"), "no_proxy=127.0.0.1",
	})
	var out, problems strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &problems
	require.NoError(t, cmd.Start())
	end := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	defer end()
	defer time.AfterFunc(outcrytest.Patience, end).Stop()
	err := cmd.Wait()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return out.String(), problems.String(), err
}
