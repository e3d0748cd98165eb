package auditor

import (
	"hash/maphash"

	"outcry/domain"
)

// A format checks what is particular to one way of bidding.
type format interface {
	count(e *domain.BidPlaced, bid standingBid)    // before it joins those that stand
	recount(e *domain.BidVoided, last standingBid) // after they have left; last was their bidder's last bid
	binding() []standingBid                        // those that can win, the earliest first
	conclude(e *domain.AuctionClosed)              // leaves the top bid and the price as the outcome must have them
	recountClosed()                                // does the same after a correction's voids
}

// book is the bids that stand.
type book struct {
	format   format
	standing []standingBid
	bidders  map[string]int32 // numbered from 1
	top      standingBid      // the highest, and the earliest of equals
	price    domain.Money
	bought   int32 // the sequence of the bid that took the buy-now price
	keys     map[[2]uint64]struct{}

	owedVoids [][]int64 // the bids that the next events must void
}

type standingBid struct {
	sequence, bidder int32
	amount, ceiling  domain.Money
	reserve          domain.Money // in force when it was placed
}

var seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func (a *Auditor) checkBidding(event domain.Event) {
	switch e := event.(type) {
	case *domain.AuctionCreated:
		a.terms, a.bidders, a.keys = e.Terms, map[string]int32{}, map[[2]uint64]struct{}{}
		a.format = map[domain.Format]format{domain.Timed: timed{a}, domain.Sealed: sealed{a}}[e.Format]
	case *domain.AuctionAmended:
		a.require(e.Terms.Format == a.terms.Format, "the format changed")
		from, to := &a.terms, &e.Terms
		sameTitle := to.Title == from.Title || to.Title == domain.RemovedTitle // it was erased while it was being read
		same := to.StartingPrice == from.StartingPrice && to.ReservePrice == from.ReservePrice &&
			sameTitle && to.Currency == from.Currency && to.Rules.Pays == from.Rules.Pays &&
			to.Quantity == from.Quantity
		a.require(same || len(a.standing) == 0 && !a.ended, "the terms changed under standing bids, or after the end")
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
	a.require(e.BidderID != a.terms.SellerID && e.BidderID != a.terms.Lot.ConsignorID,
		"the seller's own bid was accepted")
	a.require(e.MaxAmount == 0 || a.terms.Rules.Proxy, "a maximum was accepted against the rules")
	a.require(ceiling <= a.highestPrice(), "a bid over the highest price was accepted")
	a.require(!e.Account.Unapproved, "an unapproved bidder's bid was accepted")
	if a.bidders[e.BidderID] == 0 {
		a.bidders[e.BidderID] = int32(len(a.bidders) + 1)
	}
	bid := standingBid{int32(a.sequence), a.bidders[e.BidderID], e.Amount, ceiling, a.terms.ReservePrice}
	a.require(e.Alias == int(bid.bidder), "the bidder has another's alias")
	a.format.count(e, bid)
	a.standing = append(a.standing, bid)
}

func (a *Auditor) fitsLimit(e *domain.BidPlaced) bool {
	return e.Account.Limit == 0 || max(e.Amount, e.MaxAmount) <= a.room(e.Account)
}

func (a *Auditor) bestExcept(leftOut func(bidder int32) bool) (best standingBid) {
	for _, bid := range a.format.binding() {
		if bid.ceiling > best.ceiling && !leftOut(bid.bidder) {
			best = bid
		}
	}
	return best
}
