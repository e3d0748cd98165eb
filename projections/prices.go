package projections

import (
	"context"
	"slices"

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

// PastPricesOf reads the log only for an auction that has a void.
func PastPricesOf(ctx context.Context, log *eventlog.Log, a *domain.Auction) (prices domain.PastPrices, _ error) {
	if len(a.Voided) == 0 {
		return nil, nil
	}
	voids, err := log.Voids(ctx, a.ID)
	for _, r := range slices.Backward(voids) {
		if void, ok := r.Event.(*domain.BidVoided); ok && len(void.BidSequences) > 0 {
			prices.Add(r.Sequence, void)
		}
	}
	return prices, err
}
