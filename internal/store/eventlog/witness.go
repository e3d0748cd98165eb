package eventlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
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

	session := &markSession{config: log.PoolConfig().ConnConfig}
	defer session.close()
	tick := time.NewTicker(markInterval)
	defer tick.Stop()
	for failing := false; ctx.Err() == nil; {
		err := w.runRound(ctx, session)
		if err != nil && !failing && ctx.Err() == nil {
			w.logger.Warn("the database confirms no commit; readers are shown nothing newer", "error", err)
		}
		wanted := w.wanted
		if failing = err != nil; failing {
			session.close()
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

func (w *Witness) runRound(ctx context.Context, session *markSession) error {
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
	if err := session.open(ctx); err != nil {
		w.noteMissing(err)
		return err
	}
	// A separate round trip, since the mark's own reply never comes while the standby is away.
	if time.Since(session.examined) > markInterval/2 {
		if err := w.examine(ctx, session.conn.PgConn()); err != nil {
			return err
		}
		session.examined = time.Now()
	}
	err := w.mark(ctx, session)
	current.confirmed = err == nil
	return err
}

const markSQL = `
	INSERT INTO marks VALUES ($1, 1, now())
	ON CONFLICT (witness) DO UPDATE SET count = marks.count + 1, marked_at = now()
	RETURNING count, (SELECT coalesce(max(number), 0) FROM outbox)`

func (w *Witness) mark(ctx context.Context, session *markSession) error {
	w.mu.Lock()
	w.markingSince = time.Now()
	w.mu.Unlock()
	var count, commit int64
	err := session.conn.QueryRow(ctx, markSQL, w.id).Scan(&count, &commit)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.replicating = w.stillReplicating() && !session.cancelled
	w.markingSince = time.Time{}
	switch {
	case err != nil:
		return fmt.Errorf("commit a mark: %w", err)
	case session.cancelled:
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

// A markSession is the witness's own connection.
type markSession struct {
	config    *pgx.ConnConfig
	conn      *pgx.Conn
	examined  time.Time
	cancelled bool // a commit on it returned without the standby's word
}

// The marks of nodes that are long gone are cleared here, so that the table needs no job of its own.
const markSessionSQL = `DELETE FROM marks WHERE marked_at < now() - interval '7 days';
	SET client_min_messages = warning; ` + indexedPlans + "; " + Durable

func (s *markSession) open(ctx context.Context) error {
	if s.conn != nil {
		return nil
	}
	config := s.config.Copy()
	config.RuntimeParams["application_name"] = "outcry witness"
	config.ConnectTimeout = time.Second // leaves time for the next host of a multi-host URL
	config.DialFunc = dialPrompt(config.DialFunc)
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		s.cancelled = s.cancelled || isCancelledWait(notice)
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err == nil {
		s.conn, s.cancelled = conn, false
		_, err = conn.Exec(ctx, markSessionSQL)
	}
	if err != nil {
		return fmt.Errorf("connect the witness: %w", err)
	}
	return nil
}

func (s *markSession) close() {
	if s.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), markInterval)
		defer cancel()
		_ = s.conn.Close(ctx)
		s.conn = nil
	}
}

// isCancelledWait recognises the warning with which COMMIT succeeds when its wait for a standby is cancelled.
func isCancelledWait(notice *pgconn.Notice) bool {
	return notice.SeverityUnlocalized == "WARNING" && strings.HasPrefix(notice.File, "syncrep")
}
