// Package planted builds a program with a fault planted in its source, to show that a test rig
// catches that fault. The product has no switch for any of them.
package planted

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

// An Edit replaces text in a source file, for one build.
type Edit struct{ file, from, to string }

// In returns the edit that replaces every from with to, in a file named from the module's root.
func In(file, from, to string) Edit { return Edit{file, from, to} }

// Build builds a main package with edits laid over its source, and returns the binary's path.
func Build(t *testing.T, main string, edits ...Edit) string {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	require.NoError(t, err)
	dir, replace := t.TempDir(), map[string]string{}
	for i, e := range edits {
		original := filepath.Join(strings.TrimSpace(string(root)), e.file)
		source, err := os.ReadFile(original)
		require.NoError(t, err)
		require.True(t, strings.Contains(string(source), e.from), "%s no longer has %q", e.file, e.from)
		replace[original] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		edited := strings.ReplaceAll(string(source), e.from, e.to)
		require.NoError(t, os.WriteFile(replace[original], []byte(edited), 0o600))
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	binary := filepath.Join(dir, "planted")
	output, err := exec.Command("go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary, main).
		CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}
