package localpg

import (
	"os"
	"path/filepath"
)

const (
	temporaryPattern = "outcry-test-*"
	// temporaryMark tells TempDir's directories from a data directory of a like name.
	temporaryMark = "postgres.temporary"
)

// TempDir makes a directory for a database that is not to outlive its process. The caller
// removes it; if the caller is killed instead, the next TempDir does.
func TempDir() (string, error) {
	earlier, _ := filepath.Glob(filepath.Join(os.TempDir(), temporaryPattern)) // no match, nothing to remove
	for _, dir := range earlier {
		// A server writes its id only once it has the lock.
		if exists(dir, temporaryMark) && exists(dir, "postgres.pid") && !locked(dir) {
			_ = os.RemoveAll(dir) // what stays is tried again next time
		}
	}
	dir, err := os.MkdirTemp("", temporaryPattern)
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, temporaryMark), nil, 0o600)
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
