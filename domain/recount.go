package domain

import (
	"cmp"
	"slices"
)

// A Recount is what a void needs of an auction's history: its accepted bids, in 24 bytes each, and
// the terms that they met. Add the events in order, from the first. It can be fed in several
// sittings, so the bulk of a long stream is read outside the owner's loop. The zero value is ready.
type Recount struct {
	Sequence int64 // of the last event added

	bids    []countedBid
	bidders []string // by alias, from 1
	terms   []termsFrom
	buyNow  int64 // the sequence of the bid that took the buy-now price
}

type countedBid struct {
	sequence, alias int32
	amount, ceiling Money
}

type termsFrom struct {
	sequence int64
	*Terms
}

// NeedsRecount reports whether deciding a command on this auction takes a Recount among its facts.
func (a *Auction) NeedsRecount(c Command) bool {
	switch c := c.(type) {
	case Void:
		return a.Status.Open()
	case Correct:
		return a.Outcome != nil && c.voids()
	}
	return false
}

// Add takes the next event.
func (r *Recount) Add(event Event) {
	r.Sequence++
	switch e := event.(type) {
	case *AuctionCreated:
		r.terms = append(r.terms, termsFrom{r.Sequence, &e.Terms})
	case *AuctionAmended:
		r.terms = append(r.terms, termsFrom{r.Sequence, &e.Terms})
	case *ReserveLowered:
		r.terms = append(r.terms, termsFrom{r.Sequence, r.terms[len(r.terms)-1].withReserve(e.ReservePrice)})
	case *BidPlaced:
		r.bids = append(r.bids, countedBid{int32(r.Sequence), int32(e.Alias), e.Amount, e.Ceiling()})
		if e.BuyNow {
			r.buyNow = r.Sequence
		}
		if e.Alias > len(r.bidders) {
			r.bidders = append(r.bidders, e.BidderID)
		}
	}
}

// standing returns a copy with only what the auction's earlier voids have left of the bids.
func (r *Recount) standing(a *Auction) *Recount {
	left := *r
	left.bids = make([]countedBid, 0, len(r.bids))
	for _, bid := range r.bids {
		if bid.ceiling = a.standingCeiling(r.bidderOf(bid), int64(bid.sequence), bid.ceiling); bid.ceiling > 0 {
			left.bids = append(left.bids, bid)
		}
	}
	return &left
}

func (r *Recount) bidderOf(bid countedBid) string { return r.bidders[bid.alias-1] }

func (r *Recount) find(sequence int64) (countedBid, bool) {
	i, found := slices.BinarySearchFunc(r.bids, sequence, func(bid countedBid, sequence int64) int {
		return cmp.Compare(int64(bid.sequence), sequence)
	})
	if !found {
		return countedBid{}, false
	}
	return r.bids[i], true
}

// boughtNow reports whether a standing bid took the buy-now price, so that no other counts.
func (r *Recount) boughtNow() bool {
	_, stands := r.find(r.buyNow)
	return stands
}

// remove takes out the chosen bids, which are one bidder's. It returns nil if there are none.
func (r *Recount) remove(chosen func(countedBid) bool) *BidVoided {
	var voided BidVoided
	r.bids = slices.DeleteFunc(r.bids, func(bid countedBid) bool {
		if !chosen(bid) {
			return false
		}
		voided.BidSequences = append(voided.BidSequences, int64(bid.sequence))
		voided.BidderID, voided.Remaining.Alias = r.bidderOf(bid), int(bid.alias)
		return true
	})
	if voided.BidSequences == nil {
		return nil
	}
	voided.Remaining = r.entry(voided.Remaining.Alias)
	return &voided
}

// entry returns a bidder's entry in the ledger that the bids give.
func (r *Recount) entry(alias int) Bidder {
	entry, format := Bidder{Alias: alias}, r.terms[0].format()
	for _, bid := range r.bids {
		if int(bid.alias) == alias {
			entry = format.entryAfter(entry, Bidder{Alias: alias, Ceiling: bid.ceiling, Sequence: int64(bid.sequence)})
		}
	}
	return entry
}

// lead runs the bids through the price rule, in order and without the admission checks. Each meets
// the reserve that was in force for it, so a void cannot lift the price to a reserve that was lowered later.
func (r *Recount) lead() (lead Lead) {
	terms, format := r.terms, r.terms[0].format()
	for _, bid := range r.bids {
		for len(terms) > 1 && terms[1].sequence < int64(bid.sequence) {
			terms = terms[1:]
		}
		sent := Bid{BidderID: r.bidderOf(bid), Amount: bid.amount, MaxAmount: bid.ceiling}
		lead = format.leadAfter(terms[0].Terms, lead, sent, int(bid.alias))
	}
	return lead
}
