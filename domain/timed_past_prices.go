package domain

import "sort"

// PastPrices says which of an auction's past prices may still be shown. A void that lowers the price makes secrets of
// the higher ones again: such a price can be the reserve, or a step over a maximum that leads once more. The zero
// value shows them all.
type PastPrices []priceCap

// A priceCap sums up one void and all the later ones.
type priceCap struct {
	sequence int64 // of that void
	firstBid int64 // the earliest that they voided
	price    Money // the lowest that they left
}

// Add takes the auction's next void, going from its last to its first.
func (p *PastPrices) Add(sequence int64, void *BidVoided) {
	sum := priceCap{sequence, void.BidSequences[0], void.Lead.Price}
	if len(*p) > 0 {
		later := (*p)[len(*p)-1]
		sum.firstBid, sum.price = min(sum.firstBid, later.firstBid), min(sum.price, later.price)
	}
	*p = append(*p, sum)
}

// TakenBack reports whether a later void took back the price that stood after the event with this sequence. It takes
// back those from the void bid on that are not under the price that it left. An equal one goes too, or its showing
// would tell that the void bid had reached neither a maximum nor the reserve.
func (p PastPrices) TakenBack(sequence int64, price Money) bool {
	next := sort.Search(len(p), func(i int) bool { return p[i].sequence <= sequence }) - 1
	return next >= 0 && sequence >= p[next].firstBid && price >= p[next].price && price != 0
}
