package commands_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

func TestFiftyEqualBidsGiveOneAcceptance(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFlash)

	codes := map[domain.Code]int{}
	for _, d := range race(50, func(i int) commands.Decision { return n.send(bidOn(id, fmt.Sprint("b", i), 500)) }) {
		require.NoError(t, d.Err)
		codes[d.Code]++
	}

	require.Equal(t, map[domain.Code]int{"": 1, domain.CodeBidTooLow: 49}, codes)
	require.EqualValues(t, 51, n.auction(id).Sequence)
}

func TestARetryRacingItsOriginalGivesOneEvent(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetStandard)
	bid := bidOn(id, "ann", 500)

	decisions, originals := race(30, func(int) commands.Decision { return n.send(bid) }), 0
	for _, d := range decisions {
		require.NoError(t, d.Err)
		require.Equal(t, decisions[0].Hash, d.Hash)
		if !d.Replayed {
			originals++
		}
	}

	require.Equal(t, 1, originals)
	require.Equal(t, []domain.EventType{"AuctionCreated", "BidPlaced"}, n.types(id))
}

func TestAKeyGivesItsFirstAnswerForEver(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	id := n.create(domain.PresetFixed)
	accepted, refused := bidOn(id, "ann", 500), bidOn(id, "bob", 100)
	first := n.PlaceBids(n.Receive(), accepted, refused)
	filler := make([]commands.Bid, 2500) // enough for a snapshot, behind which no key is loaded
	for i := range filler {
		filler[i] = bidOn(id, "eve", 1)
	}
	n.PlaceBids(n.Receive(), filler...)
	w.advanceTo(id, 0)
	closedAt := w.awaitStatus(id, domain.StatusClosed).Sequence
	n.stop()

	n = w.start()
	changed := accepted
	changed.Amount++
	again := n.PlaceBids(n.Receive(), accepted, refused, changed)

	for i := range first {
		first[i].Replayed = true
		require.Equal(t, first[i], again[i])
	}
	require.Equal(t, domain.CodeBidTooLow, again[1].Code)
	require.ErrorIs(t, again[2].Err, domain.ErrMismatch)
	require.Equal(t, closedAt, w.auction(id).Sequence)
}

func TestAKeyBelongsToOneBidderOnOneAuction(t *testing.T) {
	n := newWorld(t).start()
	a, b := n.create(domain.PresetFixed), n.create(domain.PresetFixed)
	bids := []commands.Bid{bidOn(a, "ann", 100), bidOn(a, "bob", 200), bidOn(b, "ann", 300)}
	for i := range bids {
		bids[i].IdempotencyKey = "same"
	}

	for i, d := range n.PlaceBids(n.Receive(), bids...) {
		require.NoError(t, d.Err)
		require.False(t, d.Replayed)
		require.Equal(t, bids[i].Amount, d.Attempt.Price)
	}
}

func TestABadBidInABatchFailsAlone(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)

	decisions := n.PlaceBids(n.Receive(), bidOn(id, "ann", 100), bidOn(uuid.New(), "ann", 100),
		bidOn(id, "a@b.example", 200), bidOn(id, "bob", 200))

	require.ErrorIs(t, decisions[1].Err, domain.ErrNoAuction)
	require.ErrorContains(t, decisions[2].Err, "e-mail")
	require.Equal(t, []int64{2, 3}, []int64{decisions[0].Sequence, decisions[3].Sequence})
}

func TestATinyCacheLosesNothing(t *testing.T) {
	n := newWorld(t).start(func(c *commands.Config) { c.CacheBytes = 1 })
	ids := race(8, func(int) uuid.UUID { return n.create(domain.PresetFixed) })

	race(16, func(worker int) bool {
		for i := range 25 {
			n.bid(ids[(worker+i)%len(ids)], fmt.Sprint("b", worker), domain.Money(100*(i+1)))
		}
		return true
	})

	for _, id := range ids {
		require.EqualValues(t, 51, n.auction(id).Sequence)
	}
}

func TestAFullQueueRefusesAtOnce(t *testing.T) {
	n := newWorld(t).start(func(c *commands.Config) { c.MaxQueue = 2 })
	id := n.create(domain.PresetFixed)

	for _, d := range n.PlaceBids(n.Receive(), bidOn(id, "a", 100), bidOn(id, "b", 200), bidOn(id, "c", 300)) {
		require.ErrorIs(t, d.Err, commands.ErrBusy)
	}

	require.EqualValues(t, 2, n.bid(id, "a", 100).Sequence)
}

func TestALongQueueRefusesWhileItIsSlow(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)
	flood := func() error {
		bids := make([]commands.Bid, 5000)
		for i := range bids {
			bids[i] = bidOn(id, "ann", 100)
		}
		return n.PlaceBids(n.Receive(), bids...)[0].Err
	}
	require.NoError(t, flood(), "a burst is taken")

	slow := n.Receive()
	n.clock.Advance(time.Second)
	release := n.stall(func() commands.Decision { return n.PlaceBids(slow, bidOn(id, "bob", 200))[0] })
	require.ErrorIs(t, flood(), commands.ErrBusy)

	require.NoError(t, release().Err)
	n.eventually(func() bool { return flood() == nil })
}

func TestAnExternalIDIsTakenOnce(t *testing.T) {
	w := newWorld(t)
	nodes := []*node{w.start(), w.start()}
	w.awaitSpread(nodes...)
	fixed := terms(t, domain.PresetFixed, domain.Overrides{})
	create := domain.Create{Terms: fixed, EndsAt: w.clock.Now().Add(time.Hour)}
	create.Terms.ExternalID = "sku-1"

	created := 0
	for _, err := range race(20, func(i int) error {
		_, err := nodes[i%2].Execute(t.Context(), eventlog.NewID(), create)
		return err
	}) {
		if err == nil {
			created++
		} else {
			require.ErrorIs(t, err, &domain.Refusal{Code: domain.CodeExternalIDTaken})
		}
	}

	require.Equal(t, 1, created)
}

func TestAVoidOnABusyAuctionCountsEveryBid(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)
	target := n.bid(id, "shill", 100)
	bidding := inBackground(func() bool {
		for i := range 200 {
			n.bid(id, fmt.Sprint("b", i%2), domain.Money(100_000*(i+1)))
		}
		return true
	})
	n.eventually(func() bool { return n.auction(id).BidCount > 20 })

	after := n.must(id, domain.Void{BidSequence: target.Sequence, Cause: domain.Cause{Reason: "shill"}})
	<-bidding

	require.EqualValues(t, 100_000*after.BidCount, after.Lead.Price)
	require.EqualValues(t, 200, n.auction(id).BidCount)
}
