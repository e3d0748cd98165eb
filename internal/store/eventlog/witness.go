package eventlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	markInterval = 100 * time.Millisecond
	markTimeout  = 5 * time.Second
	// slowMark is the wait after which a mark suggests that the standby is cut off.
	slowMark = 500 * time.Millisecond
)

// A Witness tells a node which of the things that it reads are durable, and whether the
// database still has all that it once had.
//
// PostgreSQL shows a commit that its synchronous standby lacks once the wait for that standby is
// cancelled, and after a restart. But the standby receives commits in order. So the witness commits
// a small row of its own, a mark: when that is confirmed, so is all that was visible before it.
// And a database that lacks a confirmed mark has gone back in time.
type Witness struct {
	id      uuid.UUID
	logger  *slog.Logger
	wanted  chan struct{} // asks for a mark ahead of its time
	started chan struct{} // closed once the first mark is confirmed

	lost context.Context // ends, with the cause, when the database has gone back in time
	lose context.CancelCauseFunc

	// These are for Run's goroutine alone.
	session  *durableSession
	examined time.Time

	mu           sync.Mutex
	log          *Log
	server       server
	count        int64     // of the last confirmed mark
	commit       int64     // the last number in the outbox that is known to be durable
	next         *round    // has not begun yet
	waitingSince time.Time // for a mark to be confirmed; zero if the last one was
	markingSince time.Time // the commit of a mark is in flight; otherwise zero
	unmarked     bool      // the server has confirmed no mark since it started
	replicating  bool      // a standby confirmed the last mark, and nothing has cast doubt on it since
}

// A round is one attempt to commit a mark, shared by all who wait for one.
type round struct {
	done      chan struct{}
	confirmed bool
}

// NewWitness returns a witness that does nothing until Run.
func NewWitness(logger *slog.Logger) *Witness {
	w := &Witness{
		id: uuid.New(), logger: logger, wanted: make(chan struct{}, 1), started: make(chan struct{}),
		next: &round{done: make(chan struct{})},
	}
	w.lost, w.lose = context.WithCancelCause(context.Background())
	return w
}

// Run commits marks in a log's database, which must have been migrated, until ctx ends. It
// returns an ErrLostHistory as soon as the database is known to have gone back in time.
func (w *Witness) Run(ctx context.Context, log *Log) error {
	w.mu.Lock()
	w.log = log
	w.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(w.lost, cancel)()

	defer w.disconnect()
	tick := time.NewTicker(markInterval)
	defer tick.Stop()
	for failing := false; ctx.Err() == nil; {
		err := w.runRound(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.logger.Warn("the database confirms no commit; readers are shown nothing newer", "error", err)
		}
		wanted := w.wanted
		if failing = err != nil; failing {
			w.disconnect()
			wanted = nil // Readers must not drive a loop of reconnections.
		}
		select {
		case <-ctx.Done():
		case <-tick.C:
		case <-wanted:
		}
	}
	return context.Cause(w.lost)
}

func (w *Witness) runRound(ctx context.Context) error {
	w.mu.Lock()
	current := w.next
	w.next = &round{done: make(chan struct{})}
	if w.waitingSince.IsZero() {
		w.waitingSince = time.Now()
	}
	w.mu.Unlock()
	defer close(current.done)

	ctx, cancel := context.WithTimeout(ctx, markTimeout)
	defer cancel()
	if err := w.connect(ctx); err != nil {
		return err
	}
	// A separate round trip, since the mark's own reply never comes while the standby is away.
	if time.Since(w.examined) > markInterval/2 {
		if err := w.examine(ctx, w.session.PgConn()); err != nil {
			return err
		}
		w.examined = time.Now()
	}
	err := w.mark(ctx)
	current.confirmed = err == nil
	return err
}

const markSQL = `
	INSERT INTO marks VALUES ($1, 1, now())
	ON CONFLICT (witness) DO UPDATE SET count = marks.count + 1, marked_at = now()
	RETURNING count, (SELECT coalesce(max(number), 0) FROM outbox)`

func (w *Witness) mark(ctx context.Context) error {
	w.mu.Lock()
	w.markingSince = time.Now()
	w.mu.Unlock()
	var count, commit int64
	err := w.session.QueryRow(ctx, markSQL, w.id).Scan(&count, &commit)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.replicating = w.stillReplicating() && w.session.unreplicated == nil
	w.markingSince = time.Time{}
	switch {
	case err != nil:
		return fmt.Errorf("commit a mark: %w", err)
	case w.session.unreplicated != nil:
		return errors.New("commit a mark: the wait for the synchronous standby was cancelled")
	case w.count == 0:
		close(w.started)
	}
	w.count, w.commit, w.waitingSince = count, max(w.commit, commit), time.Time{}
	w.unmarked, w.replicating = false, w.server.synchronous
	return nil
}

// stillReplicating needs w.mu.
func (w *Witness) stillReplicating() bool {
	return w.replicating && (w.markingSince.IsZero() || time.Since(w.markingSince) < slowMark)
}

// The marks of nodes that are long gone are cleared on connecting, so that the table needs no job of its own.
const clearMarksSQL = `DELETE FROM marks WHERE marked_at < now() - interval '7 days'`

func (w *Witness) connect(ctx context.Context) (err error) {
	if w.session != nil {
		return nil
	}
	config := w.log.PoolConfig().ConnConfig
	config.ConnectTimeout = time.Second // leaves time for the next host of a multi-host URL
	config.DialFunc = dialPrompt(config.DialFunc)
	if w.session, err = connectDurably(ctx, config, "outcry witness", clearMarksSQL); err != nil {
		w.noteMissing(err)
		return fmt.Errorf("connect the witness: %w", err)
	}
	return nil
}

func (w *Witness) disconnect() {
	if w.session != nil {
		ctx, cancel := context.WithTimeout(context.Background(), markInterval)
		defer cancel()
		_ = w.session.Close(ctx)
		w.session = nil
	}
}
