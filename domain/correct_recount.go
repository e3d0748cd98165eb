package domain

import (
	"maps"
	"slices"
)

// recounted is what a correction's voids come to.
type recounted struct {
	voids []Event // one for each bidder
	moved bool    // the best bidder or their price is another than before
}

// recountWithout voids the bids that a correction names, and fills in who buys without them.
func (s *State) recountWithout(e *ResultCorrected, f Facts) (count recounted, _ error) {
	if f.Recount == nil || f.Recount.Sequence != s.Sequence {
		return count, ErrStaleRecount
	}
	left := f.Recount.standing(&s.Auction)
	voids, err := left.removeNamed(&e.Asked, s.Ledger)
	if err != nil {
		return count, err
	}
	after := State{Auction: s.Auction, Ledger: maps.Clone(s.Ledger)}
	for _, void := range voids {
		after.Ledger[void.BidderID] = void.Remaining
	}
	was, best := s.Terms.format().award(s), s.Lead
	if !left.boughtNow() {
		after.Lead = left.lead()
		best = s.Terms.format().award(&after)
	}
	if best.Ceiling >= s.Terms.ReservePrice && was.Price >= s.Terms.ReservePrice {
		best.Price = max(best.Price, s.Terms.ReservePrice) // it may have been lowered after their bid
	}
	sells := best.BidderID != "" && s.Terms.reserveAt(best.Price) != ReserveUnmet
	if sells {
		after.Lead = best
	}
	for _, void := range voids {
		void.Lead, void.Cause = after.Lead, e.Cause
		count.voids = append(count.voids, void)
	}
	count.moved = best.BidderID != was.BidderID || best.Price != was.Price

	party := e.FromBuyerID
	voidedOut := s.Ledger[party].Ceiling > 0 && after.Ledger[party].Ceiling == 0
	isWinner := s.Purchase != nil && s.Purchase.Kind == OfferWinner
	switch {
	case sells && party == best.BidderID:
		if e.BuyerID, e.Price = party, e.FromPrice; count.moved {
			e.Price = min(e.Price, best.Price)
		} else if isWinner { // an operator may have raised a second price to the bid that is now void
			e.Price = min(e.Price, best.Ceiling)
		}
	case party != "" && !isWinner && !voidedOut:
		e.BuyerID, e.Price = party, e.FromPrice // it was passed on to them, at a price that they were free to decline
	case !sells, best.BidderID == was.BidderID, s.Relisted(), s.Status == StatusCancelled:
	case f.blocked(best.BidderID):
		e.Blocked = []string{best.BidderID}
	default:
		e.BuyerID, e.Price = best.BidderID, best.Price
	}
	return count, nil
}

// removeNamed takes out the bids that a correction names, and returns a void for each of their bidders.
func (r *Recount) removeNamed(asked *Amends, ledger Ledger) (voids []*BidVoided, _ error) {
	var aliases []int32
	if asked.VoidBidderID != "" {
		aliases = append(aliases, int32(ledger[asked.VoidBidderID].Alias))
	}
	named := map[int32]bool{}
	for _, sequence := range asked.VoidSequences {
		bid, found := r.find(sequence)
		if !found {
			return nil, refuseField(CodeNotVoidable, "void_sequences",
				"event %d is not an accepted bid, or it is void already", sequence)
		}
		named[bid.sequence], aliases = true, append(aliases, bid.alias)
	}
	slices.Sort(aliases)
	for _, alias := range slices.Compact(aliases) {
		void := r.remove(func(bid countedBid) bool {
			return bid.alias == alias && (asked.VoidBidderID != "" || named[bid.sequence])
		})
		if void == nil {
			return nil, refuseField(CodeNotVoidable, "void_bidder_id", "that bidder has no standing bid on this lot")
		}
		voids = append(voids, void)
	}
	return voids, nil
}
