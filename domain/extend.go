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
}

// softClose returns the extension, if any, that a new lead causes at a given time.
func (a *Auction) softClose(lead Lead, at Instant) *AuctionExtended {
	rules := &a.Terms.Rules
	inWindow := rules.SoftCloseWindow > 0 && a.EndsAt <= at.after(rules.SoftCloseWindow)
	endsAt := at.after(rules.SoftCloseExtension)
	if !inWindow || !a.Lead.moved(lead) || endsAt <= a.EndsAt || a.Extensions >= rules.MaxExtensions {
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

// An Outage is a span in which bids could not be taken. IDs rise as outages are stored.
type Outage struct {
	ID    int64   `json:"id"`
	Start Instant `json:"start"`
	End   Instant `json:"end"`
}

// ApplyOutage gives back the time that an outage took from a deadline or an offer.
// Applying one twice, or one that is of no concern, gives no event.
type ApplyOutage struct {
	Outage    Outage
	FollowsID uuid.UUID // an earlier lot of the sale that moved, so this one must too
}

func (c ApplyOutage) decide(s *State, _ Facts) ([]Event, error) {
	outage, grace := c.Outage, s.Terms.Rules.OutageGrace
	deadline := s.Deadline()
	following := c.FollowsID != uuid.Nil && s.Offer == nil
	switch {
	case deadline == 0, outage.ID <= s.LastOutage.ID, deadline < outage.Start:
		return nil, nil
	case following:
	case grace == 0, deadline > outage.End.after(grace), s.DeadlineSetAt >= outage.End:
		return nil, nil
	}

	// Two nodes may each report a part of one outage. Its time is given back once.
	start := outage.Start
	if last := s.LastOutage; last.Start <= start && start < last.End {
		start = min(last.End, outage.End)
	}
	moved := (deadline + outage.End - start).after(grace)
	if s.Offer != nil {
		return []Event{&OfferExtended{From: deadline, ExpiresAt: moved, Outage: outage}}, nil
	}
	return []Event{&AuctionExtended{Reason: ReasonOutage, From: deadline, EndsAt: moved, Outage: outage, FollowsID: c.FollowsID}}, nil
}
