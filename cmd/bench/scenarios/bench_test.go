//go:build slow

package scenarios

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// Each scenario checks its own answers, and fails the command if one is wrong.
func TestEveryScenarioRunsAtATinySizeAndLeavesNothingBehind(t *testing.T) {
	program, dir, profiles := filepath.Join(t.TempDir(), "bench"), t.TempDir(), t.TempDir()
	built, err := exec.Command("go", "build", "-o", program, "..").CombinedOutput()
	require.NoError(t, err, "%s", built)
	run := func(args ...string) string {
		command := exec.Command(program, append(args, "--outcry", outcrytest.Binary(t), "--dir", dir,
			"--seconds=0.4", "--long=0.5", "--runs=1", "--scale=0.002", "--batch=50")...)
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, left)
		return string(out)
	}

	out := run("all", "--pool=2")
	for _, s := range scenarios {
		_, section, found := strings.Cut(out, "## "+s.name+"\n")
		section, _, _ = strings.Cut(section, "\n## ")
		require.True(t, found && strings.Contains(section, "| ---"), "%s has no table:\n%s", s.name, out)
	}

	require.Contains(t, run("batch", "--profile", profiles), "row lock with a pool of 8")
	require.FileExists(t, filepath.Join(profiles, "batch-1.pprof"))
}
