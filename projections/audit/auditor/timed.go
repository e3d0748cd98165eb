package auditor

import (
	"slices"

	"outcry/domain"
)

// timed follows the price bid by bid.
type timed struct{ *Auditor }

func (a timed) count(e *domain.BidPlaced, bid standingBid) {
	a.require(a.fitsLimit(e), "a bid over a spending limit was accepted")
	before := a.top
	top, price := a.contest(before, a.price, bid)
	switch a.top = top; {
	case e.BuyNow:
		a.top, price, a.bought = bid, a.terms.BuyNowPrice, bid.sequence
	case before.bidder == 0:
		a.require(bid.ceiling >= a.terms.StartingPrice, "a bid under the starting price was accepted")
	case before.bidder != bid.bidder:
		a.require(bid.ceiling >= a.oneStepOver(a.price), "a bid under the next step was accepted")
	}
	a.require(e.Leading == (a.top.bidder == bid.bidder), "the highest bidder does not lead")
	a.require(e.Price <= a.top.ceiling, "the price is over the leader's ceiling")
	a.requirePrice(e.Price, price)
	if !e.BuyNow && (price != a.price || a.top.bidder != before.bidder) {
		a.oweExtension(a.timeOf(e.ReceivedAt))
	}
	a.price = price
}

// contest prices a bid as a contest of two ceilings: the higher pays one step over the
// lower, as far as it reaches, whichever of them came first.
func (a timed) contest(before standingBid, price domain.Money, bid standingBid) (top standingBid, _ domain.Money) {
	if top = before; bid.ceiling > before.ceiling {
		top = bid
	}
	switch {
	case !a.terms.Rules.Proxy:
		price = top.ceiling
	case before.bidder == 0:
		price = max(a.terms.StartingPrice, bid.amount)
	case before.bidder != bid.bidder:
		price = max(price, bid.amount, min(top.ceiling, a.oneStepOver(min(bid.ceiling, before.ceiling))))
	}
	if bid.reserve <= top.ceiling {
		price = max(price, bid.reserve)
	}
	return top, price
}

// replay returns what the standing bids give, as if there had been no others.
func (a timed) replay() (top standingBid, price domain.Money) {
	for _, bid := range a.standing {
		top, price = a.contest(top, price, bid)
	}
	return top, price
}

func (a timed) recountClosed() {
	if slices.ContainsFunc(a.standing, func(bid standingBid) bool { return bid.sequence == a.bought }) {
		return
	}
	reserve := a.terms.ReservePrice
	met := a.price >= reserve
	if a.top, a.price = a.replay(); met && a.top.ceiling >= reserve {
		a.price = max(a.price, reserve) // it may have been lowered after the top bid
	}
}

func (a timed) oneStepOver(price domain.Money) domain.Money {
	var step domain.Money
	for _, band := range a.terms.Rules.Increments {
		if band.From <= price {
			step = band.Step
		}
	}
	return price + step
}

func (a timed) recount(e *domain.BidVoided, _ standingBid) {
	before := a.top
	a.applyLimits(e, before.bidder)
	a.require(a.bidders[e.Lead.BidderID] == a.top.bidder && e.Lead.Ceiling == a.top.ceiling,
		"the highest remaining bidder does not lead")
	_, price := a.replay()
	a.requirePrice(e.Lead.Price, price)
	if e.Lead.Price != a.price || a.top.bidder != before.bidder {
		at := a.timeOf(e.ReceivedAt)
		if a.paused {
			at = a.pausedAt
		}
		a.oweExtension(at)
	}
	a.price = e.Lead.Price
}

// applyLimits finds the top bid that stays within its bidder's limit, unless that bidder led already.
func (a timed) applyLimits(e *domain.BidVoided, led int32) {
	rooms := map[int32]domain.Money{}
	for bidderID, account := range e.Accounts {
		rooms[a.bidders[bidderID]] = a.room(account)
	}
	for {
		a.top = a.bestExcept(func(int32) bool { return false })
		room, limited := rooms[a.top.bidder]
		if !limited || a.top.bidder == 0 || a.top.bidder == led || a.top.ceiling <= room {
			return
		}
		over := a.remove(func(bid standingBid) bool {
			return bid.bidder == a.top.bidder && (bid.amount > room || a.terms.StartingPrice > room)
		})
		if len(over) > 0 {
			a.owedVoids = append(a.owedVoids, over)
		}
		for i, bid := range a.standing {
			if bid.bidder == a.top.bidder && bid.ceiling > room {
				a.standing[i].ceiling = room
			}
		}
	}
}

func (a timed) binding() []standingBid { return a.standing }

func (a timed) conclude(e *domain.AuctionClosed) {
	a.require(e.Lead == domain.Lead{}, "the close shows a lead other than the one that stood")
}
