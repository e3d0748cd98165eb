package migrations_test

import (
	"context"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"outcry/internal/testing/pgtest"
	"outcry/migrations"
)

func TestNodesStartingAtOnceMigrateOnce(t *testing.T) {
	pool := pgtest.Connect(t, pgtest.EmptyURL(t))
	var nodes errgroup.Group
	for range 4 {
		nodes.Go(func() error { return migrations.Apply(t.Context(), pool) })
	}
	require.NoError(t, nodes.Wait())

	var runs, versions int
	require.NoError(t, pool.QueryRow(t.Context(),
		`SELECT count(*), count(DISTINCT version_id) FROM goose_db_version WHERE version_id > 0`).
		Scan(&runs, &versions))
	require.Positive(t, versions)
	require.Equal(t, versions, runs)
}

func TestAnOlderBinaryRefusesANewerSchema(t *testing.T) {
	pool := pgtest.Pool(t)
	_, err := pool.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	require.NoError(t, err)
	require.ErrorIs(t, migrations.Apply(t.Context(), pool), migrations.ErrNewerSchema)
}

// format1 returns a database as format 1 left it, with one node's row, and a session named as that node's are.
func format1(t *testing.T) (pool *pgxpool.Pool, node *pgx.Conn) {
	url := pgtest.EmptyURL(t)
	pool = pgtest.Connect(t, url)
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, os.DirFS("."))
	require.NoError(t, err)
	_, err = provider.UpTo(t.Context(), 5)
	require.NoError(t, err)

	config, err := pgx.ParseConfig(url)
	require.NoError(t, err)
	config.RuntimeParams["application_name"] = "outcry reads"
	node, err = pgx.ConnectConfig(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = node.Close(context.Background()) })
	_, err = node.Exec(t.Context(), `
		INSERT INTO nodes VALUES (gen_random_uuid(), 'http://old:8080', now(), now(), true, 0, 0, '{}');
		INSERT INTO leases (node) SELECT id FROM nodes`)
	require.NoError(t, err)
	return pool, node
}

func TestNothingIsMigratedUnderANodeThatBeats(t *testing.T) {
	t.Parallel()
	pool, node := format1(t)
	refused := make(chan error, 1)
	go func() { refused <- migrations.Apply(t.Context(), pool) }()
	for len(refused) == 0 {
		_, err := node.Exec(t.Context(), `UPDATE nodes SET heartbeat_at = clock_timestamp(); SELECT pg_sleep(0.02)`)
		require.NoError(t, err)
	}
	err := <-refused
	require.ErrorIs(t, err, migrations.ErrNodeAlive)
	require.ErrorContains(t, err, "http://old:8080")
	var version int
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT max(version_id) FROM goose_db_version`).Scan(&version))
	require.Equal(t, 5, version)
}

func TestANodeFrozenInATransactionDoesNotHoldUpAMigration(t *testing.T) {
	t.Parallel()
	pool, node := format1(t)
	_, err := node.Exec(t.Context(), `BEGIN; SELECT hold_lease(node, epoch) FROM leases; SELECT FROM events`)
	require.NoError(t, err)
	require.NoError(t, migrations.Apply(t.Context(), pool))
	_, err = node.Exec(t.Context(), `COMMIT`)
	require.Error(t, err)
}

func TestASilentNodeCanNeitherReadEventsNorWriteAfterAMigration(t *testing.T) {
	t.Parallel()
	pool, node := format1(t)
	require.NoError(t, migrations.Apply(t.Context(), pool))
	var leases int
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT count(*) FROM leases`).Scan(&leases))
	require.Zero(t, leases)
	for sql, complaint := range map[string]string{
		`SELECT schema, data FROM events`:              "does not exist",
		`UPDATE leases SET epoch = DEFAULT`:            "stop this node",
		`UPDATE nodes SET heartbeat_at = now()`:        "stop this node",
		`DELETE FROM outbox_cursors`:                   "stop this node",
		`UPDATE webhook_deliveries SET due_at = now()`: "stop this node",
	} {
		_, err := node.Exec(t.Context(), sql)
		require.ErrorContains(t, err, complaint, sql)
	}
}
