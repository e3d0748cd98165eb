package auditor

import "outcry/domain"

// payment is what follows the close.
type payment struct {
	winner   string
	offer    domain.Offer // the open one, or zero
	offers   map[domain.OfferKind]int
	lapsed   bool // the winner's offer
	strikes  int
	unsold   bool
	paid     bool
	isClosed bool
}

func (a *Auditor) checkPayment(event domain.Event) {
	switch e := event.(type) {
	case *domain.AuctionClosed:
		a.checkOutcome(e)
	case *domain.OfferMade:
		a.checkOffer(e)
	case *domain.OfferExtended:
		a.require(a.offer.BidderID != "" && e.ExpiresAt > a.offer.ExpiresAt, "no open offer was given more time")
		a.offer.ExpiresAt = e.ExpiresAt
	case *domain.OfferExpired:
		a.require(e.ExpiresAt <= a.now, "an offer expired early")
		a.lapsed = a.lapsed || e.Kind == domain.OfferWinner
		a.endOffer(e.Offer)
	case *domain.OfferDeclined:
		a.require(e.Kind != domain.OfferWinner, "the winner was let off")
		a.endOffer(e.Offer)
	case *domain.OfferCancelled:
		a.endOffer(e.Offer)
	case *domain.OfferPaid:
		inTime := e.BidderID == a.offer.BidderID && e.Amount == a.offer.Amount && e.ReceivedAt < a.offer.ExpiresAt
		forgiven := a.lapsed && !a.unsold && a.offer.BidderID == "" && e.BidderID == a.winner && e.Amount == a.price
		a.require(!a.paid, "it was paid for twice")
		a.require(inTime || forgiven, "the payment matches no offer that was open")
		a.paid, a.offer = true, domain.Offer{}
	case *domain.StrikeGiven:
		a.strikes++
		a.require(a.lapsed && e.BidderID == a.winner && a.strikes == 1,
			"only a winner who lapsed gets a strike, and only one")
	case *domain.AuctionUnsold:
		a.require(a.isClosed && !a.paid && !a.unsold && a.offer.BidderID == "", "it was marked unsold out of turn")
		a.unsold = true
	}
}

func (a *Auditor) checkOutcome(e *domain.AuctionClosed) {
	a.format.conclude(e)
	sold := len(a.standing) > 0 && a.price >= a.terms.ReservePrice
	a.require(sold == (e.Result == domain.ResultSold), "the result does not follow from the bids and the reserve")
	if sold {
		a.require(a.bidders[e.WinnerID] == a.top.bidder, "the winner is not the leader")
		a.requirePrice(e.Price, a.price)
	} else {
		a.require(e.WinnerID == "" && e.Price == 0, "an unsold auction has a winner or a price")
	}
	a.isClosed, a.unsold, a.winner, a.offers = true, !sold, e.WinnerID, map[domain.OfferKind]int{}
}

func (a *Auditor) checkOffer(e *domain.OfferMade) {
	a.require(a.isClosed && !a.paid && a.offer.BidderID == "",
		"an offer was made before the close, after a payment or beside another")
	if a.broken != nil {
		return
	}
	a.offer = e.Offer
	a.offers[e.Kind]++
	if e.Kind == domain.OfferAfterSale {
		a.require(a.unsold, "a lot that was not unsold was offered again")
		return
	}
	a.require(!a.unsold && a.offers[e.Kind] == 1, "an offer was made out of turn")
	if e.Kind == domain.OfferWinner {
		a.require(e.BidderID == a.winner, "the first offer is not the winner's")
		a.requirePrice(e.Amount, a.price)
		return
	}
	passedOver := map[int32]bool{a.top.bidder: true}
	for _, bidderID := range e.Blocked {
		passedOver[a.bidders[bidderID]] = true
	}
	next := a.bestExcept(func(bidder int32) bool { return passedOver[bidder] })
	a.require(next.bidder != 0 && a.bidders[e.BidderID] == next.bidder, "the second chance did not go to the runner-up")
	a.require(max(e.Amount, a.terms.ReservePrice) <= next.ceiling,
		"the runner-up's ceiling is under the offer or the reserve")
}

func (a *Auditor) endOffer(offer domain.Offer) {
	a.require(offer.BidderID != "" && offer == a.offer, "an offer ended that was not open")
	a.offer = domain.Offer{}
}
