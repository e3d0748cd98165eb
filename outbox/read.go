package outbox

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"outcry/internal/store/eventlog"
)

// Reach returns the end of the shortest run of commits after a given one that holds so
// many events, or else the outbox's end. It is after itself when nothing follows that.
func Reach(ctx context.Context, db Querier, after int64, events int) (int64, error) {
	var through int64
	if err := db.QueryRow(ctx, `SELECT outbox_reach($1, $2)`, after, events).Scan(&through); err != nil {
		return 0, fmt.Errorf("read the outbox: %w", err)
	}
	return through, nil
}

// readSome returns the first commits of a range: at least one, and as many as hold about so many events.
func readSome(ctx context.Context, log *eventlog.Log, db Querier, after, through int64, events int) (
	[]eventlog.Commit, error,
) {
	reach, err := Reach(ctx, db, after, events)
	if err != nil {
		return nil, err
	}
	// The outbox holds the next commit, or else ReadCommits says that it does not.
	return log.ReadCommits(ctx, after, min(max(reach, after+1), through))
}

// A Handler takes one batch.
type Handler func(context.Context, Batch) error

// Replay hands over the commits after one number and through another, in batches, and moves no cursor.
func Replay(ctx context.Context, log *eventlog.Log, conn *pgx.Conn, after, through int64, handle Handler) error {
	for after < through {
		commits, err := readSome(ctx, log, conn, after, through, BatchEvents)
		if err != nil {
			return err
		}
		last := commits[len(commits)-1].Number
		if err := handle(ctx, Batch{after, last, commits, conn, true}); err != nil {
			return err
		}
		after = last
	}
	return nil
}
