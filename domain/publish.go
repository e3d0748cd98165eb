package domain

import "github.com/google/uuid"

// PublishSale gives each draft its place in the staggered close and opens the sale.
type PublishSale struct {
	Promise
	Cause `json:"cause,omitzero"`
}

// SalePublished ends a sale's draft.
type SalePublished struct {
	Cause `json:"cause,omitzero"`
}

func (*SalePublished) Type() EventType { return "SalePublished" }

func (*SalePublished) evolve(s *Sale, at Instant) { s.PublishedAt = at }

func (c PublishSale) decideSale(s *Sale, lots []*State, f Facts) ([]Change, error) {
	if s.PublishedAt != 0 {
		return nil, refuse(CodeSalePublished, "the sale is published already")
	}
	if err := future("first_close_at", s.Terms.FirstCloseAt, f.ReceivedAt); err != nil {
		return nil, err
	}
	closes := s.Schedule(lots)
	if len(closes) == 0 {
		return nil, refuse(CodeAuctionNotLive, "the sale has no lots to publish")
	}
	changes := s.change(&SalePublished{c.stamped(f)})
	for _, lot := range lots {
		if endsAt, isDraft := closes[lot.ID]; isDraft {
			events, err := Decide(lot, Publish{max(s.Terms.StartsAt, f.ReceivedAt), endsAt, c.Cause}, f)
			if err != nil {
				return nil, err
			}
			changes = append(changes, Change{lot.ID, events})
		}
	}
	return changes, nil
}

// Schedule returns when each draft would close if the sale were published: in their
// running order, one stagger apart, with linked lots beside the first of them.
func (s *Sale) Schedule(lots []*State) map[uuid.UUID]Instant {
	slots := &slots{next: s.Terms.FirstCloseAt, stagger: s.Terms.Stagger, groups: map[string]Instant{}}
	closes := map[uuid.UUID]Instant{}
	for _, lot := range inRunningOrder(lots) {
		if lot.Status == StatusDraft {
			closes[lot.ID] = slots.take(lot.Terms.Lot.LinkGroup)
		}
	}
	return closes
}

// slots hands out closing times.
type slots struct {
	next    Instant
	stagger Millis
	groups  map[string]Instant
	paused  bool // the sale has paused lots and no live one, so a new lot waits with them
}

// slotsAfter returns the closing times for lots that join a published sale: after its last.
func (s *Sale) slotsAfter(lots []*State, now Instant) *slots {
	free := &slots{stagger: s.Terms.Stagger, groups: map[string]Instant{}}
	found := map[Status]bool{}
	for _, lot := range lots {
		found[lot.Status] = true
		closesAt := lot.closesAt(now)
		free.next = max(free.next, closesAt.after(free.stagger))
		if group := lot.Terms.Lot.LinkGroup; group != "" && lot.hasClose() && closesAt > now {
			free.groups[group] = closesAt
		}
	}
	free.paused = found[StatusPaused] && !found[StatusLive]
	return free
}

func (s *slots) take(linkGroup string) Instant {
	if shared, found := s.groups[linkGroup]; found {
		return shared
	}
	slot := s.next
	s.next = slot.after(s.stagger)
	if linkGroup != "" {
		s.groups[linkGroup] = slot
	}
	return slot
}
