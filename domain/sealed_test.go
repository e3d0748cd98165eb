package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
)

func sealedBids(pays Pays) func(*Terms) { return func(t *Terms) { *t = domaintest.Sealed(*t, pays) } }

type sealedBid struct {
	bidderID string
	amount   Money
}

func TestTheCloseOpensSealedBids(t *testing.T) {
	for name, c := range map[string]struct {
		reserve     Money
		bids        []sealedBid
		winner      string
		own, second Money
	}{
		"the highest wins":        {0, []sealedBid{{"ann", 1500}, {"ben", 4000}, {"cyd", 2001}}, "ben", 4000, 2001},
		"a lone bid":              {0, []sealedBid{{"ann", 1500}}, "ann", 1500, 1000},
		"a tie goes to the first": {0, []sealedBid{{"ben", 2000}, {"ann", 2000}}, "ben", 2000, 2000},
		"a bid is replaced upward": {
			0, []sealedBid{{"ann", 1500}, {"ben", 2000}, {"ann", 3000}}, "ann", 3000, 2000,
		},
		"a bid is replaced downward": {
			0, []sealedBid{{"ann", 5000}, {"ben", 2000}, {"ann", 1200}}, "ben", 2000, 1200,
		},
		"one's own earlier bid is not the second": {0, []sealedBid{{"ann", 1500}, {"ann", 3000}}, "ann", 3000, 1000},
		"a replacement gives up its place in a tie": {
			0, []sealedBid{{"ann", 2000}, {"ben", 2000}, {"ann", 2000}}, "ben", 2000, 2000,
		},
		"the reserve is above the next bid": {2500, []sealedBid{{"ann", 1500}, {"ben", 4000}}, "ben", 4000, 2500},
		"the reserve is just reached":       {2500, []sealedBid{{"ann", 2500}}, "ann", 2500, 2500},
		"the reserve is missed":             {2500, []sealedBid{{"ann", 2499}, {"ben", 1000}}, "", 0, 0},
	} {
		for pays, price := range map[Pays]Money{PaysOwn: c.own, PaysSecond: c.second} {
			t.Run(name+"/"+string(pays), func(t *testing.T) {
				s := given(t, PresetStandard, withReserve(c.reserve), sealedBids(pays))
				s.Now = deadline.Add(-time.Second)
				for _, bid := range c.bids {
					requireTypes(t, s.Bid(bid.bidderID, bid.amount, 0), "BidPlaced")
					require.Zero(t, s.Lead)
				}

				s.RunTo(deadline)

				require.Equal(t, c.winner, s.Outcome.WinnerID)
				require.Equal(t, price, s.Outcome.Price)
				requireLead(t, s, c.winner, price)
				require.Equal(t, c.winner == "", s.Outcome.Result == ResultUnderReserve)
			})
		}
	}
}

func TestASealedBidIsAPlainAmountFromTheStartingPrice(t *testing.T) {
	s := given(t, PresetFlash, sealedBids(PaysOwn))
	require.Equal(t, CodeBidTooLow, codeOf(s.Bid("ann", 999, 0)))
	require.Equal(t, CodeProxyNotAllowed, codeOf(s.Bid("ann", 0, 2000)))
	require.Equal(t, CodeBidTooHigh, codeOf(s.Bid("ann", s.Terms.Rules.MaxPrice+1, 0)))
	require.Equal(t, CodeBuyNowUnavailable, codeOf(s.Place(Bid{BidderID: "ann", Amount: 2000, BuyNow: true})))
	require.Empty(t, codeOf(s.Bid("ann", s.Terms.Rules.MaxPrice, 0)))
	require.Empty(t, codeOf(s.Bid("ben", 1000, 0)))
}

func TestEverySealedBidCountsAgainstALimitUntilTheClose(t *testing.T) {
	first, second := given(t, PresetStandard, sealedBids(PaysSecond)), given(t, PresetStandard, sealedBids(PaysOwn))
	first.Bid("ann", 3000, 0)
	first.Bid("ben", 2000, 0)
	roster := NewRoster([]*State{first.State, second.State})
	require.EqualValues(t, 3000, roster.CommittedBesides(second.State, "ann"))
	require.EqualValues(t, 2000, roster.CommittedBesides(second.State, "ben"))
	require.Zero(t, roster.CommittedBesides(first.State, "ben"))

	first.Account = Account{Limit: 2500, Committed: 1000}
	require.Equal(t, CodeOverSpendingLimit, codeOf(first.Bid("ben", 2001, 0)))
	require.Empty(t, codeOf(first.Bid("ben", 1800, 0)), "coming down is allowed, even to a figure over the limit")

	first.RunTo(deadline)
	require.EqualValues(t, 1800, first.StakeOf("ann"))
	require.Zero(t, first.StakeOf("ben"))
}

func TestVoidingASealedBidBringsBackTheOneThatItReplaced(t *testing.T) {
	s := given(t, PresetStandard, sealedBids(PaysOwn))
	s.Bid("ann", 2000, 0)
	s.Bid("ben", 2000, 0)
	s.Now = deadline.Add(-time.Second)
	s.Bid("ann", 200_000, 0)

	requireTypes(t, s.Do(Void{BidSequence: s.Sequence, Cause: asked}), "BidVoided")

	require.Zero(t, s.Lead)
	s.RunTo(deadline)
	requireLead(t, s, "ann", 2000)
}

func TestAVoidBringsBackNoSealedBidThatIsOverItsBiddersLimit(t *testing.T) {
	s := given(t, PresetStandard, sealedBids(PaysOwn))
	s.Bid("ann", 1500, 0)
	s.Bid("ann", 9000, 0)
	s.Bid("ann", 2000, 0)
	s.Account = Account{Limit: 10_000, Committed: 8000}

	requireTypes(t, s.Do(Void{BidSequence: s.Sequence, Cause: asked}), "BidVoided", "BidVoided")

	require.EqualValues(t, 1500, s.StakeOf("ann"))
	require.Empty(t, s.Lowered, "she had no maximum")
}

func TestOffersAfterSealedBidsAreForTheBiddersOwnLastBid(t *testing.T) {
	unpaid := given(t, PresetFlash, sealedBids(PaysSecond))
	unpaid.Bid("ann", 5000, 0)
	unpaid.Bid("ben", 4000, 0)
	unpaid.Bid("ben", 1500, 0)
	unpaid.RunTo(deadline)
	unpaid.RunTo(unpaid.Offer.ExpiresAt)
	require.Equal(t, Offer{OfferRunnerUp, "ben", 1500, unpaid.Offer.ExpiresAt}, *unpaid.Offer)

	unsold := given(t, PresetStandard, withReserve(9000), sealedBids(PaysSecond))
	unsold.Bid("ann", 5000, 0)
	unsold.RunTo(deadline)
	unsold.Do(MakeOffer{BidderID: "ann"})
	require.EqualValues(t, 5000, unsold.Offer.Amount)
}

func TestARuleThatAFormatCannotHonourIsRefused(t *testing.T) {
	for field, o := range map[string]Overrides{
		"rules.proxy":                {Proxy: new(true)},
		"rules.soft_close_window_ms": {SoftCloseWindow: new(Millis(1000))},
		"rules.max_jump_steps":       {MaxJumpSteps: new(int64(5))},
		"rules.pays":                 {Pays: new(Pays("third"))},
	} {
		requireInvalid(t, errorOf(Sealed.Rules(Rules{}, new(PresetStandard), o)), field)
	}
	requireInvalid(t, errorOf(PresetStandard.Rules(Overrides{Pays: new(PaysOwn)})), "rules.pays")

	s := given(t, PresetStandard, sealedBids(PaysSecond))
	requireInvalid(t, errorOf(s.Try(Amend{Patch: Patch{BuyNowPrice: new(Money(5000))}})), "buy_now_price")
	s.Bid("ann", 1000, 0)
	requireRefused(t, s, Amend{Patch: Patch{Rules: &Overrides{Pays: new(PaysOwn)}}}, CodeUnfairToBidders)
}

func TestAnotherPresetDoesNotChangeWhatTheWinnerPays(t *testing.T) {
	s := given(t, PresetStandard, sealedBids(PaysSecond))
	s.Do(Amend{Patch: Patch{Preset: new(PresetFlash)}})
	require.Equal(t, PaysSecond, s.Terms.Rules.Pays)
	require.Zero(t, s.Terms.Rules.SoftCloseWindow)
}
