package outbox

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

const (
	followPoll    = 25 * time.Millisecond // for other nodes' commits
	followRest    = 4 * time.Millisecond  // so that a busy node's commits are taken several at a time
	followRetry   = 100 * time.Millisecond
	followTimeout = 10 * time.Second
)

// A Listener keeps something in memory up to date with the commits that a Follower sees.
type Listener interface {
	// Wants says whether a stream's events are worth reading from the database.
	Wants(stream uuid.UUID) bool
	// Apply is given commits in order, by one goroutine at a time. It must not block.
	Apply(eventlog.Commit)
}

// A Follower keeps one node abreast of the outbox, from the time of its making. It takes
// the node's own commits from memory, and polls for those of the others. It stops short of
// a commit that a failover could lose, and so do its listener and the consumers.
type Follower struct {
	log     *eventlog.Log
	witness *eventlog.Witness
	db      Querier
	logger  *slog.Logger

	head     atomic.Int64
	polled   atomic.Pointer[time.Time]
	mu       sync.Mutex // held while head moves and the listener hears of it
	moved    chan struct{}
	stopped  chan struct{}
	listener Listener
}

// NewFollower returns a follower at the outbox's end.
func NewFollower(
	ctx context.Context, log *eventlog.Log, witness *eventlog.Witness, db Querier, logger *slog.Logger,
) (*Follower, error) {
	head, err := witness.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	f := &Follower{
		log: log, witness: witness, db: db, logger: logger,
		moved: make(chan struct{}), stopped: make(chan struct{}), listener: nobody{},
	}
	f.head.Store(head)
	f.polled.Store(new(time.Now()))
	return f, nil
}

// Listen sets the follower's one listener.
func (f *Follower) Listen(listener Listener) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.listener = listener
}

// Load returns the durable state of each stream, which is never behind Head.
func (f *Follower) Load(ctx context.Context, ids []uuid.UUID) ([]*eventlog.Stream, error) {
	return f.witness.Load(ctx, ids)
}

// Head returns the last commit that the follower has seen.
func (f *Follower) Head() int64 { return f.head.Load() }

// Polled returns when the follower last heard from the database.
func (f *Follower) Polled() time.Time { return *f.polled.Load() }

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
		case <-f.stopped:
			return head, context.Canceled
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
		for _, commit := range commits[seen:] {
			f.listener.Apply(commit)
		}
		f.head.Store(commits[len(commits)-1].Number)
		close(f.moved)
		f.moved = make(chan struct{})
	}
}

// Run follows until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	defer close(f.stopped)
	poll := time.NewTicker(followPoll)
	defer poll.Stop()
	for failing := false; ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-f.Sync():
			f.Sync()
			clock.Sleep(ctx, followRest)
		case <-poll.C:
			more, err := f.fetch(ctx)
			for more && err == nil {
				more, err = f.fetch(ctx)
			}
			if err != nil && !failing && ctx.Err() == nil {
				f.logger.Warn("cannot follow the outbox", "error", err)
			}
			if failing = err != nil; failing {
				clock.Sleep(ctx, followRetry)
			}
		}
	}
}

// fetch takes in one batch of other nodes' commits.
func (f *Follower) fetch(ctx context.Context) (more bool, err error) {
	defer func() {
		if err == nil {
			f.polled.Store(new(time.Now()))
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, followTimeout)
	defer cancel()
	f.mu.Lock()
	after, listener := f.Head(), f.listener
	f.mu.Unlock()
	last, err := f.witness.LastCommit(ctx)
	if err != nil || last <= after {
		return false, err
	}
	if f.Sync(); f.Head() >= last {
		return false, nil
	}
	through, err := Reach(ctx, f.db, after, BatchEvents)
	if err != nil {
		return false, err
	}
	commits, err := f.log.ReadCommitsOf(ctx, after, min(through, last), listener.Wants)
	if err != nil {
		return false, err
	}
	f.advance(commits)
	return through < last, nil
}

type nobody struct{}

func (nobody) Wants(uuid.UUID) bool  { return false }
func (nobody) Apply(eventlog.Commit) {}
