package auditor

import (
	"slices"

	"outcry/domain"
)

// checkVoid takes a void's first event.
func (a *Auditor) checkVoid(e *domain.BidVoided) {
	a.requireOpen(e.Cause)
	bidder := a.bidders[e.BidderID]
	before := a.lastOf(bidder)
	removed := a.remove(func(bid standingBid) bool {
		_, named := slices.BinarySearch(e.BidSequences, int64(bid.sequence))
		return named && bid.bidder == bidder
	})
	a.require(len(removed) == len(e.BidSequences), "a void names a bid that does not stand")
	a.require(!e.OverLimit, "a bid was voided for a spending limit that covers it")
	a.format.recount(e, before)
}

// takeOwedVoid reports whether the event is one that a spending limit or, after the close, a correction calls for,
// and so is checked already.
func (a *Auditor) takeOwedVoid(event domain.Event) bool {
	if len(a.owedVoids) == 0 {
		return false
	}
	e, voids := event.(*domain.BidVoided)
	a.require(voids && e.OverLimit != a.ended && slices.Equal(e.BidSequences, a.owedVoids[0]),
		"a void left a bid standing that is over its bidder's spending limit, or that a correction names")
	a.require(!voids || e.Lead.Price == a.price && (a.price == 0 || a.bidders[e.Lead.BidderID] == a.top.bidder),
		"the events of one void disagree on the lead")
	a.owedVoids = a.owedVoids[1:]
	return true
}

// remove takes the chosen bids out of the book, and returns their sequences.
func (b *book) remove(chosen func(standingBid) bool) (sequences []int64) {
	b.standing = slices.DeleteFunc(b.standing, func(bid standingBid) bool {
		if !chosen(bid) {
			return false
		}
		sequences = append(sequences, int64(bid.sequence))
		return true
	})
	return sequences
}

func (b *book) lastOf(bidder int32) standingBid {
	for _, bid := range slices.Backward(b.standing) {
		if bid.bidder == bidder {
			return bid
		}
	}
	return standingBid{}
}
