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
	Cause    `json:"cause,omitzero"`
}

// BidderBlocked refuses the bidder's bids from now on.
type BidderBlocked struct {
	BidderID string `json:"bidder_id"`
	VoidBids bool   `json:"void_bids,omitzero"`
	Cause    `json:"cause,omitzero"`
}

func (*BidderBlocked) Type() EventType { return "BidderBlocked" }

// BidderUnblocked lifts a block. Void bids stay void.
type BidderUnblocked struct {
	BidderID string `json:"bidder_id"`
	Cause    `json:"cause,omitzero"`
}

func (*BidderUnblocked) Type() EventType { return "BidderUnblocked" }

// A Voiding is a block whose bidder's bids are still being voided. It holds from its cause's
// stamp: an auction whose deadline is after that does not close before they are void.
type Voiding struct {
	BidderID string
	Sequence int64 // of the block, in the bidder's stream
	Cause    Cause
}

// Void returns the command that carries it out on one auction.
func (v Voiding) Void() Void { return Void{BidderID: v.BidderID, Cause: v.Cause} }

// OwedVoiding returns the first of the voidings that must be carried out on the auction by an instant,
// and before anything else that is due.
func (s *State) OwedVoiding(voidings []Voiding, by Instant, f Facts) (Voiding, bool) {
	if !s.Status.Open() {
		return Voiding{}, false
	}
	if due := s.Due(); due != 0 {
		by = min(by, due-1)
	}
	for _, v := range voidings {
		if v.Cause.ReceivedAt <= by && s.Ledger[v.BidderID].Ceiling > 0 && f.blocked(v.BidderID) {
			return v, true
		}
	}
	return Voiding{}, false
}

// DecideBlock returns the event, if any, for a bidder who is or is not blocked now.
func DecideBlock(blocked bool, c SetBlock, f Facts) ([]Event, error) {
	if err := cmp.Or(ValidateID("bidder_id", c.BidderID), c.Validate()); err != nil {
		return nil, err
	}
	switch {
	case c.VoidBids && strings.TrimSpace(c.Reason) == "":
		return nil, invalid("reason", "is required to void bids")
	case c.Blocked && (!blocked || c.VoidBids):
		return []Event{&BidderBlocked{c.BidderID, c.VoidBids, c.stamped(f)}}, nil
	case !c.Blocked && blocked:
		return []Event{&BidderUnblocked{c.BidderID, c.stamped(f)}}, nil
	}
	return nil, nil
}
