package domain

import (
	"math"

	"github.com/google/uuid"
)

// PayLots reports one buyer's payment for the lots named or, with none named, for all that is due from them. That
// leaves out offers, which the bidder may never have meant to take. It settles all the lots or none.
type PayLots struct {
	BidderID string      `json:"bidder_id"`
	Lots     []uuid.UUID `json:"lots,omitempty"`
	Total    *Money      `json:"total,omitzero"` // if set, their charges must come to this
	Cause    `json:"cause,omitzero"`
}

func (c PayLots) decideSale(_ *Sale, lots []*State, f Facts) ([]Change, error) {
	if err := ValidateID("bidder_id", c.BidderID); err != nil {
		return nil, err
	}
	lots, err := c.choose(lots)
	if err != nil {
		return nil, err
	}
	changes, sum := make([]Change, len(lots)), Money(0)
	for i, lot := range lots {
		events, err := Decide(lot, Pay{BidderID: c.BidderID, Cause: c.Cause}, f)
		if err != nil {
			return nil, LotErrors{{i, lot.Terms.Lot.Number, err}}
		}
		total := lot.Charges().Total
		if c.Total != nil && sum > math.MaxInt64-total {
			return nil, refuse(CodeTotalTooLarge, "the sum due does not fit a 64-bit integer; name fewer lots")
		}
		changes[i], sum = Change{lot.ID, events}, sum+total
	}
	return changes, checkTotal(c.Total, sum)
}

func (c PayLots) choose(lots []*State) (chosen []*State, _ error) {
	unnamed := make(map[uuid.UUID]*State, len(lots))
	for _, lot := range lots {
		if unnamed[lot.ID] = lot; len(c.Lots) == 0 && lot.DueFrom(c.BidderID) {
			chosen = append(chosen, lot)
		}
	}
	for _, id := range c.Lots {
		if unnamed[id] == nil {
			return nil, invalid("auction_ids", "has %s, which is repeated or is not a lot of this sale", id)
		}
		chosen = append(chosen, unnamed[id])
		delete(unnamed, id)
	}
	if len(chosen) == 0 {
		return nil, refuse(CodeNotPayable, "this bidder has won no lot that awaits payment")
	}
	return chosen, nil
}
