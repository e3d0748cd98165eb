package projections

import (
	"context"
	"math"
	"slices"
	"sort"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

const (
	wholeCurveEvents = 10_000 // a longer stream is sampled
	curveSamples     = 400
)

// A PricePoint is a public price, and the event by which it stood.
type PricePoint struct {
	Sequence int64          `json:"sequence"`
	Time     domain.Instant `json:"time"`
	Price    domain.Money   `json:"price" doc:"0 when a void left no bid."`
}

// PriceCurve returns each move of an auction's price, but for those that a void took back.
// For a long stream it returns the prices at evenly spaced events, with the first and the last.
func (r *Reader) PriceCurve(ctx context.Context, a *domain.Auction) (points []PricePoint, sampled bool, _ error) {
	queries := []BidQuery{{Limit: wholeCurveEvents}}
	if sampled = a.Sequence > wholeCurveEvents; sampled {
		// A refusal records the price too, so a sample need not search for an accepted bid.
		queries = []BidQuery{{Limit: 1}}
		for i := range int64(curveSamples) {
			sample := 1 + a.Sequence*(i+1)/curveSamples
			queries = append(queries, BidQuery{After: sample, Limit: 1, Newest: true, Refusals: true})
		}
	}
	prices, err := PastPricesOf(ctx, r.log, a)
	if err != nil {
		return nil, false, err
	}
	last := PricePoint{}
	for _, q := range queries {
		bids, err := r.bids(ctx, a, q, prices)
		if err != nil {
			return nil, false, err
		}
		for _, bid := range bids {
			if !bid.TakenBack && bid.Price != last.Price && bid.Sequence > last.Sequence {
				last = PricePoint{bid.Sequence, bid.Time, bid.Price}
				points = append(points, last)
			}
		}
	}
	return points, sampled, nil
}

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
