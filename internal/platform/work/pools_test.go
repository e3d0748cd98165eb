package work

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/pgtest"
)

func openPools(t *testing.T, connections int32) *Pools {
	pools, err := OpenPools(t.Context(), pgtest.Pool(t).Config(), connections)
	require.NoError(t, err)
	t.Cleanup(pools.Close)
	return pools
}

func TestEachClassHasItsOwnConnections(t *testing.T) {
	t.Parallel()
	pools, total := openPools(t, DefaultConnections), int32(0)
	for class, pool := range pools.classes {
		var name string
		require.NoError(t, pools.QueryRow(As(t.Context(), class), `SHOW application_name`).Scan(&name))
		require.Equal(t, "outcry "+string(class), name)
		total += pool.Config().MaxConns
	}
	require.EqualValues(t, DefaultConnections, total)
}

func TestAConnectionChangesItsSessionForEachUser(t *testing.T) {
	t.Parallel()
	plain := openPools(t, 1)
	indexed := plain.With(Session{Set: `SET enable_seqscan = off`, Reset: `RESET enable_seqscan`})
	backends := map[int]bool{}
	for _, pools := range []*Pools{plain, indexed, indexed, plain, indexed} {
		var backend int
		var scans bool
		const ask = `SELECT pg_backend_pid(), current_setting('enable_seqscan')::boolean`
		require.NoError(t, pools.QueryRow(t.Context(), ask).Scan(&backend, &scans))
		require.Equal(t, pools == plain, scans)
		backends[backend] = true
	}
	require.Len(t, backends, 1)
}
