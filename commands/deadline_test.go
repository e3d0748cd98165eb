package commands_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

func TestTheDeadlineIsExactToTheMicrosecond(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetProxy)
	deadline := n.auction(id).EndsAt
	receiveAt := func(at domain.Instant) *commands.Ticket {
		n.Cluster().Stamps.NotBefore(at)
		ticket := n.Receive()
		require.Equal(t, at, ticket.ReceivedAt)
		return ticket
	}
	justBefore, exactlyAt := receiveAt(deadline-1), receiveAt(deadline)
	n.advanceTo(id, time.Second)

	late := inBackground(func() commands.Decision { return n.PlaceBids(exactlyAt, bidOn(id, "bob", 900))[0] })
	timely := n.PlaceBids(justBefore, bidOn(id, "ann", 100))[0]

	require.Empty(t, timely.Code)
	require.Equal(t, domain.CodeAuctionClosed, (<-late).Code)
	require.Equal(t, "ann", n.auction(id).Outcome.WinnerID)
}

func TestABidReceivedInTimeCountsAndALateOneCannotOvertakeIt(t *testing.T) {
	for name, nodes := range map[string]int{"one node": 1, "held by another node": 2} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			owner := w.start()
			receiver := owner
			if nodes == 2 {
				receiver = w.start()
				w.awaitSpread(owner, receiver)
			}
			id := owner.createAs(owner.ownedID(), terms(t, domain.PresetStandard, domain.Overrides{}))
			w.advanceTo(id, -time.Minute)
			queued := receiver.receiveFor(id)
			w.advanceTo(id, time.Second)

			late := inBackground(func() commands.Decision { return owner.bid(id, "bob", 900) })
			owner.awaitTimers(id)
			require.Equal(t, []domain.EventType{"AuctionCreated"}, w.types(id))
			timely := receiver.PlaceBids(queued, bidOn(id, "ann", 100))[0]

			require.NoError(t, timely.Err)
			require.EqualValues(t, 2, timely.Sequence)
			require.Equal(t, queued.ReceivedAt.Add(2*time.Minute), timely.Attempt.EndsAt)
			require.Empty(t, (<-late).Code, "the extension has made it timely")
		})
	}
}

func TestUnderTheAuthorityClockAQueuedBidIsLate(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)
	queued := n.Receive()
	n.advanceTo(id, time.Second)

	require.Equal(t, domain.CodeAuctionClosed, n.PlaceBids(queued, bidOn(id, "ann", 100))[0].Code)
	n.awaitStatus(id, domain.StatusUnsold)
	require.Equal(t, []domain.EventType{"AuctionCreated", "BidRejected", "AuctionClosed"}, n.types(id))
}

func TestTheTimerAndLateBidsGiveOneOutcome(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetStandard)
	n.bid(id, "ann", 100)
	n.advanceTo(id, 0)

	for _, d := range race(20, func(i int) commands.Decision { return n.bid(id, fmt.Sprint("b", i), 900) }) {
		require.Equal(t, domain.CodeAuctionClosed, d.Code)
	}
	n.awaitTimers(id)

	types := slices.DeleteFunc(n.types(id), func(t domain.EventType) bool { return t == "BidRejected" })
	require.Equal(t, []domain.EventType{"AuctionCreated", "BidPlaced", "AuctionClosed", "OfferMade"}, types)
}

func TestMoreAuctionsThanOneGroupTakesEachCloseOnce(t *testing.T) {
	n := newWorld(t).start()
	ids := race(1000, func(int) uuid.UUID { return n.create(domain.PresetFixed) })

	n.advanceTo(ids[0], time.Minute)

	for _, id := range ids {
		n.awaitStatus(id, domain.StatusUnsold)
	}
	n.awaitTimers(ids[0])
	for _, id := range ids {
		require.Equal(t, []domain.EventType{"AuctionCreated", "AuctionClosed"}, n.types(id))
	}
}

func TestTimersRunAnAuctionFromItsStartToUnsoldAcrossARestart(t *testing.T) {
	w := newWorld(t)
	n, id := w.start(), eventlog.NewID()
	start := w.clock.Now().Add(time.Hour)
	flash := terms(t, domain.PresetFlash, domain.Overrides{})
	n.must(id, domain.Create{Terms: flash, StartsAt: start, EndsAt: start.Add(time.Hour)})
	require.Equal(t, domain.CodeAuctionNotLive, n.bid(id, "ann", 100).Code)
	w.clock.Advance(time.Hour)
	w.awaitStatus(id, domain.StatusLive)
	n.bid(id, "ann", 100)
	n.bid(id, "bob", 200)
	n.stop()
	w.start()

	for _, holder := range []string{"bob", "ann"} {
		w.advanceTo(id, 0)
		w.eventually(func() bool { offer := w.auction(id).Offer; return offer != nil && offer.BidderID == holder })
	}
	w.advanceTo(id, 0)

	require.Equal(t, "bob", w.awaitStatus(id, domain.StatusUnsold).StruckID)
	var timers int
	require.NoError(t, w.pool.QueryRow(t.Context(), `SELECT count(*) FROM timers`).Scan(&timers))
	require.Zero(t, timers)
}

func TestAnOperatorWaitsForEarlierBidsAndLaterBidsWaitForTheOperator(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetStandard)
	earlier := n.receiveFor(id)
	pausing := inBackground(func() domain.Auction { return n.must(id, domain.Pause{}) })
	n.eventually(func() bool { return n.Waiting() == 1 })
	n.awaitTimers(id)
	later := inBackground(func() commands.Decision { return n.bid(id, "bob", 900) })

	require.Empty(t, n.PlaceBids(earlier, bidOn(id, "ann", 100))[0].Code)
	require.EqualValues(t, 1, (<-pausing).BidCount)
	require.Equal(t, domain.CodeAuctionNotLive, (<-later).Code)
}

func TestAnOperatorsCommandRunsADueCloseFirst(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetProxy)
	n.bid(id, "ann", 100)
	n.exec(`DELETE FROM timers`)
	n.advanceTo(id, time.Second)

	_, err := n.Execute(t.Context(), id, domain.Withdraw{})

	require.ErrorIs(t, err, &domain.Refusal{Code: domain.CodeAuctionClosed})
	require.Equal(t, "ann", n.auction(id).Outcome.WinnerID)
}
