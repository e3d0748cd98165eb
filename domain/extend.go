package domain

import "github.com/google/uuid"

// An ExtensionReason says what moved a deadline.
type ExtensionReason string

// The reasons for an extension. Only a soft close counts toward max_extensions.
const (
	ReasonSoftClose ExtensionReason = "soft_close"
	ReasonLinkedLot ExtensionReason = "linked_lot"
	ReasonOutage    ExtensionReason = "outage"
)

// AuctionExtended moves the deadline later without an operator's hand.
type AuctionExtended struct {
	Reason    ExtensionReason `json:"reason"`
	From      Instant         `json:"from"`
	EndsAt    Instant         `json:"ends_at"`
	Outage    Outage          `json:"outage,omitzero"`
	FollowsID uuid.UUID       `json:"follows_id,omitzero"` // the lot whose extension this one follows
	Revision  int             `json:"revision,omitzero"`   // of the outage rule that decided it
}

func (*AuctionExtended) Type() EventType { return "AuctionExtended" }

func (e *AuctionExtended) evolve(a *Auction, _ Instant) {
	a.EndsAt = e.EndsAt
	switch e.Reason {
	case ReasonSoftClose:
		a.Extensions++
	case ReasonOutage:
		a.LastOutage = e.Outage
	case ReasonLinkedLot:
	}
}

func (e *AuctionExtended) command() Command {
	if e.Reason == ReasonOutage {
		return ApplyOutage{Outage: e.Outage, FollowsID: e.FollowsID, Format1: e.Revision == 0}
	}
	return FollowLink{LotID: e.FollowsID, EndsAt: e.EndsAt}
}

// softClose returns the extension, if any, that a new lead causes at a given time.
func (a *Auction) softClose(lead Lead, at Instant) *AuctionExtended {
	rules := &a.Terms.Rules
	inWindow := rules.SoftCloseWindow > 0 && a.EndsAt <= at.after(rules.SoftCloseWindow)
	endsAt := at.after(rules.SoftCloseExtension)
	moved := lead.BidderID != a.Lead.BidderID || lead.Price != a.Lead.Price // as the public sees it
	if !inWindow || !moved || endsAt <= a.EndsAt || a.Extensions >= rules.MaxExtensions {
		return nil
	}
	return &AuctionExtended{Reason: ReasonSoftClose, From: a.EndsAt, EndsAt: endsAt}
}

// FollowLink extends a lot along with another of its link group.
type FollowLink struct {
	LotID  uuid.UUID
	EndsAt Instant
}

func (c FollowLink) decide(s *State, _ Facts) ([]Event, error) {
	if !s.clockRuns() || c.EndsAt <= s.EndsAt {
		return nil, nil
	}
	return []Event{&AuctionExtended{Reason: ReasonLinkedLot, From: s.EndsAt, EndsAt: c.EndsAt, FollowsID: c.LotID}}, nil
}

// NearsEnd reports whether the outcome of a bid at this time depends on the exact deadline:
// it may be late, or cause an extension.
func (a *Auction) NearsEnd(at Instant) bool {
	return a.clockRuns() && a.EndsAt <= at.after(a.Terms.Rules.SoftCloseWindow)
}
