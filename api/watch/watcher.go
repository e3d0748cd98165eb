package watch

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/internal/view"
)

// A Viewer is who holds a connection. The zero Viewer is anonymous, and under no limit of their own.
type Viewer struct {
	Address  netip.Prefix
	BidderID string
	Token    string    // the bidder's
	Expires  time.Time // of the token, by the wall clock
}

// ErrOtherBidder means that a connection was offered the token of somebody else than its bidder.
var ErrOtherBidder = api.NewProblem(http.StatusForbidden, "FORBIDDEN",
	"a connection keeps its bidder; open another for this token")

// A transport carries frames to one client. Only ping and goodbye may block.
type transport interface {
	send(*frame)
	ping(timeout time.Duration) error
	goodbye(Farewell)
}

// A Farewell is why the server ends a connection, with its WebSocket close code.
type Farewell struct {
	code   int
	reason string
}

var (
	GoingAway    = Farewell{1001, "the server is shutting down"}
	StartAfresh  = Farewell{1012, "the database may have gone back in time; connect again, and accept a lower sequence"}
	outOfTouch   = Farewell{1013, "this server hears of no changes, so its prices may be old; connect again"}
	tokenExpired = Farewell{4401, "the token has expired"}
)

// A Watcher is one connection. Its conversation calls Subscribe, Unsubscribe and Following one at a time.
type Watcher struct {
	hub *Hub

	mu            sync.Mutex
	viewer        Viewer
	transport     transport
	outlet        *outlet
	subscriptions map[uuid.UUID]*subscription
	pinger        *time.Timer
	expiry        *time.Timer
	leaving       *Farewell
	gone          bool
}

// A joining is a subscription whose snapshot has been fetched and not yet sent.
type joining struct {
	topic    *topic
	mark     *loss
	snapshot Snapshot
}

// An opener takes over a connection.
type opener func() (transport, *outlet, error)

// connect does all that can fail before open takes over the connection, so that a refusal is still an HTTP reply.
func (h *Hub) connect(ctx context.Context, viewer Viewer, ids []uuid.UUID, open opener) (*Watcher, error) {
	w, err := h.admit(viewer)
	if err != nil {
		return nil, err
	}
	if len(ids) > MaxAuctions {
		err = errTooManyAuctions
	}
	var joinings []joining
	for i := 0; i < len(ids) && err == nil; i++ {
		var j joining
		if j, err = w.prepare(ctx, ids[i]); err == nil {
			joinings = append(joinings, j)
		}
	}
	if err == nil {
		err = w.start(open)
	}
	if err != nil {
		for _, j := range joinings {
			h.release(j.topic)
		}
		h.forget(w, viewer)
		return nil, err
	}
	for _, j := range joinings {
		w.join(ctx, j)
	}
	return w, nil
}

func (w *Watcher) prepare(ctx context.Context, id uuid.UUID) (joining, error) {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	t, err := w.hub.hold(ctx, id)
	if err != nil {
		return joining{}, err
	}
	j := joining{topic: t, mark: t.mark()}
	if j.snapshot, err = w.hub.source.Snapshot(ctx, id, w.Viewer()); err != nil {
		w.hub.release(t)
	}
	return j, err
}

func (w *Watcher) start(open opener) error {
	transport, outlet, err := open()
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.transport, w.outlet = transport, outlet
	w.pinger = time.AfterFunc(w.hub.limits.Patience, w.ping)
	w.watchExpiry()
	if w.leaving != nil { // The hub closed meanwhile.
		go w.end(*w.leaving)
	}
	return nil
}

// join sends the snapshot, after the client has taken what it was sent before: a catalogue comes as fast as it is read.
func (w *Watcher) join(ctx context.Context, j joining) {
	w.outlet.wait(ctx)
	s, auction := &subscription{watcher: w, topic: j.topic, seat: j.snapshot.Seat}, j.snapshot.Auction
	w.mu.Lock()
	earlier := w.detach(j.topic.id)
	w.subscriptions[j.topic.id] = s
	lost := j.topic.join(s, &auction, j.mark)
	auction.ServerTime = w.hub.source.Now()
	w.send(encode(Message[view.Auction]{KindSnapshot, auction}))
	for range lost {
		w.send(encodeState(KindOutbid, auction.Progress, nil))
	}
	w.mu.Unlock()
	if earlier != nil {
		w.hub.release(earlier)
	}
}

var errTooManyAuctions = fmt.Errorf("%w auctions: one connection may follow %d", ErrTooMany, MaxAuctions)

// Subscribe sends an auction's snapshot, and its changes from then on. To subscribe again gives a fresh snapshot.
func (w *Watcher) Subscribe(ctx context.Context, id uuid.UUID) error {
	if w.subscriptions[id] == nil && len(w.subscriptions) >= MaxAuctions {
		return errTooManyAuctions
	}
	j, err := w.prepare(ctx, id)
	if err == nil {
		w.join(ctx, j)
	}
	return err
}

// Unsubscribe ends an auction's messages.
func (w *Watcher) Unsubscribe(id uuid.UUID) {
	w.mu.Lock()
	t := w.detach(id)
	w.mu.Unlock()
	if t != nil {
		w.hub.release(t)
	}
}

// detach ends a subscription, and returns the topic that is then to be released. The caller holds w.mu.
func (w *Watcher) detach(id uuid.UUID) *topic {
	s := w.subscriptions[id]
	if s == nil {
		return nil
	}
	delete(w.subscriptions, id)
	s.ended = true
	s.topic.leave(s)
	return s.topic
}

// Following lists the auctions that are subscribed to.
func (w *Watcher) Following() []uuid.UUID { return slices.Collect(maps.Keys(w.subscriptions)) }

// send needs w.mu.
func (w *Watcher) send(message *frame) {
	if message != nil {
		w.transport.send(message)
	}
}

// Reply sends a message to this watcher alone. It never blocks, and any goroutine may call it.
func Reply[T any](w *Watcher, message T) {
	encoded := encode(message)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.send(encoded)
}
