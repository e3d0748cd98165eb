package auditor

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
)

func (a *Auditor) checkCorrection(e *domain.ResultCorrected) {
	party, price := a.party()
	a.require(a.status != "", "a result was corrected before there was one")
	a.require(e.FromBuyerID == party && e.FromPrice == price, "a correction starts from another result than the lot's")
	if a.broken != nil {
		return
	}
	if e.Asked.VoidBidderID != "" || len(e.Asked.VoidSequences) > 0 {
		a.checkRecount(e)
	} else {
		a.require(e.BuyerID == cmp.Or(e.Asked.BuyerID, party) && e.Price == cmp.Or(e.Asked.Price, price),
			"a correction is not the one that was asked for")
		a.require(e.Price > 0 && e.Price <= a.highestPrice(), "a corrected price is out of bounds")
	}
	a.checkNewBuyer(e)
	if a.relistedAs != uuid.Nil { // a winner whose bids may be void does not come back if the relisting fails
		a.bound = domain.Purchase{}
	}
	if e.BuyerID == party && e.Price == price {
		return
	}
	a.owedPardon = a.struck != "" && a.struck == party
	switch {
	case e.BuyerID == "":
		a.release(domain.StatusUnsold)
	case e.Offered:
		a.release(domain.StatusClosed)
		a.owedOffer = domain.Purchase{Kind: domain.OfferCorrection, BuyerID: e.BuyerID, Price: e.Price}
	case a.status == domain.StatusSettled && e.Price < price:
		a.bound.Price = e.Price
	default:
		a.bindWinner(e.Price)
	}
}

// checkNewBuyer holds a correction to its promise: nobody is bound to more than they bid, or to a lot that they lost.
func (a *Auditor) checkNewBuyer(e *domain.ResultCorrected) {
	if e.BuyerID == "" {
		a.require(e.Price == 0 && !e.Offered, "a correction has a price or an offer, and no buyer")
		return
	}
	a.require(a.relistedAs == uuid.Nil, "a lot that was relisted was given a buyer")
	a.require(e.BuyerID != a.terms.SellerID && e.BuyerID != a.terms.Lot.ConsignorID, "the seller was made the buyer")
	wasBound, most := e.BuyerID == a.bound.BuyerID, a.bound.Price
	if a.bound.Kind == domain.OfferWinner {
		most = min(max(most, a.price), a.top.ceiling)
	}
	if e.Offered {
		a.require(!wasBound || e.Price > a.bound.Price, "a correction let off a buyer whose price did not rise")
		return
	}
	a.require(wasBound, "a correction binds someone to a lot that was not theirs")
	a.require(e.Price <= most, "a correction binds the buyer to more than they bid")
}

// checkRecount takes out the bids that a correction names, and works out who buys without them.
func (a *Auditor) checkRecount(e *domain.ResultCorrected) {
	wasTop, wasPrice := a.top.bidder, a.price
	a.voidAsked(&e.Asked)
	a.format.recountClosed()
	buyer, leads := a.bidders[e.BuyerID], a.sells() && a.bidders[e.FromBuyerID] == a.top.bidder
	switch {
	case leads:
		price := e.FromPrice
		if a.top.bidder != wasTop || a.price != wasPrice {
			price = min(price, a.price) // a void never raises what someone pays
		} else if a.bound.Kind == domain.OfferWinner {
			price = min(price, a.top.ceiling)
		}
		a.require(e.BuyerID == e.FromBuyerID, "a recount took the lot from the highest remaining bidder")
		a.requirePrice(e.Price, price)
	case e.BuyerID == "":
		passedOver := len(e.Blocked) == 1 && a.bidders[e.Blocked[0]] == a.top.bidder
		onOffer := a.status != domain.StatusCancelled && a.relistedAs == uuid.Nil
		a.require(!a.sells() || a.top.bidder == wasTop || passedOver || !onOffer,
			"a recount passed over the highest remaining bidder")
	case e.BuyerID == e.FromBuyerID: // it had been passed on to them
		a.require(a.bound.Kind != domain.OfferWinner, "a recount left the lot with a winner who no longer wins")
		a.requirePrice(e.Price, e.FromPrice)
	default:
		a.require(a.sells() && buyer == a.top.bidder && a.status != domain.StatusCancelled,
			"a recount gave the lot to another than the highest remaining bidder")
		a.requirePrice(e.Price, a.price)
	}
}

// voidAsked removes the bids, and expects an event for each of their bidders.
func (a *Auditor) voidAsked(asked *domain.Amends) {
	named, byBidder := map[int64]bool{}, map[int32][]int64{}
	for _, sequence := range asked.VoidSequences {
		named[sequence] = true
	}
	bidder := a.bidders[asked.VoidBidderID]
	removed := a.remove(func(bid standingBid) bool {
		chosen := bid.bidder == bidder || named[int64(bid.sequence)]
		if chosen {
			byBidder[bid.bidder] = append(byBidder[bid.bidder], int64(bid.sequence))
		}
		return chosen
	})
	a.require(len(removed) >= max(1, len(named)), "a correction names a bid that does not stand")
	for _, bidder := range slices.Sorted(maps.Keys(byBidder)) {
		a.owedVoids = append(a.owedVoids, byBidder[bidder])
	}
}

func (a *Auditor) checkCancellation(e *domain.SaleCancelled) {
	party, price := a.party()
	a.require(a.status != domain.StatusCancelled && (party != "" || a.winner != ""),
		"a sale was cancelled twice, or where there was none")
	a.require(e.BuyerID == party && e.Price == price, "a cancellation names another sale than the lot's")
	a.release(domain.StatusCancelled)
	a.owedPardon = a.struck != ""
}

func (a *Auditor) checkReversal(e *domain.PaymentReversed) {
	a.require(a.status == domain.StatusSettled && e.Purchase == a.bound, "a payment was reversed that was not made")
	if e.Kind == domain.OfferWinner {
		a.bindWinner(e.Price)
		return
	}
	if a.release(domain.StatusClosed); e.Kind == domain.OfferAfterSale {
		a.status = domain.StatusUnsold
	}
	if !slices.Contains(e.Blocked, e.BuyerID) {
		a.owedOffer = e.Purchase
	}
}

func (a *Auditor) checkRelisting(e *domain.AuctionRelisted) {
	party, _ := a.party()
	a.require(a.ended && (party == "" || a.overdue()), "a lot was relisted while it was open or had a buyer")
	a.require(e.Replaces == a.relistedAs && e.As != a.relistedAs, "a lot was relisted twice")
	if a.relistedAs, a.mayPassOn = e.As, false; a.status == domain.StatusClosed {
		a.status = domain.StatusUnsold
	}
}
