package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

// sold returns an auction that ann has just won at 3100, over ben's 3000 and cyd's 2000.
func sold(t *testing.T, preset Preset, changes ...func(*Terms)) *story {
	s := given(t, preset, changes...)
	s.Bid("cyd", 2000, 0)
	s.Bid("ben", 3000, 0)
	s.Bid("ann", 3100, 0)
	s.RunTo(deadline)
	return s
}

func lapse(s *story) []Event { return s.RunTo(s.Offer.ExpiresAt) }

func TestClosing(t *testing.T) {
	t.Run("with no bids", func(t *testing.T) {
		s := given(t, PresetStandard)
		require.Empty(t, s.RunTo(deadline-1))
		require.Equal(t, []Event{&AuctionClosed{Result: ResultNoBids, EndsAt: deadline}}, s.RunTo(deadline))
		require.Equal(t, StatusUnsold, s.Status)
		require.Empty(t, s.Do(Advance{To: deadline.Add(time.Hour)}), "it closes once")
	})
	t.Run("under the reserve names no winner and no price", func(t *testing.T) {
		s := sold(t, PresetStandard, withReserve(3101))
		require.Equal(t, &Outcome{Result: ResultUnderReserve, ClosedAt: deadline}, s.Outcome)
		require.Equal(t, StatusUnsold, s.Status)
	})
	t.Run("with no payment window waits for nothing", func(t *testing.T) {
		s := sold(t, PresetFixed)
		require.Equal(t, StatusClosed, s.Status)
		require.Zero(t, s.Due())
		requireRefused(t, s, MakeOffer{}, CodeCannotOffer)
		requireRefused(t, s, MarkUnsold{}, CodeCannotOffer)
	})
	t.Run("late, opens the whole payment window", func(t *testing.T) {
		s := given(t, PresetStandard)
		s.Bid("ann", 0, 5000)
		requireTypes(t, s.RunTo(deadline.Add(time.Hour)), "AuctionClosed", "OfferMade")
		require.Equal(t, &Offer{Kind: OfferWinner, BidderID: "ann", Amount: 1000, ExpiresAt: s.Now.Add(paymentWindow)},
			s.Offer)
	})
}

func TestOnlyTheHolderPaysAndOnlyOnce(t *testing.T) {
	s := sold(t, PresetStandard)
	s.Now = s.Offer.ExpiresAt - 1
	requireRefused(t, s, Pay{BidderID: "ben"}, CodeNotPayable)
	requireRefused(t, s, Decline{BidderID: "ann"}, CodeNoOpenOffer)
	s.Do(Pay{BidderID: "ann"})
	require.Equal(t, StatusSettled, s.Status)
	require.Equal(t, Purchase{Kind: OfferWinner, BuyerID: "ann", Price: 3100}, s.Settlement.Purchase)
	require.Equal(t, s.Now, s.Settlement.PaidAt)
	requireRefused(t, s, Pay{BidderID: "ann"}, CodeNotPayable)
}

func TestAnAutomaticSecondChance(t *testing.T) {
	offered := func(t *testing.T) *story {
		s := sold(t, PresetFlash)
		requireTypes(t, lapse(s), "OfferExpired", "StrikeGiven", "OfferMade")
		require.Equal(t,
			&Offer{Kind: OfferRunnerUp, BidderID: "ben", Amount: 3000, ExpiresAt: s.Now.Add(3 * time.Minute)}, s.Offer)
		requireRefused(t, s, Pay{BidderID: "ann"}, CodeOfferExpired)
		return s
	}
	t.Run("paid names the real buyer and leaves the outcome", func(t *testing.T) {
		s := offered(t)
		s.Do(Pay{BidderID: "ben"})
		require.Equal(t, Purchase{Kind: OfferRunnerUp, BuyerID: "ben", Price: 3000}, s.Settlement.Purchase)
		require.Equal(t, &Outcome{Result: ResultSold, WinnerID: "ann", Price: 3100, ClosedAt: deadline}, s.Outcome)
	})
	t.Run("declined leaves the lot unsold", func(t *testing.T) {
		s := offered(t)
		requireRefused(t, s, Decline{BidderID: "cyd"}, CodeNoOpenOffer)
		requireTypes(t, s.Do(Decline{BidderID: "ben"}), "OfferDeclined", "AuctionUnsold")
	})
	t.Run("lapsed gives no strike and no third chance", func(t *testing.T) {
		s := offered(t)
		requireTypes(t, lapse(s), "OfferExpired", "AuctionUnsold")
		require.Equal(t, "ann", s.StruckID)
		requireRefused(t, s, Pay{BidderID: "ben"}, CodeOfferExpired)
	})
}

func TestWhoTheRunnerUpIs(t *testing.T) {
	automatic := func(t *Terms) { t.Rules.SecondChance = SecondChanceAutomatic }
	t.Run("not a blocked bidder, which the event records", func(t *testing.T) {
		s := sold(t, PresetFlash)
		s.Blocked["ben"] = true
		made := lapse(s)[2].(*OfferMade)
		require.Equal(t, "cyd", made.BidderID)
		require.Equal(t, []string{"ben"}, made.Blocked)
	})
	t.Run("the earlier of a tie, at their ceiling, void bids aside", func(t *testing.T) {
		s := given(t, PresetStandard, automatic)
		s.Bid("zed", 0, 2000)
		s.Bid("ben", 0, 2000)
		s.Bid("cyd", 2500, 0)
		s.Bid("ann", 0, 9000)
		s.Do(Void{BidderID: "cyd", Cause: asked})
		s.RunTo(deadline)
		lapse(s)
		require.Equal(t, "zed", s.Offer.BidderID)
		require.EqualValues(t, 2000, s.Offer.Amount)
	})
	t.Run("one whose ceiling just reaches the reserve", func(t *testing.T) {
		requireTypes(t, lapse(sold(t, PresetFlash, withReserve(3000))), "OfferExpired", "StrikeGiven", "OfferMade")
	})
	for name, change := range map[string]func(*Terms){
		"nobody under the reserve": withReserve(3001),
		"nobody with it off":       func(t *Terms) { t.Rules.SecondChance = SecondChanceOff },
	} {
		t.Run(name, func(t *testing.T) {
			requireTypes(t, lapse(sold(t, PresetStandard, change)), "OfferExpired", "StrikeGiven", "AuctionUnsold")
		})
	}
}

func TestAManualSecondChance(t *testing.T) {
	waiting := func(t *testing.T) *story {
		s := sold(t, PresetStandard)
		requireTypes(t, lapse(s), "OfferExpired", "StrikeGiven")
		require.Equal(t, StatusClosed, s.Status)
		return s
	}
	t.Run("still takes the winner's payment, and the strike back", func(t *testing.T) {
		s := waiting(t)
		requireTypes(t, s.Do(Pay{BidderID: "ann"}), "OfferPaid", "StrikeRemoved")
		require.EqualValues(t, 3100, s.Settlement.Price)
		require.Empty(t, s.StruckID)
		requireRefused(t, s, Pay{BidderID: "ann"}, CodeNotPayable)
	})
	t.Run("goes to the runner-up, at their ceiling or less", func(t *testing.T) {
		s := waiting(t)
		requireRefused(t, s, MakeOffer{BidderID: "cyd"}, CodeCannotOffer)
		requireRefused(t, s, MakeOffer{Amount: 3001}, CodeCannotOffer)
		s.Do(MakeOffer{Amount: 2800})
		require.Equal(t,
			&Offer{Kind: OfferRunnerUp, BidderID: "ben", Amount: 2800, ExpiresAt: s.Now.Add(paymentWindow)}, s.Offer)
		requireRefused(t, s, Pay{BidderID: "ann"}, CodeOfferExpired)
		requireRefused(t, s, MakeOffer{}, CodeCannotOffer)
	})
	t.Run("can be given up", func(t *testing.T) {
		s := waiting(t)
		s.Do(MarkUnsold{})
		require.Equal(t, StatusUnsold, s.Status)
		requireRefused(t, s, Pay{BidderID: "ann"}, CodeOfferExpired)
	})
}

func TestAnOperatorsHandInOffers(t *testing.T) {
	t.Run("extends one", func(t *testing.T) {
		s := sold(t, PresetFlash)
		expiry := s.Offer.ExpiresAt
		requireInvalid(t, errorOf(s.Try(ExtendOffer{ExpiresAt: expiry})), "expires_at")
		s.Do(ExtendOffer{ExpiresAt: expiry + 1})
		require.Empty(t, s.RunTo(expiry))
	})
	t.Run("cancels one without a strike", func(t *testing.T) {
		s := sold(t, PresetFlash)
		requireTypes(t, s.Do(CancelOffer{}), "OfferCancelled", "OfferMade")
		requireTypes(t, s.Do(CancelOffer{}), "OfferCancelled", "AuctionUnsold")
		requireRefused(t, s, CancelOffer{}, CodeNoOpenOffer)
		requireRefused(t, s, RemoveStrike{}, CodeNoStrike)
	})
	t.Run("removes a strike", func(t *testing.T) {
		s := sold(t, PresetFlash)
		lapse(s)
		require.Equal(t, "ann", s.Do(RemoveStrike{})[0].(*StrikeRemoved).BidderID)
		require.Empty(t, s.StruckID)
	})
	t.Run("offers an unsold lot to one of its bidders, and shows no maximum", func(t *testing.T) {
		s := given(t, PresetStandard, withReserve(9000))
		s.Bid("ann", 0, 5000)
		s.RunTo(deadline)
		requireRefused(t, s, MakeOffer{BidderID: "stranger"}, CodeCannotOffer)
		s.Do(MakeOffer{BidderID: "ann"})
		require.EqualValues(t, 1000, s.Offer.Amount)
		requireTypes(t, lapse(s), "OfferExpired")
		s.Do(MakeOffer{BidderID: "ann", Amount: 7000})
		s.Do(Pay{BidderID: "ann"})
		require.Equal(t, Purchase{Kind: OfferAfterSale, BuyerID: "ann", Price: 7000}, s.Settlement.Purchase)
		require.Equal(t, ResultUnderReserve, s.Outcome.Result)
	})
}
