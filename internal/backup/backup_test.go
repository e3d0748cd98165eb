package backup

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/pgtest"
)

func TestABackupRestoresWhollyOrNotAtAll(t *testing.T) {
	at := func(url string) Database {
		return Database{URL: url, BinDir: pgtest.BinDir(), Progress: io.Discard}
	}
	source, target := at(pgtest.URL(t)), at(pgtest.EmptyURL(t))
	_, err := pgtest.Connect(t, source.URL).Exec(t.Context(), `CREATE TABLE kept AS SELECT generate_series(1, 1000)`)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "outcry.dump")
	require.NoError(t, source.Save(t.Context(), path))
	require.ErrorContains(t, source.Save(t.Context(), path), "exists already")
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode().Perm(), "a backup holds every secret maximum")
	dump, err := os.ReadFile(path)
	require.NoError(t, err)

	require.ErrorIs(t, source.Restore(t.Context(), bytes.NewReader(dump)), ErrNotEmpty)
	require.ErrorContains(t, target.Restore(t.Context(), bytes.NewReader(dump[:len(dump)-500])), "pg_restore")
	require.NoError(t, target.Restore(t.Context(), bytes.NewReader(dump)))
	var rows int
	require.NoError(t, pgtest.Connect(t, target.URL).QueryRow(t.Context(), `SELECT count(*) FROM kept`).Scan(&rows))
	require.Equal(t, 1000, rows)
}

func TestThePasswordStaysOffTheCommandLine(t *testing.T) {
	for _, address := range []string{"postgres://me:a%20b@db/x?sslmode=require", "postgres://me@db/x?password=a%20b&sslmode=require"} {
		bare, environment, err := hidePassword(address)
		require.NoError(t, err)
		require.Equal(t, "postgres://me@db/x?sslmode=require", bare)
		require.Equal(t, []string{"PGPASSWORD=a b"}, environment)
	}
}
