package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

func TestAVoidTakesNobodyOverTheirLimit(t *testing.T) {
	shill := Void{BidderID: "shill", Cause: asked}
	outbid := func(t *testing.T, amount, maxAmount, room Money) *story {
		s := given(t, PresetStandard)
		s.Bid("cyd", 0, 1500)           // 2
		s.Bid("ann", amount, maxAmount) // 3
		s.Bid("shill", 0, 9000)         // 4
		s.Account = Account{Limit: 10_000, Committed: 10_000 - room}
		return s
	}
	t.Run("a maximum that just fits stands", func(t *testing.T) {
		s := outbid(t, 0, 3000, 3000)
		requireTypes(t, s.Do(shill), "BidVoided")
		require.Equal(t, Lead{BidderID: "ann", Alias: 2, Ceiling: 3000, Price: 1600}, s.Lead)
		require.Empty(t, s.Lowered)
	})
	t.Run("a higher maximum is lowered, for later bids and voids too", func(t *testing.T) {
		s := outbid(t, 0, 3000, 2999)
		requireTypes(t, s.Do(shill), "BidVoided")
		require.Equal(t, Lead{BidderID: "ann", Alias: 2, Ceiling: 2999, Price: 1600}, s.Lead)
		require.Equal(t, Bidder{Alias: 2, Ceiling: 2999, Sequence: 3}, s.Ledger["ann"])

		s.Account = Account{}
		s.Bid("dee", 0, 3000)
		requireLead(t, s, "dee", 3000)
		s.Do(Void{BidderID: "dee", Cause: asked})
		require.EqualValues(t, 2999, s.Lead.Ceiling)
		s.Bid("ann", 0, 4000)
		s.Do(Void{BidderID: "cyd", Cause: asked})
		require.EqualValues(t, 4000, s.Lead.Ceiling, "a later bid is not lowered")
	})
	t.Run("a higher amount is voided, and the next bidder is held to their limit too", func(t *testing.T) {
		s := outbid(t, 2000, 3000, 1200)
		events := s.Do(shill)
		requireTypes(t, events, "BidVoided", "BidVoided")
		second := events[1].(*BidVoided)
		require.True(t, second.OverLimit)
		require.Equal(t, []int64{3}, second.BidSequences)
		require.Contains(t, second.Reason, "spending limit")
		require.Equal(t, Lead{BidderID: "cyd", Alias: 1, Ceiling: 1200, Price: 1000}, events[0].(*BidVoided).Lead)
		require.Equal(t, second.Lead, events[0].(*BidVoided).Lead)
	})
	t.Run("no maximum is lowered under the starting price", func(t *testing.T) {
		s := outbid(t, 0, 3000, 999)
		requireTypes(t, s.Do(shill), "BidVoided", "BidVoided", "BidVoided")
		require.Zero(t, s.Lead)
		require.Zero(t, s.BidCount)
	})
	t.Run("a leader whose limit was lowered keeps their bid", func(t *testing.T) {
		s := outbid(t, 0, 3000, -500)
		requireTypes(t, s.Do(Void{BidderID: "ann", Cause: asked}), "BidVoided")
		require.Equal(t, Lead{BidderID: "shill", Alias: 3, Ceiling: 9000, Price: 1600}, s.Lead)
	})
}
