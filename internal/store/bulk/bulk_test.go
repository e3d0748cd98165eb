package bulk_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/testing/pgtest"
)

type row struct {
	N    int32
	Big  int64
	At   time.Time
	Even bool
	ID   uuid.UUID
	Text string
}

var columns = bulk.Columns[row]{
	bulk.Integer("n", func(r row) int32 { return r.N }),
	bulk.Bigint("big", func(r row) int64 { return r.Big }),
	bulk.Timestamp("at", func(r row) domain.Instant { return domain.InstantOf(r.At) }),
	bulk.Boolean("even", func(r row) bool { return r.Even }),
	bulk.UUID("id", func(r row) uuid.UUID { return r.ID }),
	bulk.Text("text", func(r row) string { return r.Text }),
}

func connect(t *testing.T) *pgx.Conn {
	conn, err := pgtest.Pool(t).Acquire(t.Context())
	require.NoError(t, err)
	t.Cleanup(conn.Release)
	_, err = conn.Exec(t.Context(),
		`CREATE TABLE sent (n integer PRIMARY KEY, big bigint, at timestamptz, even boolean, id uuid, text text)`)
	require.NoError(t, err)
	return conn.Conn()
}

func TestRowsArriveWholeWhateverTheirSize(t *testing.T) {
	t.Parallel()
	conn := connect(t)
	var rows []row
	for n := range int32(20_000) {
		at := time.UnixMicro(int64(n) * 123_456_789_012)
		text := strings.Repeat("é'\\\n", int(n%9))
		rows = append(rows, row{n - 5, math.MinInt64 + int64(n), at, n%2 == 0, uuid.New(), text})
	}
	rows[7].Text = strings.Repeat("x", 1<<20) // more than a statement or a message of COPY carries

	s := bulk.On(t.Context(), conn)
	require.Equal(t, rows, bulk.Query(s, columns, columns.Rows(), rows, pgx.RowToStructByPos[row]))
	columns.Insert(s, "sent", rows)
	require.NoError(t, s.Err)
	found, _ := conn.Query(t.Context(), `SELECT * FROM sent ORDER BY n`)
	stored, err := pgx.CollectRows(found, pgx.RowToStructByPos[row])
	require.NoError(t, err)
	require.Equal(t, rows, stored)
}

func TestNothingIsSentAfterAFailure(t *testing.T) {
	t.Parallel()
	conn := connect(t)
	s := bulk.On(t.Context(), conn)
	columns.Insert(s, "sent", []row{{N: 1}, {N: 1}})
	columns.Insert(s, "sent", []row{{N: 2}})
	columns.Exec(s, `INSERT INTO sent `+columns.Rows(), []row{{N: 3}})
	require.ErrorContains(t, s.Err, "duplicate key")
	var stored int
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM sent`).Scan(&stored))
	require.Zero(t, stored)
}

func TestAnIntegerThatDoesNotFitIsRefused(t *testing.T) {
	t.Parallel()
	conn, wide := connect(t), bulk.Columns[int64]{bulk.Integer("n", func(n int64) int64 { return n })}
	for n, fits := range map[int64]bool{math.MaxInt32: true, math.MaxInt32 + 1: false, 1<<32 + 5: false} {
		copied, sent := bulk.On(t.Context(), conn), bulk.On(t.Context(), conn)
		wide.Insert(copied, "sent", []int64{n})
		wide.Exec(sent, `INSERT INTO sent (n) SELECT -n FROM (`+wide.Rows()+`) given`, []int64{n})
		require.Equal(t, []bool{fits, fits}, []bool{copied.Err == nil, sent.Err == nil},
			"%d: %v, %v", n, copied.Err, sent.Err)
	}
}
