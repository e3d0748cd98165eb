package domain

import "github.com/google/uuid"

// PayLots reports one buyer's payment for the lots named, all of which must be payable.
// With none named it covers the lots that they won and can still pay for. It then leaves
// out second-chance offers, which the bidder may never have meant to take.
type PayLots struct {
	BidderID string      `json:"bidder_id"`
	Lots     []uuid.UUID `json:"lots,omitempty"`
	Cause    `json:"cause,omitzero"`
}

func (c PayLots) decideSale(s *Sale, lots []*State, f Facts) ([]Change, error) {
	if err := ValidateID("bidder_id", c.BidderID); err != nil {
		return nil, err
	}
	if len(c.Lots) > 0 {
		return c.payNamed(lots, f)
	}
	var won []*State
	for _, lot := range lots {
		passedOn := lot.Offer != nil && lot.Offer.Kind != OfferWinner
		if lot.Outcome != nil && lot.Outcome.WinnerID == c.BidderID && !passedOn {
			won = append(won, lot)
		}
	}
	if len(won) == 0 {
		return nil, refuse(CodeNotPayable, "this bidder has won no lot that awaits payment")
	}
	return EachLot{Pay{c.BidderID, c.Cause}}.decideSale(s, won, f)
}

func (c PayLots) payNamed(lots []*State, f Facts) ([]Change, error) {
	unnamed := make(map[uuid.UUID]*State, len(lots))
	for _, lot := range lots {
		unnamed[lot.ID] = lot
	}
	changes := make([]Change, len(c.Lots))
	for i, id := range c.Lots {
		lot := unnamed[id]
		if lot == nil {
			return nil, invalid("auction_ids", "has %s, which is repeated or is not a lot of this sale", id)
		}
		delete(unnamed, id)
		events, err := Decide(lot, Pay{c.BidderID, c.Cause}, f)
		if err != nil {
			return nil, LotErrors{{i, lot.Terms.Lot.Number, err}}
		}
		changes[i] = Change{id, events}
	}
	return changes, nil
}
