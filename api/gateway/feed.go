package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"outcry/api/watch"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/outbox/relay"
)

var errCutOff = fmt.Errorf("%w: it is cut off from NATS", watch.ErrUnavailable)

// A feed is a gateway's watch.Source. Changes come over NATS. A snapshot comes from a node, once for all of an
// auction's anonymous watchers and once for each bidder, since a bidder's own maximum must not cross NATS.
type feed struct {
	conn     *nats.Conn
	node     *node
	logger   *slog.Logger
	attached atomic.Bool // to the stream's end, or knows that there is no stream yet

	mu       sync.Mutex
	followed map[uuid.UUID]*followed
	stale    map[uuid.UUID]struct{}
	sure     time.Time // the last moment at which no auction can have been out of date
}

// followed is an auction that has watchers here.
type followed struct {
	tell func(view.Change)

	fetching sync.Mutex // held while first is fetched
	first    *view.Auction

	mu      sync.Mutex
	listing *view.Listing // as every watcher has it; nil if that is in doubt
	latest  view.Progress
}

func (f *feed) ready() bool { return f.attached.Load() && f.conn.IsConnected() }

func (f *feed) Now() domain.Instant { return f.node.clock.Now() }

func (f *feed) Follow(_ context.Context, id uuid.UUID, tell func(view.Change)) (stop func(), _ error) {
	auction := &followed{tell: tell}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.followed[id] = auction
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.followed[id] == auction {
			delete(f.followed, id)
		}
	}, nil
}

func (f *feed) find(id uuid.UUID) *followed {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.followed[id]
}

// Snapshot implements watch.Source. The hub brings the first snapshot up to date with what it has been told since.
// While that may be stale, new watchers are sent elsewhere.
func (f *feed) Snapshot(ctx context.Context, id uuid.UUID, viewer watch.Viewer) (watch.Snapshot, error) {
	if !f.ready() {
		return watch.Snapshot{}, errCutOff
	}
	auction := f.find(id)
	if viewer.Token != "" {
		snapshot, err := f.node.snapshot(ctx, id, viewer.Token)
		if err == nil {
			auction.begin(snapshot.Auction)
		}
		return snapshot, err
	}
	auction.fetching.Lock()
	defer auction.fetching.Unlock()
	if auction.first == nil {
		snapshot, err := f.node.snapshot(ctx, id, "")
		if err != nil {
			return watch.Snapshot{}, err
		}
		auction.first = &snapshot.Auction
		auction.begin(snapshot.Auction)
	}
	return watch.Snapshot{Auction: *auction.first}, nil
}

// begin notes what the first watcher was shown.
func (a *followed) begin(shown view.Auction) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.latest.Sequence == 0 {
		a.listing, a.latest = &shown.Listing, shown.Progress
	}
}

func (a *followed) hear(update relay.Update) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if update.Auction.Sequence > a.latest.Sequence {
		a.latest = update.Auction
	}
	if update.Amended {
		a.listing = nil
	}
	a.tell(view.Change{Progress: update.Auction, Outbid: update.Outbid})
}

// correct tells of a fresh snapshot, if watchers would see a difference.
func (a *followed) correct(fresh view.Auction) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change := view.Change{Progress: fresh.Progress}
	if !reflect.DeepEqual(a.listing, &fresh.Listing) {
		a.listing, change.Listing = &fresh.Listing, &fresh.Listing
	}
	known := a.latest
	known.Sequence, known.ServerTime = fresh.Sequence, fresh.ServerTime
	if fresh.Sequence > a.latest.Sequence {
		a.latest = fresh.Progress
	}
	if change.Listing != nil || !reflect.DeepEqual(known, fresh.Progress) {
		a.tell(change)
	}
}
