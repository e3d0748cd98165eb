package domain_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit/auditor"
)

func TestEveryHistoryKeepsTheInvariants(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		var second auditor.Auditor
		var state State
		for _, step := range domaintest.Random(t).Steps {
			require.NoError(t, second.Check(step.Event, step.Time))
			before := state.Auction
			state.Evolve(step.Event, step.Time)

			require.LessOrEqual(t, state.Lead.Price, state.Lead.Ceiling)
			_, void := step.Event.(*BidVoided)
			if state.Terms.Format == Timed {
				// Each event of a void has the lead that the last of them leaves.
				require.True(t, (state.BidCount == 0) == (state.Lead == Lead{}) || void && state.BidCount > 0)
			} else if state.Outcome == nil {
				require.Zero(t, state.Lead)
			}
			if state.Status.Open() {
				require.Equal(t, state.Ledger[state.Lead.BidderID].Ceiling, state.Lead.Ceiling)
			}
			if !void {
				require.GreaterOrEqual(t, state.Lead.Price, before.Lead.Price)
			}
			if before.Outcome != nil {
				require.Equal(t, before.Outcome, state.Outcome)
				require.False(t, state.Status.Open())
			}
		}
	})
}

func TestEveryHistoryLeavesOnePartyAndBooksThatBalance(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		var state State
		held := map[int64]Money{} // by payment
		for _, step := range domaintest.Random(t).Steps {
			before := state.Auction
			state.Evolve(step.Event, step.Time)
			switch step.Event.(type) {
			case *OfferPaid:
				held[state.Sequence] = before.Charges().Total
			case *PaymentReversed:
				delete(held, before.Settlement.Sequence)
			}
			accounted := map[int64]Money{}
			for _, refund := range state.Refunds {
				require.Positive(t, refund.Amount)
				accounted[refund.Payment] += refund.Amount
			}
			if paid := state.Settlement; paid != nil {
				accounted[paid.Sequence] += paid.Charges.Total
			}
			require.Equal(t, held, accounted, "all that was paid is kept or owed back")

			party, price := state.Party()
			require.Equal(t, state.Status == StatusSettled, state.Settlement != nil)
			if state.Status == StatusCancelled || state.Relisted() || state.Outcome == nil {
				require.Empty(t, party)
			}
			if buyer, _ := state.Buyer(); buyer != "" {
				require.Equal(t, party, buyer)
				require.True(t, state.Settlement != nil || buyer == state.Outcome.WinnerID, "only a winner owes")
			}
			if was, wasPrice := before.Party(); party != "" && was == party && price <= wasPrice {
				require.LessOrEqual(t, state.Charges().Total, before.Charges().Total, "a bill only goes down")
			}
		}
	})
}

func TestRandomHistoriesReachEveryWayToPutAResultRight(t *testing.T) {
	seen, histories := map[string]int{}, rapid.Custom(domaintest.Random)
	for seed := range 400 {
		var state State
		for _, step := range histories.Example(seed).Steps {
			seen[string(step.Event.Type())]++
			note := func(what string, happened bool) {
				if happened {
					seen[what]++
				}
			}
			switch e := step.Event.(type) {
			case *OfferPaid:
				note("paid late", state.Overdue())
			case *ResultCorrected:
				note("bidder voided", e.Asked.VoidBidderID != "")
				note("bids voided", len(e.Asked.VoidSequences) > 1)
				note("buyer named", e.Asked.BuyerID != "")
				note("price raised", !e.Offered && e.Price > e.FromPrice)
				note("price lowered once paid", !e.Offered && e.Price < e.FromPrice && state.Settlement != nil)
			}
			state.Evolve(step.Event, step.Time)
		}
	}
	for _, what := range []string{
		"paid late", "bidder voided", "bids voided", "buyer named", "price raised", "price lowered once paid",
		"RatesInherited", "TaxExempted", "SaleCancelled", "PaymentReversed", "AuctionRelisted",
	} {
		require.GreaterOrEqual(t, seen[what], 3, what)
	}
	t.Log(seen)
}

func TestDecideLeavesTheStateAlone(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		s := domaintest.Random(t)
		before, terms := *s.State, *s.Terms
		before.Ledger, before.LateBids = maps.Clone(s.Ledger), maps.Clone(s.LateBids)
		before.GivenBack = slices.Clone(s.GivenBack)
		for _, command := range []Command{
			PlaceBid{Bid{BidderID: "eve", IdempotencyKey: "k", Amount: s.MinNextBid()}}, Advance{To: s.Due()},
			CancelOffer{}, CancelSale{Cause: asked}, ReversePayment{Cause: asked},
			Correct{Amends: Amends{VoidBidderID: s.Lead.BidderID}, Cause: asked},
			LowerReserve{}, Amend{Patch: Patch{Category: new("other"), EndsAt: new(s.EndsAt + 1)}},
		} {
			_, _ = s.Foresee(command)
		}
		require.Equal(t, before, *s.State)
		require.Equal(t, terms, *s.Terms)
	})
}

// With maxima alone and no reserve, the order of arrival decides ties and nothing else.
func TestTheHighestMaximumWinsOneStepOverTheSecond(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		s := domaintest.New(t, domaintest.Terms(PresetProxy))
		var highest, second Money
		var winner string
		for _, bidderID := range rapid.Permutation(domaintest.Bidders).Draw(t, "order") {
			maximum := s.MinNextBid() + Money(rapid.IntRange(0, 6000).Draw(t, "over"))
			require.Empty(t, codeOf(s.Bid(bidderID, 0, maximum)))
			if second = max(second, min(highest, maximum)); maximum > highest {
				highest, winner = maximum, bidderID
			}
		}
		s.RunTo(deadline.Add(time.Second))
		require.Equal(t, winner, s.Outcome.WinnerID)
		require.Equal(t, min(highest, second+s.Terms.Rules.Increments.Step(second)), s.Outcome.Price)
	})
}

func TestVoidingTheLatestBidUndoesIt(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		terms := domaintest.Terms(rapid.SampledFrom([]Preset{PresetProxy, PresetFixed}).Draw(t, "preset"))
		terms.ReservePrice = 2000
		s := domaintest.New(t, terms)
		for range 20 {
			before, amount := s.Lead, s.MinNextBid()+Money(rapid.IntRange(0, 300).Draw(t, "over"))
			maximum := rapid.SampledFrom([]Money{0, amount + 500}).Draw(t, "maximum")
			if codeOf(s.Bid(rapid.SampledFrom(domaintest.Bidders).Draw(t, "bidder"), amount, maximum)) == "" &&
				rapid.Bool().Draw(t, "void") {
				s.Do(Void{BidSequence: s.Sequence, Cause: asked})
				require.Equal(t, before, s.Lead)
			}
		}
	})
}
