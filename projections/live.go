package projections

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// ErrNotYet means that an auction did not reach a sequence in the time allowed.
var ErrNotYet = errors.New("the auction has not reached that sequence yet")

// Live holds the present state of the auctions that this node's readers ask for. Each is
// loaded from the log and then kept current from the outbox, so it never waits for the
// SQL projections. An event of an auction that nobody reads costs one look in a map.
type Live struct {
	follower *outbox.Follower

	mu      sync.Mutex
	entries map[uuid.UUID]*liveEntry
	unused  *lru.Cache[uuid.UUID, *liveEntry] // those without pins, which alone count
}

// NewLive returns a cache of about maxBytes, pinned auctions aside, that listens to follower.
func NewLive(follower *outbox.Follower, maxBytes int) *Live {
	unused := lru.New[uuid.UUID, *liveEntry](maxBytes)
	l := &Live{follower: follower, entries: map[uuid.UUID]*liveEntry{}, unused: unused}
	follower.Listen(l)
	return l
}

// lock first takes in this node's own commits.
func (l *Live) lock() {
	l.follower.Sync()
	l.mu.Lock()
}

// A Snapshot is a copy of an auction. It holds secrets, and may be of a draft.
type Snapshot struct {
	domain.Auction
	Bidder domain.Bidder // the ledger's entry for the bidder asked about; zero without one
	// Memo is shared by all snapshots of this auction at this sequence.
	Memo *Memo
}

// A Memo keeps an encoding of one state of an auction for each of a few audiences.
type Memo [4]struct {
	once sync.Once
	body []byte
}

// Body returns what encode gave when it was first called for an audience. Do not change it.
func (m *Memo) Body(audience int, encode func() []byte) []byte {
	slot := &m[audience]
	slot.once.Do(func() { slot.body = encode() })
	return slot.body
}

// Get returns an auction, or domain.ErrNoAuction. bidderID may be empty.
func (l *Live) Get(ctx context.Context, id uuid.UUID, bidderID string) (Snapshot, error) {
	l.lock()
	defer l.mu.Unlock()
	return l.read(ctx, l.open(make([]*liveEntry, 0, 1), id)[0], bidderID)
}

// GetAtLeast is Get once the auction has reached a sequence, even its first. It returns
// ErrNotYet if ctx ends before that.
func (l *Live) GetAtLeast(ctx context.Context, id uuid.UUID, bidderID string, sequence int64) (Snapshot, error) {
	l.lock()
	defer l.mu.Unlock()
	e := l.pin(id)
	defer l.unpin(e)
	for {
		snapshot, err := l.read(ctx, e, bidderID)
		switch {
		case snapshot.Sequence >= sequence:
			return snapshot, err
		case ctx.Err() != nil:
			return Snapshot{}, ErrNotYet
		case err != nil && !errors.Is(err, domain.ErrNoAuction):
			return Snapshot{}, err
		}
		_ = l.awaitChange(ctx, e) // The next turn sees whether ctx has ended.
	}
}

// GetMany returns those of the auctions that exist, in order, having loaded the ones that
// were not in memory in one query. A damaged one is left out.
func (l *Live) GetMany(ctx context.Context, ids []uuid.UUID, bidderID string) ([]Snapshot, error) {
	l.lock()
	entries := l.open(make([]*liveEntry, 0, len(ids)), ids...)
	l.mu.Unlock()
	snapshots := make([]Snapshot, 0, len(ids))
	for _, e := range entries {
		l.mu.Lock() // for one at a time, so that a large sale holds up no other reader
		snapshot, err := l.read(ctx, e, bidderID)
		l.mu.Unlock()
		if err == nil {
			snapshots = append(snapshots, snapshot)
		} else if unlessDamaged(err) != nil && !errors.Is(err, domain.ErrNoAuction) {
			return nil, err
		}
	}
	return snapshots, nil
}

// A Change is one record applied to an auction. After lasts only for the call.
type Change struct {
	After *domain.State
	// Record is zero when After was loaded: first of all, and again after a record that could not be applied.
	Record eventlog.Record
}

// Watch keeps an auction in memory until stop is called. It calls observe with the present
// state before it returns, and then with every record in order, refusals too. observe runs
// under the cache's lock: it must be quick, and must not call Live or wait for a
// goroutine that does. Call GetMany first to load many auctions at once.
func (l *Live) Watch(ctx context.Context, id uuid.UUID, observe func(Change)) (stop func(), err error) {
	l.lock()
	defer l.mu.Unlock()
	e := l.pin(id)
	if _, err := l.read(ctx, e, ""); err != nil {
		l.unpin(e)
		return nil, err
	}
	e.observers = append(e.observers, &observe)
	observe(Change{After: e.stream.Auction})
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		e.observers = slices.DeleteFunc(e.observers, func(o *func(Change)) bool { return o == &observe })
		l.unpin(e)
	}), nil
}

// Size returns how many auctions are in memory, and an estimate of their bytes.
func (l *Live) Size() (auctions, bytes int) {
	l.lock()
	defer l.mu.Unlock()
	return len(l.entries), l.unused.Bytes()
}
