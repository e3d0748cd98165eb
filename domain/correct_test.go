package domain_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
)

var allPresets = []Preset{PresetStandard, PresetFlash, PresetFixed, PresetProxy}

func correction(amends Amends) Correct { return Correct{Amends: amends, Cause: asked} }

// shilled returns an auction that ann has won at 5200, where without the shill she would pay 2100.
func shilled(t *testing.T, preset Preset, changes ...func(*Terms)) *story {
	s := given(t, preset, append(changes, withRates)...)
	s.Bid("ben", 0, 2000)
	s.Bid("ann", 0, 9000)
	s.Bid("shill", 0, 5000)
	s.RunTo(deadline)
	return s
}

func requireBuyer(t *testing.T, s *story, bidderID string, price Money) {
	t.Helper()
	buyer, at := s.Buyer()
	require.Equal(t, bidderID, buyer)
	require.Equal(t, price, at)
}

func TestALateWinnersPayment(t *testing.T) {
	alone := func(t *testing.T, second SecondChance) *story {
		s := given(t, PresetStandard, func(t *Terms) { t.Rules.SecondChance = second })
		s.Bid("ann", 1000, 0)
		s.RunTo(deadline)
		lapse(s)
		require.Equal(t, StatusUnsold, s.Status)
		return s
	}
	for _, second := range []SecondChance{SecondChanceOff, SecondChanceManual} {
		s := alone(t, second)
		require.True(t, s.Overdue())
		requireTypes(t, s.Do(Pay{BidderID: "ann"}), "OfferPaid", "StrikeRemoved")
		require.Equal(t, StatusSettled, s.Status)

		for _, end := range []Command{MarkUnsold{Cause: asked}, Relist{As: uuid.Max}} {
			s = alone(t, second)
			s.Do(end)
			requireRefused(t, s, Pay{BidderID: "ann"}, CodeOfferExpired)
		}
	}
	requireRefused(t, alone(t, SecondChanceAutomatic), Pay{BidderID: "ann"}, CodeOfferExpired)
}

func TestEveryPresetTakesAPaymentAndItsCorrections(t *testing.T) {
	for _, preset := range allPresets {
		s := sold(t, preset, withRates)
		outcome := *s.Outcome
		requireRefused(t, s, ReversePayment{Cause: asked}, CodeNotPaid)
		requireRefused(t, s, Pay{BidderID: "ann", Total: new(Money(3100))}, CodeTotalMismatch)
		s.Do(Pay{BidderID: "ann", Total: new(Money(4030))})

		s.Do(correction(Amends{Price: 3000}))
		require.Equal(t, StatusSettled, s.Status)
		require.EqualValues(t, 130, s.OwedBack("ann"))

		s.Do(ReversePayment{Cause: asked})
		require.True(t, s.DueFrom("ann"))
		require.Zero(t, s.OwedBack("ann"), "money that never came")
		require.Equal(t, s.Terms.Rules.PaymentWindow > 0, s.Offer != nil)

		s.Do(Pay{BidderID: "ann", Total: new(Money(3900))})
		requireTypes(t, s.Do(CancelSale{Cause: asked}), "SaleCancelled")
		require.Equal(t, StatusCancelled, s.Status)
		require.EqualValues(t, 3900, s.OwedBack("ann"))
		require.Zero(t, s.Due(), "there is no second chance")
		requireRefused(t, s, Pay{BidderID: "ann"}, CodeNotPayable)
		requireRefused(t, s, MakeOffer{BidderID: "ben"}, CodeCannotOffer)
		requireRefused(t, s, CancelSale{Cause: asked}, CodeNotCorrectable)
		require.Equal(t, outcome, *s.Outcome)
	}
}

func TestCountingAgainAfterTheClose(t *testing.T) {
	t.Run("lowers the winner's price, and keeps their window", func(t *testing.T) {
		s := shilled(t, PresetStandard)
		expiry := s.Offer.ExpiresAt
		requireTypes(t, s.Do(correction(Amends{VoidBidderID: "shill"})), "ResultCorrected", "BidVoided")
		require.Equal(t, &Offer{Kind: OfferWinner, BidderID: "ann", Amount: 2100, ExpiresAt: expiry}, s.Offer)
		require.EqualValues(t, 5200, s.Outcome.Price)
		requireRefused(t, s, correction(Amends{VoidBidderID: "shill"}), CodeNotVoidable)
	})
	t.Run("forgives a winner who would not pay the higher price", func(t *testing.T) {
		s := shilled(t, PresetStandard)
		lapse(s)
		requireTypes(t, s.Do(correction(Amends{VoidBidderID: "shill"})),
			"ResultCorrected", "BidVoided", "StrikeRemoved", "OfferMade")
		requireBuyer(t, s, "ann", 2100)
	})
	t.Run("only offers the lot to one who was told that they had lost", func(t *testing.T) {
		s := shilled(t, PresetProxy)
		s.Do(Pay{BidderID: "ann"})
		s.Do(correction(Amends{VoidSequences: []int64{4, 3}}))
		requireBuyer(t, s, "", 0)
		expiry := s.Now.Add(paymentWindow)
		require.Equal(t, &Offer{Kind: OfferCorrection, BidderID: "ben", Amount: 1000, ExpiresAt: expiry}, s.Offer)
		require.EqualValues(t, 6760, s.OwedBack("ann"))
		requireTypes(t, lapse(s), "OfferExpired", "AuctionUnsold")
	})
	t.Run("sells nothing under the reserve, or to a blocked bidder", func(t *testing.T) {
		s := shilled(t, PresetStandard, withReserve(3000))
		s.Do(correction(Amends{VoidBidderID: "shill"}))
		requireBuyer(t, s, "ann", 3000)
		s.Do(correction(Amends{VoidBidderID: "ann"}))
		require.Equal(t, StatusUnsold, s.Status)

		s = shilled(t, PresetStandard)
		s.Blocked["shill"] = true
		s.Do(correction(Amends{VoidBidderID: "ann"}))
		require.Equal(t, StatusUnsold, s.Status)
		require.Nil(t, s.Offer)
	})
	t.Run("leaves the lot with a runner-up who paid", func(t *testing.T) {
		s := shilled(t, PresetStandard)
		lapse(s)
		s.Do(MakeOffer{})
		s.Do(Pay{BidderID: "shill"})
		s.Do(correction(Amends{VoidBidderID: "ben"}))
		requireBuyer(t, s, "shill", 5000)
		require.Equal(t, "ann", s.StruckID)
		s.Do(correction(Amends{VoidBidderID: "ann"}))
		requireBuyer(t, s, "shill", 1000)
		require.EqualValues(t, 5200, s.OwedBack("shill"))
	})
	t.Run("leaves a buy-now price", func(t *testing.T) {
		s := given(t, PresetStandard, withReserve(5000), func(t *Terms) {
			t.BuyNowPrice, t.BuyNowUntil = 8000, UntilReserveMet
		})
		s.Bid("ann", 0, 2000)
		s.Bid("shill", 0, 3000)
		s.Place(Bid{BidderID: "ann", Amount: 8000, BuyNow: true})
		s.Do(correction(Amends{VoidBidderID: "shill"}))
		requireBuyer(t, s, "ann", 8000)
	})
	t.Run("finds the second price of sealed bids again", func(t *testing.T) {
		s := domaintest.New(t, domaintest.Sealed(domaintest.Terms(PresetStandard), PaysSecond))
		s.Bid("ben", 2000, 0)
		s.Bid("ann", 9000, 0)
		s.Bid("shill", 8000, 0)
		s.RunTo(deadline)
		s.Do(correction(Amends{VoidBidderID: "shill"}))
		requireBuyer(t, s, "ann", 2000)
		require.Equal(t, s.Lead, s.PublicLead())
		s.Do(correction(Amends{Price: 2001}))
		require.Equal(t, OfferCorrection, s.Offer.Kind, "the rest of a bid at the second price binds nobody")
		s.Do(correction(Amends{VoidBidderID: "ann"}))
		require.Zero(t, s.PublicLead(), "ben's bid has bought nothing")
	})
}

func TestSettingTheResult(t *testing.T) {
	s := shilled(t, PresetStandard)
	s.Do(correction(Amends{Price: 520}))
	s.Do(correction(Amends{Price: 5200}))
	requireBuyer(t, s, "ann", 5200)
	requireRefused(t, s, correction(Amends{BuyerID: "ann"}), CodeNotCorrectable)
	requireRefused(t, s, correction(Amends{BuyerID: "seller"}), CodeSellerCannotBid)
	requireInvalid(t, errorOf(s.Try(Correct{Amends: Amends{Price: 1}})), "reason")
	requireInvalid(t, errorOf(s.Try(correction(Amends{Price: 1, VoidBidderID: "ben"}))), "price")

	s.Account.Limit = 6000
	s.Do(correction(Amends{Price: 520}))
	s.Do(correction(Amends{Price: 5200}))
	require.Equal(t, OfferCorrection, s.Offer.Kind, "she may have spent the difference")

	for _, unbound := range []Amends{{Price: 5201}, {BuyerID: "ben", Price: 1000}, {BuyerID: "never-bid"}} {
		s := shilled(t, PresetStandard)
		s.Do(correction(unbound))
		requireBuyer(t, s, "", 0)
		requireTypes(t, s.Do(Decline{BidderID: s.Offer.BidderID}), "OfferDeclined", "AuctionUnsold")
		require.Empty(t, s.StruckID)
	}
	requireRefused(t, given(t, PresetStandard), correction(Amends{Price: 1}), CodeNotCorrectable)
}

func TestAPreviewIsAPromise(t *testing.T) {
	previewOf := func(s *story, command Command) Promise {
		twin := domaintest.Blank(t)
		for _, ask := range s.Asked {
			_, _ = twin.Repeat(ask)
		}
		before := twin.Auction
		return Promise{Preview: PreviewOf(&before, twin.Do(command))}
	}
	s := shilled(t, PresetStandard)
	cancel := CancelSale{Promise: previewOf(s, CancelSale{Cause: asked}), Cause: asked}
	s.Do(Pay{BidderID: "ann"})
	requireRefused(t, s, cancel, CodePreviewStale)

	cancel.Promise = previewOf(s, CancelSale{Cause: Cause{Reason: "another"}})
	s.Now += 1000
	s.Bid("late", 9999, 0)
	s.Do(cancel)
	requireRefused(t, s, cancel, CodePreviewStale)
}
