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
			if state.Terms.Format == Timed {
				require.Equal(t, state.BidCount == 0, state.Lead == Lead{})
			} else if state.Outcome == nil {
				require.Zero(t, state.Lead)
			}
			if state.Status.Open() {
				require.Equal(t, state.Ledger[state.Lead.BidderID].Ceiling, state.Lead.Ceiling)
			}
			if _, void := step.Event.(*BidVoided); !void {
				require.GreaterOrEqual(t, state.Lead.Price, before.Lead.Price)
			}
			if before.Outcome != nil {
				require.Equal(t, before.Outcome, state.Outcome)
				require.False(t, state.Status.Open())
			}
		}
	})
}

func TestDecideLeavesTheStateAlone(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		s := domaintest.Random(t)
		before, terms := *s.State, *s.Terms
		before.Ledger, before.LateBids = maps.Clone(s.Ledger), maps.Clone(s.LateBids)
		before.GivenBack = slices.Clone(s.GivenBack)
		for _, command := range []Command{
			PlaceBid{Bid{BidderID: "eve", IdempotencyKey: "k", Amount: s.MinNextBid()}}, Advance{To: s.Due()},
			CancelOffer{},
			LowerReserve{}, Amend{Patch: Patch{Category: new("other"), EndsAt: new(s.EndsAt + 1)}},
		} {
			_, _ = Decide(s.State, command, Facts{ReceivedAt: s.Now, DecidedAt: s.Now})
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
