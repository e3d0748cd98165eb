package outbox_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/logtest"
	"outcry/outbox"
)

// recorder writes a row for each commit, with nothing to stop it writing one twice.
func recorder(h *logtest.History, after func(context.Context, outbox.Batch) error) outbox.Consumer {
	h.Exec(`CREATE TABLE IF NOT EXISTS seen (place serial, number bigint)`)
	return outbox.Consumer{Name: "recorder", Handle: func(ctx context.Context, batch outbox.Batch) error {
		rows := pgx.CopyFromSlice(len(batch.Commits),
			func(i int) ([]any, error) { return []any{batch.Commits[i].Number}, nil })
		if _, err := batch.Conn.CopyFrom(ctx, pgx.Identifier{"seen"}, []string{"number"}, rows); err != nil ||
			after == nil {
			return err
		}
		return after(ctx, batch)
	}}
}

func commit(h *logtest.History, times int) {
	for range times {
		h.Create(domain.Terms{}, time.Hour)
		h.Commit()
	}
}

func requireEachOnceInOrder(t *testing.T, h *logtest.History) {
	t.Helper()
	h.CatchUp("recorder")
	rows, _ := h.Pool.Query(t.Context(), `SELECT number FROM seen ORDER BY place`)
	seen, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	require.NoError(t, err)
	require.Len(t, seen, int(h.Last))
	for i, number := range seen {
		require.EqualValues(t, i+1, number)
	}
}

func TestThreeNodesHandleEachCommitOnceInOrder(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	_, stopFirst := h.Follow(h.Log, recorder(h, nil))
	commit(h, 20)
	h.CatchUp("recorder")
	h.Follow(h.OtherLog(), recorder(h, nil))
	h.Follow(h.OtherLog(), recorder(h, nil))
	commit(h, 40)
	stopFirst()
	commit(h, 40)
	requireEachOnceInOrder(t, h)
}

func TestAFailedBatchLeavesNothingAndComesAgain(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(context.Context, outbox.Batch) error{
		"error": func(context.Context, outbox.Batch) error { return errors.New("on purpose") },
		"panic": func(context.Context, outbox.Batch) error { panic("on purpose") },
		"lost connection": func(ctx context.Context, batch outbox.Batch) error {
			_ = batch.Conn.Close(ctx)
			return nil
		},
		"failed commit": func(ctx context.Context, batch outbox.Batch) error {
			_, err := batch.Conn.Exec(ctx, `CREATE TABLE twice (n integer UNIQUE DEFERRABLE INITIALLY DEFERRED);
				INSERT INTO twice VALUES (1), (1)`)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := logtest.New(t)
			var continues []bool
			_, stop := h.Follow(h.Log, recorder(h, func(ctx context.Context, batch outbox.Batch) error {
				if continues = append(continues, batch.Continues); len(continues) == 2 {
					return fail(ctx, batch)
				}
				return nil
			}))
			for range 3 {
				commit(h, 1)
				h.CatchUp("recorder")
			}
			requireEachOnceInOrder(t, h)
			stop()
			require.Equal(t, []bool{false, true, false, true}, continues)
		})
	}
}

// errorLines is a logger's output.
type errorLines chan string

func (e errorLines) Write(line []byte) (int, error) {
	e <- string(line)
	return len(line), nil
}

func TestTheRouterHearsOfEachFailureWithItsRangeOfCommits(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	lines := make(errorLines, 100)
	h.Logger = slog.New(slog.NewTextHandler(lines, &slog.HandlerOptions{Level: slog.LevelError}))
	commit(h, 5)
	h.Exec(`INSERT INTO outbox_cursors (consumer, position) VALUES ('recorder', 2)`)
	var ranges [][2]int64
	_, stop := h.Follow(h.Log, recorder(h, func(_ context.Context, batch outbox.Batch) error {
		switch ranges = append(ranges, [2]int64{batch.After, batch.Through}); len(ranges) {
		case 1:
			return errors.New("an error on purpose")
		case 2:
			panic("a panic on purpose")
		}
		return nil
	}))
	h.CatchUp("recorder")
	stop()

	require.Equal(t, [][2]int64{{2, 5}, {2, 5}, {2, 5}}, ranges)
	var seen []int64
	require.NoError(t, h.Pool.QueryRow(t.Context(), `SELECT array_agg(number ORDER BY place) FROM seen`).Scan(&seen))
	require.Equal(t, []int64{3, 4, 5}, seen)
	require.Len(t, lines, 2)
	for _, cause := range []string{"an error on purpose", "a panic on purpose"} {
		line := <-lines
		for _, part := range []string{"Handler returned error", "handler_name=recorder", "message_uuid=3-5", cause} {
			require.Contains(t, line, part)
		}
	}
}

// The commits past a consumer's batch may be ones that a failover would lose.
func TestAReplayStopsAtTheEndOfItsRange(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	commit(h, 5)
	conn, err := h.Pool.Acquire(t.Context())
	require.NoError(t, err)
	defer conn.Release()
	var seen []int64
	err = outbox.Replay(t.Context(), h.OtherLog(), conn.Conn(), 1, 3, func(_ context.Context, b outbox.Batch) error {
		for at := range b.Records() {
			seen = append(seen, at.Commit)
		}
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, []int64{2, 3}, seen)
}

func TestStoppingInMidBatchKeepsNoneOfItsWrites(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	commit(h, 3)
	written := make(chan struct{})
	_, stop := h.Follow(h.Log, recorder(h, func(ctx context.Context, _ outbox.Batch) error {
		close(written)
		<-ctx.Done()
		return nil
	}))
	<-written
	stop()
	h.Follow(h.Log, recorder(h, nil))
	requireEachOnceInOrder(t, h)
}

func TestAnUrgentConsumerDoesNotGiveWay(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	urgent := recorder(h, nil)
	urgent.Urgent = true
	other := outbox.Consumer{Name: "other", Handle: func(context.Context, outbox.Batch) error { return nil }}
	follower, _ := h.Follow(h.Log)
	gaveWay, ended := make(chan struct{}, 2), make(chan error)
	config := outbox.Config{Node: uuid.New(), Follower: follower, Logger: h.Logger, GiveWay: func(ctx context.Context) {
		gaveWay <- struct{}{}
		<-ctx.Done()
	}}
	ctx, stop := context.WithCancel(t.Context())
	go func() { ended <- outbox.Run(ctx, config, urgent, other) }()

	<-gaveWay
	for range 2 {
		commit(h, 1)
		requireEachOnceInOrder(t, h)
	}

	stop()
	require.NoError(t, <-ended)
}

func TestAFrozenNodeLosesItsConsumer(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	commit(h, 3)
	frozen := make(chan string, 1)
	h.Follow(h.Log, recorder(h, func(ctx context.Context, batch outbox.Batch) error {
		var limit string
		_ = batch.Conn.QueryRow(ctx, `SELECT current_setting('idle_in_transaction_session_timeout'),
			set_config('idle_in_transaction_session_timeout', '300ms', true)`).Scan(&limit, nil) // the same end, sooner
		frozen <- limit
		<-ctx.Done()
		return nil
	}))
	require.NotEqual(t, "0", <-frozen)
	h.Follow(h.OtherLog(), recorder(h, nil))
	requireEachOnceInOrder(t, h)
}

func TestALongForeignTransactionStallsNothing(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	consumer := recorder(h, nil)
	foreign, err := h.Pool.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead})
	require.NoError(t, err)
	defer func() { _ = foreign.Rollback(context.Background()) }()
	_, err = foreign.Exec(t.Context(), `SELECT pg_current_xact_id(),
		(SELECT count(*) FROM outbox), (SELECT count(*) FROM outbox_cursors)`)
	require.NoError(t, err)

	h.Follow(h.OtherLog(), consumer)
	commit(h, 10)
	requireEachOnceInOrder(t, h)
}

func TestABacklogComesInBoundedBatchesAndShowsAsLag(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	id := h.Create(domain.Terms{}, time.Hour)
	for range 5 {
		for range outbox.BatchEvents / 4 {
			h.Append(id, &domain.AuctionStarted{})
		}
		h.Commit()
	}
	h.Exec(`INSERT INTO outbox_cursors (consumer, position) VALUES ('recorder', 0)`)
	lags, err := outbox.Lags(t.Context(), h.Pool)
	require.NoError(t, err)
	require.EqualValues(t, 5, lags[0].Commits)
	require.Positive(t, lags[0].Age)

	var firstEnd atomic.Int64
	h.Follow(h.Log, recorder(h, func(_ context.Context, batch outbox.Batch) error {
		firstEnd.CompareAndSwap(0, batch.Through)
		return nil
	}))
	requireEachOnceInOrder(t, h)
	require.EqualValues(t, 4, firstEnd.Load())
	lags, err = outbox.Lags(t.Context(), h.Pool)
	require.NoError(t, err)
	require.Equal(t, []outbox.Lag{{Consumer: "recorder", Position: 5}}, lags)
}

func TestAConsumerFromNowSkipsThePast(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	commit(h, 3)
	starts := make(chan int64, 1)
	h.Follow(
		h.Log,
		outbox.Consumer{Name: "late", FromNow: true, Handle: func(_ context.Context, batch outbox.Batch) error {
			starts <- batch.After
			return nil
		}},
	)
	h.CatchUp("late")
	commit(h, 1)
	require.EqualValues(t, 3, <-starts)
}
