package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

func TestAVoidLeavesWhatTheOtherBidsGive(t *testing.T) {
	duel := func(t *testing.T) *story {
		s := given(t, PresetStandard)
		s.Bid("ann", 0, 2000) // 2
		s.Bid("ben", 0, 3000) // 3
		s.Bid("ann", 1, 0)    // 4, refused
		s.Bid("ben", 0, 5000) // 5
		return s
	}
	t.Run("of a raise restores the earlier ceiling", func(t *testing.T) {
		s := duel(t)
		s.Do(Void{BidSequence: 5, Cause: asked})
		require.Equal(t, Lead{BidderID: "ben", Alias: 2, Ceiling: 3000, Price: 2100}, s.Lead)
		require.Equal(t, Bidder{Alias: 2, Ceiling: 3000, Sequence: 3}, s.Ledger["ben"])
		require.EqualValues(t, 2, s.BidCount)
	})
	t.Run("of every bid starts afresh, with the same aliases", func(t *testing.T) {
		s := duel(t)
		require.Equal(t, []int64{3, 5}, s.Do(Void{BidderID: "ben", Cause: asked})[0].(*BidVoided).BidSequences)
		requireLead(t, s, "ann", 1000)
		s.Do(Void{BidSequence: 2, Cause: asked})
		require.Zero(t, s.Lead)
		require.Zero(t, s.BidCount)
		require.Equal(t, 2, s.Bid("ben", 1000, 0)[0].(*BidPlaced).Alias)
	})
	t.Run("needs a standing bid, a reason and an open auction", func(t *testing.T) {
		s := duel(t)
		s.Do(Void{BidSequence: 5, Cause: asked})
		for _, sequence := range []int64{1, 4, 5} {
			requireRefused(t, s, Void{BidSequence: sequence, Cause: asked}, CodeNotVoidable)
		}
		requireRefused(t, s, Void{BidSequence: 99, Cause: asked}, CodeNotFound)
		requireInvalid(t, errorOf(s.Try(Void{BidSequence: 2})), "reason")
		requireInvalid(t, errorOf(s.Try(Void{BidSequence: 2, BidderID: "ben", Cause: asked})), "bidder_id")
		s.Now = deadline
		requireRefused(t, s, Void{BidSequence: 2, Cause: asked}, CodeAuctionClosed)
	})
	t.Run("never trusts a recount that missed events", func(t *testing.T) {
		s, void := duel(t), Void{BidSequence: 2, Cause: asked}
		require.ErrorIs(t, errorOf(Decide(s.State, void, Facts{Recount: new(Recount)})), ErrStaleRecount)
	})
}

func TestAVoidDoesNotLiftThePriceToAReserveThatWasLoweredLater(t *testing.T) {
	s := given(t, PresetStandard, withReserve(5000))
	s.Bid("ann", 0, 4000)
	s.Bid("ben", 1500, 0)
	s.Do(LowerReserve{ReservePrice: 3000})
	s.Do(Void{BidderID: "ben", Cause: asked})
	requireLead(t, s, "ann", 1000)
}

func TestAVoidExtendsAsABidWould(t *testing.T) {
	s := given(t, PresetFlash)
	s.Bid("ann", 1000, 0)
	s.Bid("ben", 1100, 0)
	s.Now = deadline.Add(-time.Second)
	s.Bid("cyd", 1200, 0)
	extended := s.EndsAt

	s.Now, s.Delay = extended.Add(-5*time.Second), time.Second
	requireTypes(t, s.Do(Void{BidderID: "ann", Cause: asked}), "BidVoided")
	requireTypes(t, s.Do(Void{BidderID: "cyd", Cause: asked}), "BidVoided", "AuctionExtended")
	require.Equal(t, extended.Add(26*time.Second), s.EndsAt, "by the authority clock")
	require.Equal(t, 2, s.Extensions, "the void bid's own extension stays")
}

func TestBlocking(t *testing.T) {
	decide := func(blocked bool, c SetBlock) []Event {
		c.BidderID, c.Cause = "ann", asked
		events, err := DecideBlock(blocked, c, Facts{})
		require.NoError(t, err)
		return events
	}
	requireTypes(t, decide(false, SetBlock{Blocked: true}), "BidderBlocked")
	requireTypes(t, decide(true, SetBlock{Blocked: true}))
	requireTypes(t, decide(true, SetBlock{Blocked: true, VoidBids: true}), "BidderBlocked")
	requireTypes(t, decide(true, SetBlock{}), "BidderUnblocked")
	requireTypes(t, decide(false, SetBlock{}))
	for _, reason := range []string{"", " "} {
		voiding := SetBlock{BidderID: "ann", Blocked: true, VoidBids: true, Cause: Cause{Reason: reason}}
		requireInvalid(t, errorOf(DecideBlock(false, voiding, Facts{})), "reason")
	}
}
