package auditor

import (
	"hash/maphash"

	"outcry/domain"
)

// book is the bids that stand.
type book struct {
	standing []standingBid
	bidders  map[string]int32 // numbered from 1
	top      standingBid      // the highest, and the earliest of equals
	price    domain.Money
	bought   bool
	keys     map[[2]uint64]struct{}

	overLimit [][]int64 // the bids that the next events must void
}

type standingBid struct {
	sequence, bidder int32
	amount, ceiling  domain.Money
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (a *Auditor) checkBidding(event domain.Event) {
	switch e := event.(type) {
	case *domain.AuctionCreated:
		a.terms, a.bidders, a.keys = e.Terms, map[string]int32{}, map[[2]uint64]struct{}{}
	case *domain.AuctionAmended:
		a.require(len(a.standing) == 0 || e.Terms.StartingPrice == a.terms.StartingPrice && e.Terms.Title == a.terms.Title &&
			e.Terms.ReservePrice == a.terms.ReservePrice && e.Terms.Currency == a.terms.Currency, "the terms changed under standing bids")
		a.terms = e.Terms
	case *domain.ReserveLowered:
		a.require(e.ReservePrice < a.terms.ReservePrice, "the reserve did not go down")
		a.terms.ReservePrice = e.ReservePrice
	case *domain.BidRejected:
		a.useKey(&e.Bid)
		a.requirePrice(e.Price, a.price)
	case *domain.BidPlaced:
		a.useKey(&e.Bid)
		a.admit(e)
		a.count(e)
	case *domain.BidVoided:
		a.checkVoid(e)
	}
}

func (a *Auditor) useKey(bid *domain.Bid) {
	key, before := [2]string{bid.BidderID, bid.IdempotencyKey}, len(a.keys)
	a.keys[[2]uint64{maphash.Comparable(seeds[0], key), maphash.Comparable(seeds[1], key)}] = struct{}{}
	a.require(len(a.keys) > before, "an idempotency key was decided twice")
}

func (a *Auditor) admit(e *domain.BidPlaced) {
	ceiling := max(e.Amount, e.MaxAmount)
	a.require(a.takesBidsAt(a.timeOf(e.ReceivedAt)), "a bid was accepted while bidding was not open")
	a.require(e.BidderID != a.terms.SellerID && e.BidderID != a.terms.Lot.ConsignorID, "the seller's own bid was accepted")
	a.require(e.MaxAmount == 0 || a.terms.Rules.Proxy, "a maximum was accepted against the rules")
	a.require(ceiling <= a.terms.Rules.MaxPrice, "a bid over the highest price was accepted")
	a.require(!e.Account.Unapproved, "an unapproved bidder's bid was accepted")
	a.require(e.Account.Limit == 0 || ceiling <= e.Account.Limit-e.Account.Committed, "a bid over a spending limit was accepted")
}

// count prices a bid as a contest of two ceilings: the higher pays one step over the
// lower, as far as it reaches, whichever of them came first.
func (a *Auditor) count(e *domain.BidPlaced) {
	if a.bidders[e.BidderID] == 0 {
		a.bidders[e.BidderID] = int32(len(a.bidders) + 1)
	}
	bid := standingBid{int32(a.sequence), a.bidders[e.BidderID], e.Amount, max(e.Amount, e.MaxAmount)}
	a.require(e.Alias == int(bid.bidder), "the bidder has another's alias")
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
	a.standing, a.price = append(a.standing, bid), price
}

func (a *Auditor) oneStepOver(price domain.Money) domain.Money {
	var step domain.Money
	for _, band := range a.terms.Rules.Increments {
		if band.From <= price {
			step = band.Step
		}
	}
	return price + step
}

func (b *book) bestExcept(leftOut func(bidder int32) bool) (best standingBid) {
	for _, bid := range b.standing {
		if bid.ceiling > best.ceiling && !leftOut(bid.bidder) {
			best = bid
		}
	}
	return best
}
