package database_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/localpg"
	"outcry/internal/testing/pgtest"
)

func TestACarelessServerNeverWeakensThePromiseSilently(t *testing.T) {
	config := localpg.Config{Dir: t.TempDir(), BinDir: pgtest.BinDir(), Settings: map[string]string{
		"fsync": "off", "synchronous_commit": "off", "default_transaction_isolation": "serializable",
		"shared_buffers": "16MB",
	}}
	server, err := localpg.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })

	_, err = database.Open(t.Context(), database.Config{URL: server.URL()}, "test", 1)
	require.ErrorIs(t, err, database.ErrUnfit)
	require.ErrorContains(t, err, "fsync is off")

	for options, want := range map[string]string{"": "on", "&synchronous_commit=remote_apply": "remote_apply"} {
		config := database.Config{URL: server.URL() + options, AllowFsyncOff: true}
		pool, err := database.Open(t.Context(), config, "test", 1)
		require.NoError(t, err)
		defer pool.Close()
		var commit, isolation string
		require.NoError(t, pool.QueryRow(t.Context(),
			`SELECT current_setting('synchronous_commit'), current_setting('transaction_isolation')`).
			Scan(&commit, &isolation))
		require.Equal(t, want, commit)
		require.Equal(t, "read committed", isolation)
	}
}

func TestErrorsKeepThePasswordSecret(t *testing.T) {
	_, err := database.Open(t.Context(), database.Config{URL: "postgres://me:hunter2@127.0.0.1:port/x"}, "test", 1)
	require.ErrorContains(t, err, "--database-url")
	require.NotContains(t, err.Error(), "hunter2")
}

func open(t *testing.T, url string) *pgxpool.Pool {
	pool, err := database.Open(t.Context(), database.Config{URL: url, AllowFsyncOff: true}, "test", 4)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestAPoolNeverLendsAConnectionThatTheServerHasEnded(t *testing.T) {
	url := pgtest.URL(t)
	admin, pool := pgtest.Connect(t, url), open(t, url)
	log, err := eventlog.Open(t.Context(), pool.Config())
	require.NoError(t, err)
	defer log.Close()
	apart, err := log.Apart(t.Context(), 1)
	require.NoError(t, err)
	defer apart.Close()

	for range 5 {
		require.NoError(t, pool.Ping(t.Context()))
		for _, copied := range []*eventlog.Log{log, apart} {
			_, err := copied.Holds(t.Context(), eventlog.Record{})
			require.NoError(t, err)
		}
		// With a timeout, pg_terminate_backend returns once the session is gone.
		var ended int
		require.NoError(t, admin.QueryRow(t.Context(), `
			SELECT count(pg_terminate_backend(pid, 60000)) FROM pg_stat_activity
			WHERE datname = current_database() AND starts_with(application_name, 'outcry ')`).Scan(&ended))
		require.GreaterOrEqual(t, ended, 3)
	}
}

func TestAServersDefaultTimeoutsCutNothingOff(t *testing.T) {
	url := pgtest.EmptyURL(t)
	timeouts := []string{
		"statement_timeout", "lock_timeout", "idle_session_timeout", "idle_in_transaction_session_timeout",
	}
	admin := pgtest.Connect(t, url)
	for _, name := range timeouts {
		_, err := admin.Exec(t.Context(), `ALTER DATABASE `+admin.Config().ConnConfig.Database+` SET `+name+` = '30s'`)
		require.NoError(t, err)
	}
	// Migrations, verify and rebuild connect with a copy of a pool's settings.
	conn, err := pgx.ConnectConfig(t.Context(), open(t, url).Config().ConnConfig)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	for _, name := range timeouts {
		var value string
		require.NoError(t, conn.QueryRow(t.Context(), `SHOW `+name).Scan(&value))
		require.Equal(t, "0", value, name)
	}
}
