package projections

import (
	"context"

	"outcry/domain"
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

// PriceCurve returns each move of an auction's price, as it was shown, from its stream. For
// a long stream it returns the prices at evenly spaced events, with the first and the last.
func (r *Reader) PriceCurve(ctx context.Context, a *domain.Auction) (points []PricePoint, sampled bool, _ error) {
	queries := []BidQuery{{Limit: wholeCurveEvents}}
	if sampled = a.Sequence > wholeCurveEvents; sampled {
		// A refusal records the price too, so a sample need not search for an accepted bid.
		queries = []BidQuery{{Limit: 1}}
		for i := range int64(curveSamples) {
			queries = append(queries, BidQuery{After: 1 + a.Sequence*(i+1)/curveSamples, Limit: 1, Newest: true, Refusals: true})
		}
	}
	last := PricePoint{}
	for _, q := range queries {
		bids, err := r.Bids(ctx, a, q)
		if err != nil {
			return nil, false, err
		}
		for _, bid := range bids {
			if bid.Price != last.Price && bid.Sequence > last.Sequence {
				last = PricePoint{bid.Sequence, bid.Time, bid.Price}
				points = append(points, last)
			}
		}
	}
	return points, sampled, nil
}
