package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

const (
	rebuildLock  = 0x72656275696c64 // "rebuild", an advisory lock
	swapInterval = time.Second
)

// ErrRebuilding means that another rebuild is under way.
var ErrRebuilding = errors.New("another rebuild is running")

// Progress is how far a rebuild has got. Total grows if bidding goes on.
type Progress struct {
	Events, Total int64
	SetAside      int // streams, once it is done
}

// A rebuild fills a second set of tables, which nobody else sees until they are swapped in.
type rebuild struct {
	log       *eventlog.Log
	conn      *pgx.Conn // finds the new tables first
	home      string    // the schema of the tables in use, quoted
	projector *projector
	logger    *slog.Logger
	position  int64
	progress  Progress
	report    func(Progress)
}

// Rebuild makes the tables again from the events, and swaps them in with their cursor.
// Nodes go on bidding and reading meanwhile, and no other consumer is touched. If it is
// interrupted, the tables in use stay as they are.
func Rebuild(ctx context.Context, log *eventlog.Log, logger *slog.Logger, report func(Progress)) (Progress, error) {
	conn, err := pgx.ConnectConfig(ctx, log.PoolConfig().ConnConfig)
	if err != nil {
		return Progress{}, fmt.Errorf("connect to rebuild: %w", err)
	}
	defer conn.Close(context.WithoutCancel(ctx))
	r := &rebuild{log: log, conn: conn, projector: newProjector(logger), logger: logger, report: report}
	if err := r.prepare(ctx); err != nil {
		return Progress{}, err
	}
	if err := r.run(ctx); err != nil {
		return Progress{}, fmt.Errorf("rebuild: %w", err)
	}
	r.progress.SetAside = len(r.projector.fold.SetAside)
	return r.progress, nil
}

func (r *rebuild) run(ctx context.Context) error {
	if err := r.fill(ctx); err != nil {
		return err
	}
	if err := r.index(ctx); err != nil {
		return err
	}
	if err := r.findLostEnds(ctx); err != nil {
		return err
	}
	if _, err := r.conn.Exec(ctx, outbox.SessionSettings); err != nil {
		return err
	}
	for {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
		if swapped, err := r.finish(ctx); swapped || err != nil {
			return err
		}
		r.logger.Warn("the new tables are ready, and wait for a long query on the old ones to end")
		clock.Sleep(ctx, swapInterval)
	}
}

// catchUp applies the commits that the fill may have missed, until less than a batch was left.
func (r *rebuild) catchUp(ctx context.Context) error {
	for {
		through, err := outbox.Reach(ctx, r.conn, r.position, outbox.BatchEvents)
		if err != nil || through == r.position {
			return err
		}
		commits, err := r.log.ReadCommits(ctx, r.position, through)
		if err != nil {
			return err
		}
		if err := r.projector.handle(ctx, outbox.Batch{After: r.position, Through: through, Commits: commits, Conn: r.conn, Continues: true}); err != nil {
			return err
		}
		events := 0
		for _, commit := range commits {
			events += len(commit.Records)
		}
		r.position = through
		if r.advance(events); events < outbox.BatchEvents {
			return nil
		}
	}
}

func (r *rebuild) advance(events int) {
	p := &r.progress
	p.Events += int64(events)
	p.Total = max(p.Total, p.Events)
	r.report(*p)
}

// finish holds the consumer still while it takes the last commits, so the new tables are
// never behind the old. Forgetting the cursor's node makes that node drop what it has cached.
func (r *rebuild) finish(ctx context.Context) (swapped bool, _ error) {
	err := pgx.BeginFunc(ctx, r.conn, func(tx pgx.Tx) error {
		const moveCursor = `INSERT INTO outbox_cursors (consumer, position) VALUES ($1, $2)
			ON CONFLICT (consumer) DO UPDATE SET position = excluded.position, node = NULL, moved_at = clock_timestamp()`
		if _, err := tx.Exec(ctx, `SELECT set_config('synchronous_commit', 'on', true), (
			SELECT position FROM outbox_cursors WHERE consumer = $1 FOR UPDATE)`, ConsumerName); err != nil {
			return err
		}
		err := r.catchUp(ctx)
		if err != nil {
			return err
		}
		if swapped, err = r.swap(ctx, tx); swapped {
			_, err = tx.Exec(ctx, moveCursor, ConsumerName, r.position)
		}
		return err
	})
	return swapped, err
}
