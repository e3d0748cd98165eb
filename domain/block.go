package domain

import (
	"cmp"
	"strings"
)

// SetBlock blocks a bidder from every auction, or lifts the block. Each bidder has a
// stream of their own for these events.
type SetBlock struct {
	BidderID string `json:"bidder_id"`
	Blocked  bool   `json:"blocked"`
	VoidBids bool   `json:"void_bids,omitzero"` // their bids on open auctions are to be voided
	Cause    Cause  `json:"cause,omitzero"`
}

// BidderBlocked refuses the bidder's bids from now on.
type BidderBlocked struct {
	BidderID string `json:"bidder_id"`
	VoidBids bool   `json:"void_bids,omitzero"`
	Cause    Cause  `json:"cause,omitzero"`
}

// BidderUnblocked lifts a block. Void bids stay void.
type BidderUnblocked struct {
	BidderID string `json:"bidder_id"`
	Cause    Cause  `json:"cause,omitzero"`
}

// DecideBlock returns the event, if any, for a bidder who is or is not blocked now.
func DecideBlock(blocked bool, c SetBlock, f Facts) ([]Event, error) {
	if err := cmp.Or(ValidateID("bidder_id", c.BidderID), c.Cause.Validate()); err != nil {
		return nil, err
	}
	switch {
	case c.VoidBids && strings.TrimSpace(c.Cause.Reason) == "":
		return nil, invalid("reason", "is required to void bids")
	case c.Blocked && (!blocked || c.VoidBids):
		return []Event{&BidderBlocked{c.BidderID, c.VoidBids, c.Cause.stamped(f)}}, nil
	case !c.Blocked && blocked:
		return []Event{&BidderUnblocked{c.BidderID, c.Cause.stamped(f)}}, nil
	}
	return nil, nil
}
