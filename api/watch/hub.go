// Package watch pushes auctions' public state to WebSockets and server-sent events. A hub hears of a change once,
// encodes it once and writes it to every watcher without waiting for any. The hub knows nothing of the database or of
// credentials: the routes here admit a watcher, and a conversation answers what its WebSocket sends.
package watch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/internal/platform/clock"
)

// Limits bound a hub. A zero field takes its default.
type Limits struct {
	Watchers   int           // connections in all
	PerAddress int           // connections from one address
	PerBidder  int           // connections with one bidder's tokens
	Patience   time.Duration // between pings; and how long a pong, or a write, may take
}

const (
	// MaxAuctions is how many auctions one connection may follow.
	MaxAuctions = 1000
	// MaxMessageBytes bounds what a client sends at once. A subscription to MaxAuctions fits.
	MaxMessageBytes = 64 << 10

	subscriptionsPerWatcher = 20 // on average, in a full hub
	snapshotTimeout         = 10 * time.Second
	longestSilence          = 5 * time.Second // of the source
	goodbyeTimeout          = 2 * time.Second
)

var (
	// ErrUnavailable means that the hub takes no more for now; another may.
	ErrUnavailable = api.Unavailable("this server takes no more watchers now")
	// ErrTooMany means that one client is over a limit.
	ErrTooMany = api.NewProblem(http.StatusTooManyRequests, "TOO_MANY", "too many")
)

// A Hub holds one process's watchers.
type Hub struct {
	source Source
	limits Limits

	mu        sync.Mutex
	topics    map[uuid.UUID]*topic
	watchers  map[*Watcher]struct{}
	addresses tally[netip.Prefix]
	bidders   tally[string]
	follows   int
	closed    bool

	running                    sync.WaitGroup // watchers, and topics that are pushing
	encodings, pushes, stalled atomic.Int64
}

// NewHub returns a hub with no watchers. Close it at shutdown.
func NewHub(source Source, limits Limits) *Hub {
	return &Hub{
		source: source,
		limits: Limits{
			Watchers: cmp.Or(limits.Watchers, 100_000), PerAddress: cmp.Or(limits.PerAddress, 2000),
			PerBidder: cmp.Or(limits.PerBidder, 100), Patience: cmp.Or(limits.Patience, 20*time.Second),
		},
		topics: map[uuid.UUID]*topic{}, watchers: map[*Watcher]struct{}{},
		addresses: tally[netip.Prefix]{}, bidders: tally[string]{},
	}
}

// Close dismisses every watcher, takes no more, and returns once they have gone.
func (h *Hub) Close(why Farewell) {
	h.mu.Lock()
	h.closed = true
	h.mu.Unlock()
	h.dismiss(why)
	h.running.Wait()
}

// dismiss says goodbye to every watcher, once their bids are answered, and cuts off those who do not reply in time.
func (h *Hub) dismiss(why Farewell) {
	h.mu.Lock()
	present := slices.Collect(maps.Keys(h.watchers))
	h.mu.Unlock()
	var goodbyes sync.WaitGroup
	for _, w := range present {
		goodbyes.Go(func() { w.end(why) })
	}
	goodbyes.Wait()
}

// Guard dismisses the watchers, once, whenever the source has been cut off for a while. Others may be taking bids
// meanwhile, and a load balancer can find such a server. current returns the last moment at which it was up to date.
func (h *Hub) Guard(ctx context.Context, current func() time.Time) {
	for told := false; clock.Sleep(ctx, longestSilence/20); {
		cutOff := time.Since(current()) > longestSilence
		if cutOff && !told {
			h.dismiss(outOfTouch)
		}
		told = cutOff
	}
}

// A tally counts connections by who holds them. The zero holder is not counted.
type tally[Who comparable] map[Who]int

func (t tally[Who]) add(who Who, n int) {
	if t[who] += n; t[who] == 0 || who == *new(Who) {
		delete(t, who)
	}
}

func (h *Hub) admit(viewer Viewer) (*Watcher, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.closed, len(h.watchers) >= h.limits.Watchers:
		return nil, ErrUnavailable
	case h.addresses[viewer.Address] >= h.limits.PerAddress:
		return nil, fmt.Errorf("%w connections: one address may hold %d", ErrTooMany, h.limits.PerAddress)
	}
	if err := h.seat(viewer.BidderID); err != nil {
		return nil, err
	}
	w := &Watcher{hub: h, viewer: viewer, subscriptions: map[uuid.UUID]*subscription{}}
	h.watchers[w] = struct{}{}
	h.addresses.add(viewer.Address, 1)
	h.running.Add(1)
	return w, nil
}

// seat counts a connection of the bidder's. The caller holds h.mu.
func (h *Hub) seat(bidderID string) error {
	if h.bidders[bidderID] >= h.limits.PerBidder {
		return fmt.Errorf("%w connections: one bidder may hold %d", ErrTooMany, h.limits.PerBidder)
	}
	h.bidders.add(bidderID, 1)
	return nil
}

func (h *Hub) forget(w *Watcher, viewer Viewer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.watchers, w)
	h.addresses.add(viewer.Address, -1)
	h.bidders.add(viewer.BidderID, -1)
	h.running.Done()
}

// hold returns the auction's topic, which follows the source until the last holder has released it.
func (h *Hub) hold(ctx context.Context, id uuid.UUID) (*topic, error) {
	h.mu.Lock()
	if h.follows >= h.limits.Watchers*subscriptionsPerWatcher+MaxAuctions {
		h.mu.Unlock()
		return nil, ErrUnavailable
	}
	t := h.topics[id]
	if t == nil {
		t = newTopic(h, id)
		h.topics[id] = t
	}
	t.holders++
	h.follows++
	h.mu.Unlock()
	if err := t.follow(ctx); err != nil {
		h.release(t)
		return nil, err
	}
	return t, nil
}

func (h *Hub) release(t *topic) {
	h.mu.Lock()
	t.holders--
	h.follows--
	last := t.holders == 0
	if last {
		delete(h.topics, t.id)
	}
	h.mu.Unlock()
	if last && t.stop != nil {
		t.stop()
	}
}
