//go:build slow

package faults

import (
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/internal/platform/clock"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/view"
	"outcry/projections/notices"
)

// A channel is a way for the outside to learn of an event.
type channel string

const (
	byWebhook channel = "a webhook"
	byFeed    channel = "the feed"
	byWatch   channel = "a watcher"
	byRead    channel = "a public read"
)

var channels = []channel{byWebhook, byFeed, byWatch, byRead}

const (
	readPeriod = 50 * time.Millisecond
	retryPause = 100 * time.Millisecond
)

// A sighting is what a channel said of one event, in a form that tells it from any other event at that sequence.
type sighting struct {
	channel  channel
	sequence int64
	claim    string
	at       time.Time
}

// An audience receives webhooks, follows the feed, and watches and reads every lot. It keeps all that it is told.
type audience struct {
	*rig
	ctx       context.Context
	listeners sync.WaitGroup
	stop      func()

	mu        sync.Mutex
	sightings map[uuid.UUID][]sighting
	lots      []uuid.UUID
	caughtUp  time.Time // the feed had nothing more when it was asked at this moment
}

func startAudience(r *rig) *audience {
	ctx, cancel := context.WithCancel(r.t.Context())
	a := &audience{rig: r, ctx: ctx, sightings: map[uuid.UUID][]sighting{}}
	receiver := httptest.NewServer(http.HandlerFunc(a.receive))
	a.stop = func() { cancel(); a.listeners.Wait(); receiver.Close() }
	r.t.Cleanup(a.stop)

	admin := r.nodes[0].client
	outcomes := slices.DeleteFunc(slices.Clone(notices.Types), func(t notices.Type) bool { return t == notices.Outbid })
	admin.Post("/v1/webhooks", outcrytest.JSON{"url": receiver.URL, "types": outcomes}).Expect(http.StatusCreated)
	key := admin.Post("/v1/keys", outcrytest.JSON{"name": "feed", "role": "host"}).Expect(201).String("key")
	a.listeners.Go(func() { a.followFeed(key) })
	for _, m := range r.nodes {
		a.listeners.Go(func() { a.keepReading(m) })
	}
	return a
}

func (a *audience) see(by channel, stream uuid.UUID, sequence int64, claim string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sightings[stream] = append(a.sightings[stream], sighting{by, sequence, claim, time.Now()})
}

func (a *audience) seeProgress(by channel, p view.Progress) { a.see(by, p.ID, p.Sequence, claimOf(p)) }

func claimOf(p view.Progress) string {
	p.ServerTime = 0
	claim, _ := json.Marshal(p)
	return string(claim)
}

func (a *audience) receive(_ http.ResponseWriter, r *http.Request) {
	var notice notices.Message
	if json.UnmarshalRead(r.Body, &notice) == nil { // A node may be killed in mid-call.
		a.see(byWebhook, notice.AuctionID, notice.Sequence, notice.Time.String())
	}
}

func (a *audience) anyNode() *member { return a.nodes[rand.IntN(len(a.nodes))] }

// followFeed goes back page by page when its cursor is refused, as a consumer may after a restore.
func (a *audience) followFeed(key string) {
	for cursors := []string{""}; clock.Sleep(a.ctx, readPeriod); {
		asked := time.Now()
		path := "/v1/feed?limit=1000&cursor=" + cursors[len(cursors)-1]
		reply, err := a.anyNode().client.WithCredential(key).Try("GET", path, nil)
		var page struct {
			Items []view.Event `json:"items"`
			Next  string       `json:"next_cursor"`
		}
		if err == nil && reply.Status == http.StatusConflict {
			cursors = cursors[:len(cursors)-1]
		}
		if err != nil || reply.Status != http.StatusOK || json.Unmarshal(reply.Body, &page) != nil {
			continue
		}
		for _, event := range page.Items {
			a.see(byFeed, event.StreamID, event.Sequence, event.Hash.String())
		}
		if len(page.Items) > 0 {
			cursors = append(cursors, page.Next)
		}
		if len(page.Items) < 1000 {
			a.mu.Lock()
			a.caughtUp = asked
			a.mu.Unlock()
		}
	}
}

// awaitFeed returns once the feed has given all that had been answered before the call.
func (a *audience) awaitFeed() {
	began := time.Now()
	outcrytest.Eventually(a.t, "the feed has been read to its end", func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.caughtUp.After(began)
	})
}

func (a *audience) keepReading(m *member) {
	for clock.Sleep(a.ctx, readPeriod) {
		a.mu.Lock()
		latest := a.lots[max(0, len(a.lots)-2*lots):]
		a.mu.Unlock()
		if len(latest) > 0 {
			a.read(m, latest[rand.IntN(len(latest))])
		}
	}
}

func (a *audience) read(m *member, id uuid.UUID) {
	var shown view.Progress
	reply, err := m.client.Anonymous().Try("GET", "/v1/auctions/"+id.String(), nil)
	if err == nil && reply.Status == http.StatusOK && json.Unmarshal(reply.Body, &shown) == nil {
		a.seeProgress(byRead, shown)
	}
}

// attend watches a lot until it has closed, and has it read now and then.
func (a *audience) attend(id uuid.UUID) {
	a.mu.Lock()
	a.lots = append(a.lots, id)
	a.mu.Unlock()
	a.listeners.Go(func() {
		for !a.watch(a.anyNode(), id) && clock.Sleep(a.ctx, retryPause) {
		}
	})
}

func (a *audience) watch(m *member, id uuid.UUID) (closed bool) {
	conn, _, err := websocket.Dial(a.ctx, m.url+"/v1/auctions/"+id.String()+"/watch", nil)
	if err != nil {
		return false
	}
	defer func() { _ = conn.CloseNow() }()
	for !closed {
		var message struct {
			Auction view.Progress `json:"auction"`
		}
		if _, text, err := conn.Read(a.ctx); err != nil || json.Unmarshal(text, &message) != nil {
			return false
		}
		a.seeProgress(byWatch, message.Auction)
		closed = !message.Auction.Status.Open()
	}
	return true
}
