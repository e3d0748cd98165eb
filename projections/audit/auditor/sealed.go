package auditor

import (
	"slices"

	"outcry/domain"
)

// sealed checks that nothing is shown before the close, and works the outcome out only then.
type sealed struct{ *Auditor }

func (a sealed) count(e *domain.BidPlaced, bid standingBid) {
	a.require(e.MaxAmount == 0 && !e.BuyNow, "a sealed bid is not a plain amount")
	a.require(e.Amount >= a.terms.StartingPrice, "a bid under the starting price was accepted")
	a.require(!e.Leading && e.Price == 0 && e.Reserve != domain.ReserveMet && e.MinNextBid == a.terms.StartingPrice,
		"the answer to a sealed bid tells of the bids")
	a.require(a.fitsLimit(e) || bid.ceiling < a.lastOf(bid.bidder).ceiling, "a bid over a spending limit was accepted")
}

func (a sealed) recount(e *domain.BidVoided, last standingBid) {
	a.require(e.Lead == domain.Lead{}, "a void tells who leads among sealed bids")
	account, limited := e.Accounts[e.BidderID]
	room := a.room(account)
	if limited && a.lastOf(last.bidder).ceiling > max(last.ceiling, room) {
		over := a.remove(func(bid standingBid) bool { return bid.bidder == last.bidder && bid.ceiling > room })
		a.owedVoids = append(a.owedVoids, over)
	}
}

// binding keeps each bidder's last bid.
func (a sealed) binding() (last []standingBid) {
	seen := map[int32]bool{}
	for _, bid := range slices.Backward(a.standing) {
		if !seen[bid.bidder] {
			seen[bid.bidder], last = true, append(last, bid)
		}
	}
	slices.Reverse(last)
	return last
}

func (a sealed) recountClosed() {
	a.top = a.bestExcept(func(int32) bool { return false })
	a.price = a.top.ceiling
	if a.top.ceiling < a.terms.ReservePrice {
		a.price = 0
	} else if a.top.bidder != 0 && a.terms.Rules.Pays == domain.PaysSecond {
		next := a.bestExcept(func(bidder int32) bool { return bidder == a.top.bidder })
		a.price = max(next.ceiling, a.terms.ReservePrice, a.terms.StartingPrice)
	}
}

func (a sealed) conclude(e *domain.AuctionClosed) {
	a.recountClosed()
	var shown domain.Lead
	if a.price != 0 {
		shown = domain.Lead{BidderID: e.WinnerID, Alias: int(a.top.bidder), Ceiling: a.top.ceiling, Price: a.price}
	}
	a.require(e.Lead == shown, "the close does not show the lead that the bids give")
}
