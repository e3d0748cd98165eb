package domain

// ErasedFields names what an erasure removes, as an amendment's Changed does.
var ErasedFields = []string{"title", "description", "images", "details", "metadata", "extra"}

// Erase removes a taken-down auction's content, metadata and extra columns for good. Erasing it again gives no event.
type Erase struct {
	Events []ErasedEvent `json:"events"` // all that hold content, to which a take-down lets none be added
	Promise
	Cause `json:"cause,omitzero"`
}

// An ErasedEvent vouches for what is left of one event. That no longer matches the event's hash, which has to stay,
// since the later events and the bidders' receipts rest on it.
type ErasedEvent struct {
	Sequence int64  `json:"sequence"`
	Digest   Digest `json:"digest"` // the hash that the event would have had, had it been stored as it is left
}

// AuctionErased is what allows the earlier events that it lists to be rewritten.
type AuctionErased struct {
	Events []ErasedEvent `json:"events"`
	Cause  `json:"cause,omitzero"`
}

func (*AuctionErased) Type() EventType { return "AuctionErased" }

func (*AuctionErased) evolve(a *Auction, at Instant) {
	a.ErasedAt, a.Hidden, a.Terms = at, nil, a.Terms.erased()
}

func (c Erase) decide(s *State, f Facts) ([]Event, error) {
	switch err := s.MustBeTakenDown(); {
	case err != nil || s.ErasedAt != 0:
		return nil, err
	case len(c.Events) == 0 || c.Events[0].Sequence != 1:
		return nil, invalid("events", "must start with the auction's creation")
	}
	return []Event{&AuctionErased{c.Events, c.stamped(f)}}, nil
}

// MustBeTakenDown refuses the erasure of an auction that has not been taken down.
func (a *Auction) MustBeTakenDown() error {
	if a.TakenDownAt == 0 {
		return refuse(CodeNotTakenDown, "take the auction down first")
	}
	return nil
}

// Erased returns an earlier event of an auction as its erasure leaves it. The migration that guards the table of events
// says the same in SQL.
func Erased(event Event) Event { return censored(event, (*Terms).erased) }

func (t *Terms) erased() *Terms {
	left := t.takenDown()
	left.Metadata, left.Lot.Extra = nil, nil
	return left
}

func (p Patch) erased() Patch {
	if p.Title != nil {
		p.Title = new(RemovedTitle)
	}
	p.Description, p.Images, p.Details, p.Metadata, p.Extra = nil, nil, nil, nil, nil
	return p
}
