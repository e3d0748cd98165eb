package notices

import (
	"outcry/domain"
	"outcry/projections/results"
)

// afterClose tells of offers, payments and corrections.
func (t *teller) afterClose(before *domain.Auction, event domain.Event) {
	a := &t.auction.Auction
	switch e := event.(type) {
	case *domain.OfferMade:
		t.tell(OfferMade, e.BidderID, Data{Price: e.Amount, Kind: e.Kind, ExpiresAt: e.ExpiresAt, Bill: billOf(a)})
	case *domain.OfferExtended:
		t.moveDeadlines()
		t.tellOffer(OfferExtended, *a.Offer)
	case *domain.OfferExpired:
		t.tellOffer(OfferExpired, e.Offer)
	case *domain.OfferCancelled:
		t.tellOffer(OfferCancelled, e.Offer)
	case *domain.OfferPaid:
		if e.Kind != domain.OfferWinner || a.Terms.Rules.PaymentWindow > 0 { // or else the close has said so
			t.tell(Sold, e.BidderID, Data{Price: e.Amount, Kind: e.Kind, Bill: billOf(a)})
		}
	case *domain.StrikeGiven:
		t.tell(Strike, e.BidderID, Data{})
	case *domain.StrikeRemoved:
		t.tell(StrikeRemoved, e.BidderID, Data{})
	case *domain.ResultCorrected:
		t.corrected(before, e)
	case *domain.SaleCancelled:
		if e.BuyerID != "" {
			t.tell(SaleCancelled, e.BuyerID, Data{Price: e.Price, Bill: refundOf(a, domain.Charges{})})
		}
	case *domain.PaymentReversed:
		bill := billAt(a, a.ChargesFor(e.BuyerID, e.Price))
		t.tell(PaymentReversed, e.BuyerID, Data{Price: e.Price, Kind: e.Kind, Bill: bill})
	case *domain.RatesInherited, *domain.TaxExempted:
		if party, price := a.Party(); party != "" && a.Charges() != before.Charges() {
			t.tell(ChargesLowered, party, Data{Price: price, Bill: billOf(a)})
		}
	}
	if goesUnsold(a) && !goesUnsold(before) {
		t.tell(Unsold, "", Data{Reason: whyUnsold(a, event)})
	}
}

// corrected tells the party that the lot had. A new one hears of it through the offer that follows.
func (t *teller) corrected(before *domain.Auction, e *domain.ResultCorrected) {
	switch a := &t.auction.Auction; {
	case !e.Changes(), e.FromBuyerID == "":
	case e.BuyerID != "" && !e.Offered:
		t.tell(PriceCorrected, e.BuyerID, Data{Price: e.Price, Bill: refundOf(a, a.Charges())})
	case before.Purchase != nil:
		t.tell(WinRevoked, e.FromBuyerID, Data{Price: e.FromPrice, Bill: refundOf(a, domain.Charges{})})
	default:
		t.tellOffer(OfferCancelled, *before.Offer)
	}
}

func goesUnsold(a *domain.Auction) bool {
	return a.Status == domain.StatusUnsold || a.Status == domain.StatusCancelled
}

func whyUnsold(a *domain.Auction, event domain.Event) Reason {
	if _, corrected := event.(*domain.ResultCorrected); corrected {
		return ReasonCorrected // its voids are still to come, so the state cannot say more
	}
	status, _, _ := results.Fate(a)
	return Reason(status)
}

func (t *teller) tellOffer(what Type, offer domain.Offer) {
	t.tell(what, offer.BidderID, Data{Price: offer.Amount, Kind: offer.Kind, ExpiresAt: offer.ExpiresAt})
}

// billOf is what the auction's buyer, or the holder of its offer, owes or has paid.
func billOf(a *domain.Auction) Bill { return billAt(a, a.Charges()) }

func billAt(a *domain.Auction, charges domain.Charges) Bill {
	return Bill{Charges: charges, SellerID: a.Terms.SellerID, SaleID: a.Terms.Lot.SaleID}
}

// refundOf adds what the correction or cancellation that has just been made leaves owing.
func refundOf(a *domain.Auction, charges domain.Charges) Bill {
	bill := billAt(a, charges)
	if refund := a.Correction.Refund; refund != nil {
		bill.OwedBack = refund.Amount
	}
	return bill
}
