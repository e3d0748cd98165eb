package domain

import (
	"cmp"
	"errors"
	"slices"
)

// Void takes back one accepted bid or, with BidderID, all of one bidder's.
// It needs a Recount of the whole stream among its facts.
type Void struct {
	BidSequence int64  `json:"bid_sequence,omitzero"`
	BidderID    string `json:"bidder_id,omitzero"`
	Promise
	Cause `json:"cause,omitzero"`
}

// BidVoided holds what the remaining bids give, so that evolving needs no replay. A void's first
// event is followed by one for each bidder whose spending limit voids bids too. All have the same Lead.
type BidVoided struct {
	BidSequences []int64 `json:"bid_sequences"`
	BidderID     string  `json:"bidder_id"`
	Remaining    Bidder  `json:"remaining"` // that bidder's ledger entry afterwards
	Lead         Lead    `json:"lead,omitzero"`
	Cause        `json:"cause"`

	Accounts  map[string]Account `json:"accounts,omitempty"`  // of those with a limit whose stake stood to rise
	Lowered   []Lowering         `json:"lowered,omitempty"`   // the ceilings that those limits brought down
	OverLimit bool               `json:"over_limit,omitzero"` // it is not the first event: a limit voided these bids
}

func (*BidVoided) Type() EventType { return "BidVoided" }

func (e *BidVoided) evolve(a *Auction, _ Instant) {
	a.Lead = e.Lead
	a.BidCount -= int64(len(e.BidSequences))
	a.Voided = slices.Concat(a.Voided, e.BidSequences)
	slices.Sort(a.Voided)
	a.Lowered = append(slices.Clip(a.Lowered), e.Lowered...)
}

func (e *BidVoided) command() Command {
	if len(e.BidSequences) == 1 {
		return Void{BidSequence: e.BidSequences[0], Cause: e.Cause}
	}
	return Void{BidderID: e.BidderID, Cause: e.Cause}
}

// ErrStaleRecount means that the recount missed events.
var ErrStaleRecount = errors.New("the recount does not match the auction")

func (c Void) decide(s *State, f Facts) ([]Event, error) {
	if err := cmp.Or(c.requireReason(), s.mustBeOpen()); err != nil {
		return nil, err
	}
	switch {
	case f.Recount == nil || f.Recount.Sequence != s.Sequence:
		return nil, ErrStaleRecount
	case c.BidSequence != 0 && c.BidderID != "":
		return nil, invalid("bidder_id", "cannot be sent with bid_sequence")
	case c.BidSequence > s.Sequence:
		return nil, refuse(CodeNotFound, "the auction has no event %d", c.BidSequence)
	}
	left, alias := f.Recount.standing(&s.Auction), s.Ledger[c.BidderID].Alias
	voided := left.remove(func(bid countedBid) bool {
		return int64(bid.sequence) == c.BidSequence || int(bid.alias) == alias
	})
	if voided == nil {
		return nil, refuse(CodeNotVoidable, "there is no such accepted bid, or it is void already")
	}
	voided.Cause = c.stamped(f)
	lead, further := left.keepWithinLimits(s, voided, f)
	voided.Lead = lead
	events := []Event{voided}
	for _, e := range further {
		e.Lead, events = lead, append(events, e)
	}
	at := s.clockAt(s.Terms.Rules.TimeOf(f.ReceivedAt, f.DecidedAt))
	if extended := s.softClose(lead, at); extended != nil {
		events = append(events, extended)
	}
	return events, nil
}
