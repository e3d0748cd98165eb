package domain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/google/uuid"
)

// ChangeLots adds and amends lots of the sale as it stood at Sequence, all or nothing.
type ChangeLots struct {
	Sequence int64       `json:"sequence"`
	Lots     []LotChange `json:"lots"`
	Promise
	Cause `json:"cause,omitzero"`
}

// A LotChange amends the lot with this ID or, if the sale has none, adds it: its
// terms are then the sale's with the patch applied.
type LotChange struct {
	ID           uuid.UUID `json:"id"`
	ExternalID   string    `json:"external_id,omitzero"`   // for a new lot
	RelistedFrom uuid.UUID `json:"relisted_from,omitzero"` // likewise
	Patch        Patch     `json:"patch"`
}

// LotsChanged lists the lots that one ChangeLots touched.
type LotsChanged struct {
	Added   []uuid.UUID `json:"added,omitempty"`
	Amended []uuid.UUID `json:"amended,omitempty"`
	Cause   `json:"cause,omitzero"`
}

func (*LotsChanged) Type() EventType { return "LotsChanged" }

func (e *LotsChanged) evolve(s *Sale, _ Instant) { s.Lots = append(slices.Clip(s.Lots), e.Added...) }

// A LotError is an *Invalid or a *Refusal for one lot.
type LotError struct {
	Index  int // into ChangeLots.Lots
	Number string
	Err    error
}

// LotErrors holds every lot that kept a sale-wide command from going through.
type LotErrors []LotError

func (e LotErrors) Error() string { return fmt.Sprintf("lot %s: %v", e[0].Number, e[0].Err) }

// Unwrap returns the first lot's error.
func (e LotErrors) Unwrap() error { return e[0].Err }

func (c ChangeLots) decideSale(s *Sale, lots []*State, f Facts) ([]Change, error) {
	if c.Sequence != s.Sequence {
		return nil, ErrSaleChanged
	}
	existing := make(map[uuid.UUID]*State, len(lots))
	for _, lot := range lots {
		existing[lot.ID] = lot
	}
	numbers, slots := c.numbersKept(lots), s.slotsAfter(lots, f.ReceivedAt)
	summary := &LotsChanged{Cause: c.stamped(f)}
	linked := &links{now: f.ReceivedAt, changed: map[uuid.UUID]Auction{}, groups: map[string]*linkGroup{}}
	var changes []Change
	var failures LotErrors
	for i, change := range s.seated(c.Lots, lots, f.ReceivedAt) {
		lot, amending := existing[change.ID]
		var events []Event
		var err error
		var number string
		before := Auction{ID: change.ID}
		if amending {
			number, before = lot.Terms.Lot.Number, lot.Auction
			events, err = Decide(lot, Amend{change.Patch, c.Cause}, f)
		} else {
			events, err = s.addLot(change, slots, c.Cause, f)
		}
		err = cmp.Or(err, linked.note(i, before, &change.Patch, events, f.DecidedAt))
		set(&number, change.Patch.LotNumber)
		if change.Patch.LotNumber != nil {
			err = cmp.Or(err, numbers.take(number))
		}
		switch {
		case err != nil:
			failures = append(failures, LotError{i, number, err})
		case !amending:
			summary.Added = append(summary.Added, change.ID)
		case len(events) > 0:
			summary.Amended = append(summary.Amended, change.ID)
		}
		if len(events) > 0 {
			changes = append(changes, Change{change.ID, events})
		}
	}
	moved, unmoved := linked.align(lots, c.Cause, f)
	changes, failures = append(changes, moved...), append(failures, unmoved...)
	switch {
	case len(failures) > 0:
		return nil, failures
	case len(lots)+len(summary.Added) > MaxLots:
		return nil, invalid("lots", "would be more than the %d that a sale can have", MaxLots)
	case len(changes) == 0:
		return nil, nil
	}
	return append(s.change(summary), changes...), nil
}

func (s *Sale) addLot(change LotChange, slots *slots, cause Cause, f Facts) ([]Event, error) {
	shared := Terms{
		SellerID: s.Terms.SellerID, Currency: s.Terms.Currency, ExternalID: change.ExternalID,
		Format: s.Terms.Format, Preset: s.Terms.Preset, Rules: s.Terms.Rules, Lot: Lot{SaleID: s.ID},
		RelistedFrom: change.RelistedFrom,
	}
	terms, err := change.Patch.apply(shared)
	switch {
	case err != nil:
		return nil, err
	case terms.SellerID != shared.SellerID:
		return nil, errShared("seller_id")
	case terms.Currency != shared.Currency:
		return nil, errShared("currency")
	case change.Patch.StartsAt != nil:
		return nil, errShared("starts_at")
	case change.Patch.EndsAt != nil && s.PublishedAt == 0:
		return nil, invalid("ends_at", "of a draft comes from its sale")
	}
	create := Create{Terms: terms, Cause: cause, Inherited: Inherited{SaleRates: s.Terms.Rates}}
	if s.PublishedAt != 0 {
		create.StartsAt, create.EndsAt = max(s.Terms.StartsAt, f.ReceivedAt), slots.take(terms.Lot.LinkGroup)
		set(&create.EndsAt, change.Patch.EndsAt)
	}
	lot := &State{Auction: Auction{ID: change.ID}}
	events, err := Decide(lot, create, f)
	if err != nil || !slots.paused {
		return events, err
	}
	lot.Auction.Evolve(events[0], f.DecidedAt)
	pause, err := Decide(lot, Pause{cause}, f)
	return append(events, pause...), err
}

func errShared(field string) error {
	return invalid(field, "is the sale's, and the same for all its lots")
}

type lotNumbers map[string]bool

// numbersKept returns the numbers of the lots whose number the command leaves alone,
// so that one command can swap two numbers.
func (c ChangeLots) numbersKept(lots []*State) lotNumbers {
	named := map[uuid.UUID]bool{}
	for _, change := range c.Lots {
		named[change.ID] = change.Patch.LotNumber != nil
	}
	numbers := lotNumbers{}
	for _, lot := range lots {
		if !named[lot.ID] {
			numbers[LotKey(lot.Terms.Lot.Number)] = true
		}
	}
	return numbers
}

func (n lotNumbers) take(number string) error {
	if n[LotKey(number)] {
		return invalid("lot_number", "%q belongs to another lot", number)
	}
	n[LotKey(number)] = true
	return nil
}
