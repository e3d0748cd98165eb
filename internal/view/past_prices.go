package view

import (
	"context"
	"math"
	"slices"
	"sort"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// PastPrices says which of an auction's past prices may still be shown. A void that lowers the price makes secrets of
// the higher ones again: such a price can be the reserve, or a step over a maximum that leads once more. The zero
// value shows them all.
type PastPrices []priceCap

// A priceCap sums up one void and all the later ones.
type priceCap struct {
	sequence int64        // of that void
	firstBid int64        // the earliest that they voided
	price    domain.Money // the lowest that they left
}

// PastPricesOf reads the log only for an auction that has a void.
func PastPricesOf(ctx context.Context, log *eventlog.Log, a *domain.Auction) (PastPrices, error) {
	if len(a.Voided) == 0 {
		return nil, nil
	}
	voids, err := log.Voids(ctx, a.ID)
	if err != nil {
		return nil, err
	}
	caps, later := make(PastPrices, len(voids)), priceCap{firstBid: math.MaxInt64, price: domain.MaxMoney}
	for i, r := range slices.Backward(voids) {
		if void, ok := r.Event.(*domain.BidVoided); ok {
			later.price = min(later.price, void.Lead.Price)
			for _, bid := range void.BidSequences {
				later.firstBid = min(later.firstBid, bid)
			}
		}
		later.sequence = r.Sequence
		caps[i] = later
	}
	return caps, nil
}

// TakenBack reports whether a later void took back the price that stood after the event with this sequence. It takes
// back those from the void bid on that are not under the price that it left. An equal one goes too, or its showing
// would tell that the void bid had reached neither a maximum nor the reserve.
func (p PastPrices) TakenBack(sequence int64, price domain.Money) bool {
	next := sort.Search(len(p), func(i int) bool { return p[i].sequence > sequence })
	return next < len(p) && sequence >= p[next].firstBid && price >= p[next].price && price != 0
}
