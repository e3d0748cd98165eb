package localpg_test

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
	"outcry/internal/testing/pgtest"
)

func start(t *testing.T, config localpg.Config) *localpg.Server {
	t.Helper()
	config.BinDir = pgtest.BinDir()
	server, err := localpg.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Stop()) })
	return server
}

func query(address, sql string) (value string, err error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	rows, _ := conn.Query(ctx, sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return strings.Join(values, ","), err
}

func mustQuery(t *testing.T, address, sql string) string {
	t.Helper()
	value, err := query(address, sql)
	require.NoError(t, err)
	return value
}

func awaitValue(t *testing.T, address, sql, want string) {
	t.Helper()
	require.Eventually(t, func() bool {
		got, _ := query(address, sql)
		return got == want
	}, 2*time.Minute, 50*time.Millisecond)
}

func TestPrivateServer(t *testing.T) {
	t.Parallel()
	// Too long for a socket, awkward to quote, and under a directory closed to other users.
	closed := t.TempDir()
	require.NoError(t, os.Chmod(closed, 0o700))
	config := localpg.Config{Dir: filepath.Join(closed, strings.Repeat("my data, ", 12)+"x"), BinDir: pgtest.BinDir()}
	server := start(t, config)
	mustQuery(t, server.URL(), `CREATE TABLE kept AS SELECT 'yes' AS answer`)
	const kept = `SELECT answer FROM kept`

	t.Run("is durable, private and Unicode", func(t *testing.T) {
		require.Equal(t, "on,on,,UTF8,é", mustQuery(t, server.URL(), `SELECT unnest(ARRAY[
			current_setting('fsync'), current_setting('synchronous_commit'),
			current_setting('listen_addresses'), current_setting('server_encoding'), lower('É')])`))
		info, err := os.Stat(closed)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	})
	t.Run("refuses a second server", func(t *testing.T) {
		_, err := localpg.Start(t.Context(), config)
		require.ErrorIs(t, err, localpg.ErrInUse)
	})
	t.Run("is reached and left running by another command", func(t *testing.T) {
		address, release, err := localpg.Reach(t.Context(), config)
		require.NoError(t, err)
		require.NoError(t, release())
		require.Equal(t, "yes", mustQuery(t, address, kept))
	})
	t.Run("comes back by itself when it is killed", func(t *testing.T) {
		text, err := os.ReadFile(filepath.Join(config.Dir, "postgres.pid"))
		require.NoError(t, err)
		pid, err := strconv.Atoi(string(text))
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		awaitValue(t, server.URL(), kept, "yes")
	})
	t.Run("stays down after Kill until Resume", func(t *testing.T) {
		require.NoError(t, server.Kill())
		_, err := query(server.URL(), kept)
		require.Error(t, err)
		require.NoError(t, server.Resume(t.Context()))
		require.Equal(t, "yes", mustQuery(t, server.URL(), kept))
	})
	t.Run("keeps a cluster of a version that is not installed", func(t *testing.T) {
		require.NoError(t, server.Stop())
		path := filepath.Join(config.Dir, "postgres", "PG_VERSION")
		version, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte("99\n"), 0o600))
		_, err = localpg.Start(t.Context(), config)
		require.ErrorContains(t, err, "version 99")

		require.NoError(t, os.WriteFile(path, version, 0o600))
		address, release, err := localpg.Reach(t.Context(), config)
		require.NoError(t, err)
		require.Equal(t, "yes", mustQuery(t, address, kept))
		require.NoError(t, release())
	})
}

func TestOtherThingsInTheDirectoryAreLeftAlone(t *testing.T) {
	t.Parallel()
	dir, mine := t.TempDir(), fstest.MapFS{"run/notes": {Data: []byte("mine")}, "url": {Data: []byte("mine")}}
	require.NoError(t, os.CopyFS(dir, mine))
	require.NoError(t, start(t, localpg.Config{Dir: dir, Settings: map[string]string{"fsync": "off"}}).Stop())
	for name := range mine {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Equal(t, "mine", string(text))
	}
}

func TestReachCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "misspelt")
	_, _, err := localpg.Reach(t.Context(), localpg.Config{Dir: dir})
	require.ErrorContains(t, err, "no database in")
	require.NoDirExists(t, dir)
}

func TestMissingBinariesAreExplained(t *testing.T) {
	_, err := localpg.Start(t.Context(), localpg.Config{Dir: t.TempDir(), BinDir: t.TempDir()})
	require.ErrorIs(t, err, localpg.ErrNotInstalled)
}

func TestStandbyFollowsAndTakesOver(t *testing.T) {
	t.Parallel()
	settings := map[string]string{"shared_buffers": "16MB", "fsync": "off"}
	primary := start(t, localpg.Config{Dir: t.TempDir(), Port: pgtest.FreePort(t), Settings: settings})
	second := localpg.Config{Dir: t.TempDir(), Port: pgtest.FreePort(t), Settings: settings}
	standby, err := primary.StartStandby(t.Context(), second)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Stop()) })

	mustQuery(t, primary.TCPURL(), `CREATE TABLE kept AS SELECT 'yes' AS answer`)
	awaitValue(t, standby.TCPURL(), `SELECT answer FROM kept`, "yes")
	follower := mustQuery(t, primary.URL(), `SELECT application_name FROM pg_stat_replication`)
	require.Equal(t, localpg.StandbyName, follower)
	_, err = query(strings.Replace(primary.TCPURL(), "@", "wrong@", 1), `SELECT ''`)
	require.ErrorContains(t, err, "password authentication failed")

	require.NoError(t, primary.Kill())
	require.NoError(t, standby.Promote(t.Context()))
	mustQuery(t, standby.TCPURL(), `DROP TABLE kept`)
}
