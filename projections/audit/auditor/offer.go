package auditor

import (
	"github.com/google/uuid"

	"outcry/domain"
)

func purchaseOf(offer domain.Offer) domain.Purchase {
	return domain.Purchase{Kind: offer.Kind, BuyerID: offer.BidderID, Price: offer.Amount}
}

func (a *Auditor) checkOffer(e *domain.OfferMade) {
	a.require(a.status != "" && a.status != domain.StatusSettled && a.offer.BidderID == "",
		"an offer was made before the close, after a payment or beside another")
	a.require(a.status != domain.StatusCancelled && a.relistedAs == uuid.Nil,
		"a lot that was cancelled or relisted was offered")
	a.require(e.Amount <= a.mostForAUnit(), "an offer's hammer is over the highest amount")
	if a.broken != nil {
		return
	}
	switch owed := a.owedOffer; {
	case owed.BuyerID != "":
		a.require(e.Kind == owed.Kind && e.BidderID == owed.BuyerID, "the offer is not the one that the buyer is owed")
		a.requirePrice(e.Amount, owed.Price)
	case e.Kind == domain.OfferAfterSale:
		a.require(a.status == domain.StatusUnsold, "a lot that was not unsold was offered again")
	default:
		a.require(e.Kind == domain.OfferRunnerUp && a.mayPassOn, "an offer was made out of turn")
		a.checkRunnerUp(e)
	}
	if a.offer, a.owedOffer, a.mayPassOn = e.Offer, (domain.Purchase{}), false; e.Kind != domain.OfferWinner {
		a.bound = domain.Purchase{}
	}
}

func (a *Auditor) checkRunnerUp(e *domain.OfferMade) {
	passedOver := map[int32]bool{a.bidders[a.winner]: true}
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
	a.offer, a.mayPassOn = domain.Offer{}, offer.Kind == domain.OfferWinner
}
