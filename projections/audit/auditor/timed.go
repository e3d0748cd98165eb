package auditor

import "outcry/domain"

// timed follows the price bid by bid.
type timed struct{ *Auditor }

// count prices a bid as a contest of two ceilings: the higher pays one step over the
// lower, as far as it reaches, whichever of them came first.
func (a timed) count(e *domain.BidPlaced, bid standingBid) {
	a.require(fitsLimit(e), "a bid over a spending limit was accepted")
	before, price := a.top, max(a.price, a.terms.StartingPrice)
	if bid.ceiling > before.ceiling || e.BuyNow {
		a.top = bid
	}
	switch {
	case e.BuyNow:
		price, a.bought = a.terms.BuyNowPrice, true
	case before.bidder == 0:
		a.require(bid.ceiling >= price, "a bid under the starting price was accepted")
		price = max(price, e.Amount)
	case before.bidder != bid.bidder:
		a.require(bid.ceiling >= a.oneStepOver(a.price), "a bid under the next step was accepted")
		price = max(price, e.Amount, min(a.top.ceiling, a.oneStepOver(min(bid.ceiling, before.ceiling))))
	}
	if a.terms.ReservePrice <= a.top.ceiling {
		price = max(price, a.terms.ReservePrice)
	}
	a.require(e.Leading == (a.top.bidder == bid.bidder), "the highest bidder does not lead")
	a.require(e.Price <= a.top.ceiling, "the price is over the leader's ceiling")
	a.requirePrice(e.Price, price)
	if !e.BuyNow && (price != a.price || a.top.bidder != before.bidder) {
		a.oweExtension(a.timeOf(e.ReceivedAt))
	}
	a.price = price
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
	second := a.bestExcept(func(bidder int32) bool { return bidder == a.top.bidder })
	a.require(a.bidders[e.Lead.BidderID] == a.top.bidder && e.Lead.Ceiling == a.top.ceiling,
		"the highest remaining bidder does not lead")
	a.require(second.ceiling <= e.Lead.Price && e.Lead.Price <= a.top.ceiling,
		"the price is not between the two highest remaining bids")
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
		rooms[a.bidders[bidderID]] = account.Limit - account.Committed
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
			a.overLimit = append(a.overLimit, over)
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
