//go:build slow

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/testing/outcrytest"
)

const (
	lots          = 16
	requestPeriod = 8 * time.Millisecond
	mostInFlight  = 500
	batchLength   = 30
)

// A crowd bids at a steady rate on auctions that last a few seconds, so that deadlines
// fall inside every fault. It sends each bid again, with its key, until it has an answer.
type crowd struct {
	*rig
	audience *audience
	creating sync.RWMutex // no lot is made while this is locked
	lots     [lots]atomic.Pointer[lot]
	unknown  atomic.Int64 // tries that got no answer
	workers  sync.WaitGroup
	stop     func()

	mu       sync.Mutex
	answered []*bid
	problems []string
}

type lot struct {
	id   uuid.UUID
	next atomic.Int64
}

type bid struct {
	AuctionID      uuid.UUID `json:"auction_id"`
	BidderID       string    `json:"bidder_id"`
	IdempotencyKey string    `json:"idempotency_key"`
	MaxAmount      int64     `json:"max_amount"`

	sent, triedAt, answeredAt time.Time // triedAt is when the try that was answered was sent
	answer                    answer
}

type answer struct {
	Accepted   bool           `json:"accepted"`
	Code       domain.Code    `json:"code"`
	Leading    bool           `json:"leading"`
	Price      domain.Money   `json:"price"`
	MinNextBid int64          `json:"min_next_bid"`
	EndsAt     domain.Instant `json:"ends_at"`
	Sequence   int64          `json:"sequence"`
	Hash       domain.Digest  `json:"hash"`
	ReceivedAt domain.Instant `json:"received_at"`
}

func startCrowd(r *rig, seed uint64) *crowd {
	ctx, cancel := context.WithCancel(r.t.Context())
	c := &crowd{rig: r, audience: startAudience(r)}
	c.stop = func() { cancel(); c.workers.Wait() }
	r.t.Cleanup(c.stop)
	random, room := rand.New(rand.NewPCG(seed, 1)), make(chan struct{}, mostInFlight)
	for i := range c.lots {
		c.replaceLot(random, i, nil)
	}
	c.workers.Go(func() {
		for tick := time.Tick(requestPeriod); ctx.Err() == nil; <-tick {
			own := rand.New(rand.NewPCG(random.Uint64(), 2))
			room <- struct{}{}
			c.workers.Go(func() { c.act(own); <-room })
		}
	})
	return c
}

func (c *crowd) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.answered)
}

func (c *crowd) complain(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.problems = append(c.problems, fmt.Sprintf(format, args...))
}

// pick acts as a load balancer that has been told of a planned stop and of nothing else.
func (c *crowd) pick(random *rand.Rand) outcrytest.Client {
	for {
		if m := c.nodes[random.IntN(len(c.nodes))]; !m.avoid.Load() {
			return m.client
		}
	}
}

func (c *crowd) replaceLot(random *rand.Rand, slot int, old *lot) {
	rules := outcrytest.JSON{
		"soft_close_window_ms": 200, "soft_close_extension_ms": 200,
		"max_extensions": random.IntN(3), "max_jump_steps": 0,
		"payment_window_ms": 300, "second_chance": "automatic", "outage_grace_ms": 1000 * random.IntN(2),
	}
	endsAt := c.in(time.Duration(1000+random.IntN(4000)) * time.Millisecond)
	if id, made := c.tryLot(c.pick(random), outcrytest.JSON{"rules": rules, "ends_at": endsAt}); made {
		c.lots[slot].CompareAndSwap(old, &lot{id: id})
	}
}

// tryLot makes an auction that the audience attends.
func (c *crowd) tryLot(client outcrytest.Client, terms outcrytest.JSON) (uuid.UUID, bool) {
	if !c.creating.TryRLock() {
		return uuid.Nil, false
	}
	defer c.creating.RUnlock()
	id, made := create(client, terms)
	if made {
		c.audience.attend(id)
	}
	return id, made
}

func create(client outcrytest.Client, terms outcrytest.JSON) (_ uuid.UUID, made bool) {
	terms["title"], terms["seller_id"], terms["starting_price"] = "Lot", "seller", 100
	reply, err := client.Try(http.MethodPost, "/v1/auctions", terms)
	if err != nil || reply.Status != http.StatusCreated {
		return uuid.Nil, false
	}
	return uuid.MustParse(reply.String("id")), true
}

func (c *crowd) act(random *rand.Rand) {
	slot := random.IntN(lots)
	l := c.lots[slot].Load()
	if l == nil {
		c.replaceLot(random, slot, nil)
		return
	}
	bids := make([]*bid, 1, batchLength)
	if random.IntN(3) == 0 {
		bids = bids[:batchLength]
	}
	for i := range bids {
		bids[i] = &bid{
			AuctionID: l.id, BidderID: fmt.Sprint("bidder-", random.IntN(4)), IdempotencyKey: uuid.NewString(),
			MaxAmount: max(l.next.Load(), 100) + int64(i)*25_000 + random.Int64N(25_000), sent: time.Now(),
		}
	}
	c.insist(random, bids)
	last := bids[len(bids)-1]
	l.next.Store(last.answer.MinNextBid)
	if random.IntN(20) == 0 {
		again := c.try(random, []*bid{last})
		if again[0].Sequence != 0 && again[0] != last.answer && !c.mayBeLost(last.triedAt, last.answeredAt) {
			c.complain("a retry changed its answer: %+v became %+v", last.answer, again[0])
		}
	}
	if last.answer.Code == domain.CodeAuctionClosed {
		path := "/v1/auctions/" + l.id.String() + "/offer/pay"
		_, _ = c.pick(random).Try(http.MethodPost, path, outcrytest.JSON{"bidder_id": last.BidderID})
		if random.IntN(4) == 0 && c.lots[slot].Load() == l {
			c.replaceLot(random, slot, l)
		}
	}
}

func (c *crowd) insist(random *rand.Rand, bids []*bid) {
	for deadline := time.Now().Add(outcrytest.Patience); len(bids) > 0; {
		var open []*bid
		triedAt := time.Now()
		for i, answer := range c.try(random, bids) {
			if b := bids[i]; answer.Sequence == 0 {
				open = append(open, b)
			} else {
				b.answer, b.triedAt, b.answeredAt = answer, triedAt, time.Now()
				c.mu.Lock()
				c.answered = append(c.answered, b)
				c.mu.Unlock()
			}
		}
		if bids = open; len(open) == 0 {
			return
		}
		if c.unknown.Add(int64(len(open))); time.Now().After(deadline) || c.t.Context().Err() != nil {
			c.complain("a bid never got an answer: %+v", *open[0])
			return
		}
		pause(time.Duration(50+random.IntN(400)) * time.Millisecond) // as a client backs off
	}
}

// try sends bids once. An answer without a sequence is unknown.
func (c *crowd) try(random *rand.Rand, bids []*bid) []answer {
	return c.tryAt(c.pick(random), bids)
}

func (c *crowd) tryAt(client outcrytest.Client, bids []*bid) []answer {
	var reply outcrytest.Reply
	var err error
	batch := struct {
		Results []answer `json:"results"`
	}{make([]answer, 1)}
	var into any = &batch
	if b := bids[0]; len(bids) == 1 {
		into = &batch.Results[0]
		body := outcrytest.JSON{"bidder_id": b.BidderID, "max_amount": b.MaxAmount}
		reply, err = client.WithKey(b.IdempotencyKey).TryBid(b.AuctionID.String(), body)
	} else {
		reply, err = client.Try(http.MethodPost, "/v1/bids", outcrytest.JSON{"bids": bids})
	}
	if err != nil || reply.Status == http.StatusServiceUnavailable {
		return make([]answer, len(bids))
	}
	if reply.Status >= 400 && reply.Status != http.StatusConflict || json.Unmarshal(reply.Body, into) != nil {
		c.complain("an unexpected reply: %d %.300s", reply.Status, reply.Body)
		return make([]answer, len(bids))
	}
	return batch.Results
}
