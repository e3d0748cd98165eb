package pgtest_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/pgtest"
)

func TestEachTestGetsItsOwnDatabase(t *testing.T) {
	for _, pool := range [...]*pgxpool.Pool{pgtest.Pool(t), pgtest.Pool(t)} {
		_, err := pool.Exec(t.Context(), `CREATE TABLE mine ()`)
		require.NoError(t, err)
	}
}
