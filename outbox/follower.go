package outbox

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/internal/clock"
	"outcry/internal/eventlog"
)

const (
	followPoll    = 25 * time.Millisecond // for other nodes' commits
	followRest    = 4 * time.Millisecond  // so that a busy node's commits are taken several at a time
	followTimeout = 10 * time.Second
)

// A Listener keeps something in memory up to date with the commits that a Follower sees.
type Listener interface {
	// Wants says whether a stream's events are worth reading from the database.
	Wants(stream uuid.UUID) bool
	// Apply is given commits in order, by one goroutine at a time. It must not block.
	Apply(commits []eventlog.Commit)
	// Reset says that the database was away, and may have come back with another history.
	Reset()
}

// A Follower keeps one node abreast of the outbox, from the time of its making. It takes
// the node's own commits from memory, and polls for those of the others.
type Follower struct {
	log    *eventlog.Log
	db     Querier
	logger *slog.Logger

	head     atomic.Int64
	mu       sync.Mutex // held while head moves and the listener hears of it
	moved    chan struct{}
	listener Listener
}

// NewFollower returns a follower at the outbox's end.
func NewFollower(ctx context.Context, log *eventlog.Log, db Querier, logger *slog.Logger) (*Follower, error) {
	head, err := log.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	f := &Follower{log: log, db: db, logger: logger, moved: make(chan struct{}), listener: nobody{}}
	f.head.Store(head)
	return f, nil
}

// Listen sets the follower's one listener.
func (f *Follower) Listen(listener Listener) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listener = listener
}

// Head returns the last commit that the follower has seen.
func (f *Follower) Head() int64 { return f.head.Load() }

// Wait returns the head once it is past a given commit. It makes no query.
func (f *Follower) Wait(ctx context.Context, after int64) (int64, error) {
	for {
		f.mu.Lock()
		head, moved := f.Head(), f.moved
		f.mu.Unlock()
		if head > after {
			return head, nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return head, ctx.Err()
		}
	}
}

// Sync takes in what this node has committed, if no other node's commit comes first, so
// that a reader sees its own writes. It makes no query. The channel closes at the next.
func (f *Follower) Sync() <-chan struct{} {
	commits, next := f.log.Recent(f.Head())
	f.advance(commits)
	return next
}

// advance passes over the commits that another goroutine has taken in meanwhile.
func (f *Follower) advance(commits []eventlog.Commit) {
	if len(commits) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if seen := f.Head() + 1 - commits[0].Number; seen >= 0 && seen < int64(len(commits)) {
		f.listener.Apply(commits[seen:])
		f.head.Store(commits[len(commits)-1].Number)
		close(f.moved)
		f.moved = make(chan struct{})
	}
}

// Run follows until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	poll := time.NewTicker(followPoll)
	defer poll.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-f.Sync():
			f.Sync()
			clock.Sleep(ctx, followRest)
		case <-poll.C:
			if err := f.fetch(ctx); err != nil && ctx.Err() == nil {
				f.logger.Warn("cannot follow the outbox", "error", err)
				f.recover(ctx)
			}
		}
	}
}

func (f *Follower) fetch(ctx context.Context) error {
	for {
		more, err := f.fetchBatch(ctx)
		if err != nil || !more {
			return err
		}
	}
}

func (f *Follower) fetchBatch(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	f.mu.Lock()
	after, listener := f.Head(), f.listener
	f.mu.Unlock()
	last, err := f.log.LastCommit(ctx)
	if err != nil || last == after {
		return false, err
	}
	if last < after {
		f.reset(last)
		return false, nil
	}
	if f.Sync(); f.Head() >= last {
		return false, nil
	}
	through, err := Reach(ctx, f.db, after, BatchEvents)
	if err != nil {
		return false, err
	}
	commits, err := f.log.ReadCommitsOf(ctx, after, through, listener.Wants)
	if err != nil {
		return false, err
	}
	f.advance(commits)
	return through < last, nil
}

// recover waits for the database. A standby that was promoted may lack the last commits.
func (f *Follower) recover(ctx context.Context) {
	for ctx.Err() == nil {
		clock.Sleep(ctx, 4*followPoll)
		attempt, cancel := context.WithTimeout(ctx, followTimeout)
		last, err := f.log.LastCommit(attempt)
		cancel()
		if err == nil {
			f.reset(last)
			return
		}
	}
}

func (f *Follower) reset(last int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.head.Store(min(f.Head(), last))
	f.listener.Reset()
}

type nobody struct{}

func (nobody) Wants(uuid.UUID) bool    { return false }
func (nobody) Apply([]eventlog.Commit) {}
func (nobody) Reset()                  {}
