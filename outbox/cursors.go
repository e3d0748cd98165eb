package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/clock"
)

// A Querier is a pool, a connection or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Lag says how far behind the outbox a consumer is.
type Lag struct {
	Consumer string
	Position int64         // the last commit that it has consumed
	Commits  int64         // that wait for it
	Age      time.Duration // of the oldest of those, or 0
}

// Lags returns the lag of every consumer, by name.
func Lags(ctx context.Context, db Querier) ([]Lag, error) {
	rows, _ := db.Query(ctx, `
		SELECT consumer, position, (SELECT coalesce(max(number), 0) FROM outbox) - position,
			coalesce((SELECT clock_timestamp() - committed_at FROM outbox WHERE number = position + 1), '0')
		FROM outbox_cursors ORDER BY consumer`, pgx.QueryExecModeExec)
	lags, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Lag])
	if err != nil {
		return nil, fmt.Errorf("read the consumers' lag: %w", err)
	}
	return lags, nil
}

// WaitFor returns once a consumer, on whichever node, has committed the work of a commit.
func WaitFor(ctx context.Context, db Querier, consumer string, commit int64) error {
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		var position int64
		const positionSQL = `SELECT coalesce(max(position), 0) FROM outbox_cursors WHERE consumer = $1`
		if err := db.QueryRow(ctx, positionSQL, consumer).Scan(&position); err != nil {
			return fmt.Errorf("wait for %s to reach commit %d: %w", consumer, commit, err)
		}
		if position >= commit {
			return nil
		}
		clock.Sleep(ctx, pause)
	}
}
