package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

const (
	rebuildLock  = 0x72656275696c64 // "rebuild", an advisory lock
	swapInterval = time.Second
	// confirmWait bounds the wait for a standby, during which the consumer is held still.
	confirmWait = 2 * time.Second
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
	witness   *eventlog.Witness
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
	r := &rebuild{
		log: log, witness: eventlog.NewWitness(logger), conn: conn,
		projector: newProjector(logger), logger: logger, report: report,
	}
	if err := r.prepare(ctx); err != nil {
		return Progress{}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	running, finished := context.WithCancel(ctx)
	group.Go(func() error { return r.witness.Run(running, log) })
	group.Go(func() error {
		defer finished()
		return r.run(ctx)
	})
	if err := group.Wait(); err != nil {
		return Progress{}, fmt.Errorf("rebuild: %w", err)
	}
	r.progress.SetAside = len(r.projector.fold.SetAside)
	return r.progress, nil
}

func (r *rebuild) run(ctx context.Context) error {
	for _, step := range []func(context.Context) error{r.fill, r.index, r.findLostEnds} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if _, err := r.conn.Exec(ctx, outbox.SessionSettings); err != nil {
		return err
	}
	for {
		before := r.progress.Events
		if err := r.catchUp(ctx); err != nil {
			return err
		}
		if r.progress.Events-before >= outbox.BatchEvents {
			continue // much may have come meanwhile, too much to hold the consumer still for
		}
		awaited, err := r.finish(ctx)
		if awaited == "" || err != nil {
			return err
		}
		r.logger.Warn("the new tables are ready, and wait for " + awaited)
		clock.Sleep(ctx, swapInterval)
	}
}

// catchUp applies the commits that the fill may have missed. The tables then hold no event past r.position.
func (r *rebuild) catchUp(ctx context.Context) error {
	last, err := r.log.LastCommit(ctx)
	if err != nil {
		return err
	}
	return outbox.Replay(ctx, r.log, r.conn, r.position, last, func(ctx context.Context, batch outbox.Batch) error {
		events := 0
		for range batch.Records() {
			events++
		}
		r.position = batch.Through
		r.advance(events)
		return r.projector.handle(ctx, batch)
	})
}

func (r *rebuild) advance(events int) {
	p := &r.progress
	p.Events += int64(events)
	p.Total = max(p.Total, p.Events)
	r.report(*p)
}

// confirmed reports whether the standby has every event of the new tables. The swap's own commit cannot see
// to that: if its wait for the standby is cut off, PostgreSQL shows the new tables all the same.
func (r *rebuild) confirmed(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, confirmWait)
	defer cancel()
	durable, _ := r.witness.LastCommit(ctx) // After an error it is no higher than is known.
	return durable >= r.position
}

// finish swaps the tables in, or says what that must wait for. It holds the consumer still while it takes the last
// commits, so the new tables are never behind the old. Forgetting the cursor's node makes that node drop its cache.
func (r *rebuild) finish(ctx context.Context) (awaited string, _ error) {
	const holdCursor = `SELECT FROM outbox_cursors WHERE consumer = $1 FOR UPDATE`
	const moveCursor = `INSERT INTO outbox_cursors (consumer, position) VALUES ($1, $2)
		ON CONFLICT (consumer) DO UPDATE SET position = excluded.position, node = NULL, moved_at = clock_timestamp()
		RETURNING set_config('synchronous_commit', 'on', true)`
	err := pgx.BeginFunc(ctx, r.conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, holdCursor, ConsumerName); err != nil {
			return err
		}
		if err := r.catchUp(ctx); err != nil {
			return err
		}
		if !r.confirmed(ctx) {
			awaited = "the synchronous standby to confirm their events"
			return nil
		}
		if swapped, err := r.swap(ctx, tx); !swapped {
			awaited = "a long query on the old ones to end"
			return err
		}
		_, err := tx.Exec(ctx, moveCursor, ConsumerName, r.position)
		return err
	})
	return awaited, err
}
