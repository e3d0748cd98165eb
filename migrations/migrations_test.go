package migrations_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"outcry/internal/pgtest"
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
		`SELECT count(*), count(DISTINCT version_id) FROM goose_db_version WHERE version_id > 0`).Scan(&runs, &versions))
	require.Positive(t, versions)
	require.Equal(t, versions, runs)
}

func TestAnOlderBinaryRefusesANewerSchema(t *testing.T) {
	pool := pgtest.Pool(t)
	_, err := pool.Exec(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	require.NoError(t, err)
	require.ErrorIs(t, migrations.Apply(t.Context(), pool), migrations.ErrNewerSchema)
}
