package database_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/database"
	"outcry/internal/localpg"
	"outcry/internal/pgtest"
)

func TestACarelessServerNeverWeakensThePromiseSilently(t *testing.T) {
	server, err := localpg.Start(t.Context(), localpg.Config{Dir: t.TempDir(), BinDir: pgtest.BinDir(), Settings: map[string]string{
		"fsync": "off", "synchronous_commit": "off", "default_transaction_isolation": "serializable", "shared_buffers": "16MB",
	}})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })

	_, err = database.Open(t.Context(), database.Config{URL: server.URL()}, "test", 1)
	require.ErrorIs(t, err, database.ErrUnfit)
	require.ErrorContains(t, err, "fsync is off")

	for options, want := range map[string]string{"": "on", "&synchronous_commit=remote_apply": "remote_apply"} {
		pool, err := database.Open(t.Context(), database.Config{URL: server.URL() + options, AllowFsyncOff: true}, "test", 1)
		require.NoError(t, err)
		defer pool.Close()
		var commit, isolation string
		require.NoError(t, pool.QueryRow(t.Context(),
			`SELECT current_setting('synchronous_commit'), current_setting('transaction_isolation')`).Scan(&commit, &isolation))
		require.Equal(t, want, commit)
		require.Equal(t, "read committed", isolation)
	}
}

func TestErrorsKeepThePasswordSecret(t *testing.T) {
	_, err := database.Open(t.Context(), database.Config{URL: "postgres://me:hunter2@127.0.0.1:port/x"}, "test", 1)
	require.ErrorContains(t, err, "--database-url")
	require.NotContains(t, err.Error(), "hunter2")
}
