//go:build slow

package upgrade

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// releasedCommit is format 1.
const releasedCommit = "017318a"

type object = outcrytest.JSON

// buildReleased keeps the binary between runs, since its commit never changes.
var buildReleased = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(cache, "outcry-tests", "outcry-"+releasedCommit)
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	source, err := os.MkdirTemp("", "outcry-released-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	build := exec.Command("sh", "-ec", `
		git -C ../.. archive -o "$2/source.tar" "$1"; cd "$2"; tar -xf source.tar
		CGO_ENABLED=0 go build -trimpath -buildvcs=false -o "$3.$$" ./cmd/outcry; mv "$3.$$" "$3"`,
		"sh", releasedCommit, source, binary)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s, which needs a clone with its history: %w\n%s", releasedCommit, err, output)
	}
	return binary, nil
})

// released prepares the released version to serve on a database.
func released(t *testing.T, database string, flags ...string) *exec.Cmd {
	binary, err := buildReleased()
	require.NoError(t, err)
	cmd := outcrytest.Command(t, append([]string{"serve", "--database-url", database}, flags...)...)
	cmd.Path = binary
	return cmd
}

func succeed(t *testing.T, args ...string) {
	t.Helper()
	output, code := outcrytest.Run(t, args...)
	require.Zero(t, code, output)
}
