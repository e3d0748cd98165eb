package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"outcry/internal/eventlog"
	"outcry/outbox"
)

const (
	rebuildLock        = 0x72656275696c64 // "rebuild", an advisory lock
	rebuildBatchEvents = 50_000
	swapInterval       = time.Second
)

// ErrRebuilding means that another rebuild is under way.
var ErrRebuilding = errors.New("another rebuild is running")

// Progress is how far a rebuild has got. Total grows if bidding goes on.
type Progress struct {
	Events, Total int64
	SetAside      int // streams
}

// A rebuild fills a second set of tables, which nobody else sees until they are swapped in.
type rebuild struct {
	log       *eventlog.Log
	conn      *pgx.Conn // finds the new tables first
	home      string    // the schema of the tables in use, quoted
	projector projector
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
	r := &rebuild{log: log, conn: conn, projector: projector{logger: logger}, report: report}
	if err := r.prepare(ctx); err != nil {
		return Progress{}, err
	}
	if err := r.run(ctx); err != nil {
		return Progress{}, fmt.Errorf("rebuild: %w", err)
	}
	return r.progress, nil
}

func (r *rebuild) run(ctx context.Context) error {
	if err := r.catchUp(ctx); err != nil {
		return err
	}
	if err := r.analyze(ctx); err != nil {
		return err
	}
	for {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
		if swapped, err := r.finish(ctx); swapped || err != nil {
			return err
		}
		r.projector.logger.Warn("the new tables are ready, and wait for a long query on the old ones to end")
		select {
		case <-ctx.Done():
		case <-time.After(swapInterval):
		}
	}
}

// catchUp goes on until a round has taken less than a batch.
func (r *rebuild) catchUp(ctx context.Context) error {
	for {
		before := r.progress.Events
		if err := r.round(ctx); err != nil || r.progress.Events-before < outbox.BatchEvents {
			return err
		}
	}
}

// round applies the commits that exist now, reading each batch while the last is written.
func (r *rebuild) round(ctx context.Context) error {
	ends, err := r.plan(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	batches, after := make(chan outbox.Batch), r.position
	group.Go(func() error {
		defer close(batches)
		for _, through := range ends {
			commits, err := r.log.ReadCommits(ctx, after, through)
			if err != nil {
				return err
			}
			select {
			case batches <- outbox.Batch{After: after, Through: through, Commits: commits, Conn: r.conn, Continues: after > 0}:
				after = through
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		for batch := range batches {
			if err := r.apply(ctx, batch); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// plan returns the last commit of each batch that remains, and adds their events to the total.
func (r *rebuild) plan(ctx context.Context) (ends []int64, _ error) {
	var number, events, pending int64
	rows, _ := r.conn.Query(ctx, `SELECT number, events FROM outbox WHERE number > $1 ORDER BY number`, r.position)
	_, err := pgx.ForEachRow(rows, []any{&number, &events}, func() error {
		r.progress.Total += events
		if pending += events; pending >= rebuildBatchEvents {
			ends, pending = append(ends, number), 0
		}
		return nil
	})
	if pending > 0 {
		ends = append(ends, number)
	}
	return ends, err
}

func (r *rebuild) apply(ctx context.Context, batch outbox.Batch) error {
	if err := r.projector.handle(ctx, batch); err != nil {
		return err
	}
	for _, commit := range batch.Commits {
		r.progress.Events += int64(len(commit.Records))
	}
	r.position, r.progress.SetAside = batch.Through, len(r.projector.setAside)
	r.report(r.progress)
	return nil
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
		err := r.round(ctx)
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
