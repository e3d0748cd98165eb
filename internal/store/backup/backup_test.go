package backup

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
	"outcry/internal/testing/pgtest"
	"outcry/migrations"
)

func TestABackupRestoresWhollyOrNotAtAll(t *testing.T) {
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
	for _, address := range []string{
		"postgres://me:a%20b@db/x?sslmode=require",
		"postgres://me@db/x?password=a%20b&sslmode=require",
	} {
		bare, environment, err := forLibpq(address)
		require.NoError(t, err)
		require.Equal(t, "postgres://me@db/x?sslmode=require&target_session_attrs=primary", bare)
		require.Equal(t, []string{"PGPASSWORD=a b"}, environment)
	}
}

func at(url string) Database {
	return Database{URL: url, BinDir: pgtest.BinDir(), Progress: io.Discard}
}

func save(t *testing.T, url string) io.Reader {
	path := filepath.Join(t.TempDir(), "outcry.dump")
	require.NoError(t, at(url).Save(t.Context(), path))
	dump, err := os.ReadFile(path)
	require.NoError(t, err)
	return bytes.NewReader(dump)
}

func execute(t *testing.T, url, sql string) {
	_, err := pgtest.Connect(t, url).Exec(t.Context(), sql)
	require.NoError(t, err)
}

func TestABackupIsOfThePrimaryWhicheverHostComesFirst(t *testing.T) {
	t.Parallel()
	config := func() localpg.Config {
		return localpg.Config{
			Dir: t.TempDir(), BinDir: pgtest.BinDir(), Port: pgtest.FreePort(t),
			Settings: map[string]string{"fsync": "off", "shared_buffers": "16MB"},
		}
	}
	first, second := config(), config()
	primary, err := localpg.Start(t.Context(), first)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, primary.Stop()) })
	require.NoError(t, migrations.Apply(t.Context(), pgtest.Connect(t, primary.URL())))
	standby, err := primary.StartStandby(t.Context(), second)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Stop()) })
	execute(t, standby.URL(), `SELECT pg_wal_replay_pause()`)
	execute(t, primary.URL(), `CREATE TABLE only_on_the_primary ()`)

	host := fmt.Sprintf("127.0.0.1:%d", first.Port)
	both := strings.Replace(primary.TCPURL(), host, fmt.Sprintf("127.0.0.1:%d,%s", second.Port, host), 1)
	require.NotEqual(t, primary.TCPURL(), both)
	target := pgtest.EmptyURL(t)
	require.NoError(t, at(target).Restore(t.Context(), save(t, both)))
	execute(t, target, `TABLE only_on_the_primary`)

	require.ErrorContains(t, at(standby.URL()).Save(t.Context(), filepath.Join(t.TempDir(), "stale")), "standby")
}

func TestWhatCouldNotBeRestoredIsNotSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "outcry.dump")
	require.ErrorContains(t, at(pgtest.EmptyURL(t)).Save(t.Context(), path), "none of Outcry's tables")

	newer := at(pgtest.URL(t))
	newer.BinDir = t.TempDir()
	script := []byte("#!/bin/sh\necho 'pg_dump (PostgreSQL) 99.1'\n")
	require.NoError(t, os.WriteFile(filepath.Join(newer.BinDir, "pg_dump"), script, 0o700))
	require.ErrorContains(t, newer.Save(t.Context(), path), "no pg_dump of that version")
	require.NoFileExists(t, path)
}
