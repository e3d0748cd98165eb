package localpg_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
)

func TestTempDirRemovesOnlyTheTemporaryDatabasesThatNobodyRuns(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	tempDir := func() string {
		dir, err := localpg.TempDir()
		require.NoError(t, err)
		return dir
	}
	starting, killed, kept := tempDir(), tempDir(), filepath.Join(os.TempDir(), "outcry-test-data")
	require.NoError(t, os.Mkdir(kept, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(kept, "postgres.pid"), nil, 0o600))
	server := start(t, localpg.Config{Dir: killed, Settings: map[string]string{"fsync": "off"}})

	tempDir()
	require.DirExists(t, killed, "while it runs")
	require.NoError(t, server.Stop())
	tempDir()
	require.NoDirExists(t, killed)
	require.DirExists(t, starting)
	require.DirExists(t, kept)
}
