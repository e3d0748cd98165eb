package domain

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// A SaleCommand asks something of a sale and its lots, all or nothing.
type SaleCommand interface {
	decideSale(s *Sale, lots []*State, f Facts) ([]Change, error)
}

// A Change is the events for one stream: the sale's or a lot's.
type Change struct {
	Stream uuid.UUID
	Events []Event
}

// DecideSale returns the changes that a command gives, and leaves its arguments as
// they are. Lots are all the sale's lots, where NeedsLots says so.
func DecideSale(s *Sale, lots []*State, c SaleCommand, f Facts) ([]Change, error) {
	if _, creating := c.(CreateSale); !creating && s.Sequence == 0 {
		return nil, ErrNoSale
	}
	changes, err := c.decideSale(s, lots, f)
	if err := promiseOf(c).Keep(err, func() string { return PreviewOfSale(s, lots, changes) }); err != nil {
		return nil, err
	}
	return changes, nil
}

// NeedsLots reports whether deciding a command reads the sale's lots.
func (s *Sale) NeedsLots(c SaleCommand) bool {
	switch c := c.(type) {
	case CreateSale, RevokeApproval:
		return false
	case AmendSale:
		return !c.Terms.equal(s.Terms.Rates) || c.Terms.Conditions != s.Terms.Conditions
	case Approve:
		return c.TaxExempt && !s.Approvals[c.BidderID].TaxExempt && s.PublishedAt != 0
	}
	return true
}

// follow returns a sale's own event with what a command makes of it for each lot.
func (s *Sale) follow(event Event, lots []*State, c Command, f Facts) (changes []Change, _ error) {
	for _, lot := range lots {
		if events, err := Decide(lot, c, f); err != nil {
			return nil, LotErrors{{Number: lot.Terms.Lot.Number, Err: err}}
		} else if len(events) > 0 {
			changes = append(changes, Change{lot.ID, events})
		}
	}
	return append(s.change(event), changes...), nil
}

func (s *Sale) change(event Event) []Change { return []Change{{s.ID, []Event{event}}} }

// CreateSale starts a sale's stream, as a draft.
type CreateSale struct {
	Terms SaleTerms `json:"terms"`
	Cause `json:"cause,omitzero"`
}

// SaleCreated is the first event of every sale.
type SaleCreated struct {
	SaleTerms
	Secret Digest `json:"secret"`
	Cause  `json:"cause,omitzero"`
}

func (*SaleCreated) Type() EventType { return "SaleCreated" }

func (e *SaleCreated) evolve(s *Sale, at Instant) { s.Terms, s.CreatedAt = &e.SaleTerms, at }

func (c CreateSale) decideSale(s *Sale, _ []*State, f Facts) ([]Change, error) {
	if s.Sequence != 0 {
		return nil, ErrExists
	}
	if err := cmp.Or(future("first_close_at", c.Terms.FirstCloseAt, f.ReceivedAt), c.Terms.validate()); err != nil {
		return nil, err
	}
	return s.change(&SaleCreated{c.Terms, f.Secret(), c.stamped(f)}), nil
}

// AmendSale replaces the terms of the sale as it stood at Sequence.
type AmendSale struct {
	Sequence int64     `json:"sequence"`
	Terms    SaleTerms `json:"terms"`
	Cause    `json:"cause,omitzero"`
}

// SaleAmended holds the whole new terms.
type SaleAmended struct {
	Terms SaleTerms `json:"terms"`
	Cause `json:"cause,omitzero"`
}

func (*SaleAmended) Type() EventType { return "SaleAmended" }

func (e *SaleAmended) evolve(s *Sale, _ Instant) { s.Terms = &e.Terms }

// ErrSaleChanged refuses a command that was prepared from an older state of the sale.
var ErrSaleChanged = refuse(CodeSaleChanged, "the sale changed meanwhile; try again")

func (c AmendSale) decideSale(s *Sale, lots []*State, f Facts) ([]Change, error) {
	from, to := *s.Terms, c.Terms
	copiedToLots := from.SellerID != to.SellerID || from.Currency != to.Currency ||
		from.Format != to.Format || !reflect.DeepEqual(from.Rules, to.Rules)
	sameRates, rewritten := to.equal(from.Rates), !strings.HasPrefix(to.Conditions, from.Conditions)
	if sameRates { // though one may have an empty list where the other has none
		to.Rates = from.Rates
	}
	from.Title, from.TimeZone, from.Rates = to.Title, to.TimeZone, to.Rates
	from.Description, from.Conditions = to.Description, to.Conditions
	switch {
	case c.Sequence != s.Sequence:
		return nil, ErrSaleChanged
	case reflect.DeepEqual(*s.Terms, to):
		return nil, nil
	case s.PublishedAt != 0 && !reflect.DeepEqual(from, to):
		return nil, refuse(CodeSalePublished,
			"only the title, description, terms, time zone and rates of a published sale can change")
	case rewritten && slices.ContainsFunc(lots, func(lot *State) bool { return lot.BidCount > 0 }):
		return nil, unfair("terms", "can only be added to")
	case len(s.Lots) > 0 && copiedToLots:
		return nil, refuse(CodeSaleHasLots, "the seller, currency, format and rules are fixed once the sale has lots")
	}
	if err := cmp.Or(plausible("first_close_at", to.FirstCloseAt), to.validate()); err != nil {
		return nil, err
	}
	if sameRates {
		lots = nil
	}
	return s.follow(&SaleAmended{to, c.stamped(f)}, lots, InheritRates{to.Rates, c.Cause}, f)
}

// EachLot runs one command on every lot that is in a state to take it. Any other
// refusal refuses it for all, and so does finding no such lot.
type EachLot struct{ Command Command }

func (c EachLot) decideSale(_ *Sale, lots []*State, f Facts) ([]Change, error) {
	var changes []Change
	applied, passedOver := false, refuse(CodeAuctionNotLive, "the sale has no lots")
	for _, lot := range lots {
		events, err := Decide(lot, c.Command, f)
		switch {
		case notInState(err):
			passedOver = err
		case err != nil:
			return nil, LotErrors{{Number: lot.Terms.Lot.Number, Err: err}}
		default:
			applied, changes = true, append(changes, Change{lot.ID, events})
		}
	}
	if !applied {
		return nil, passedOver
	}
	return changes, nil
}

func notInState(err error) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return false
	}
	code := refusal.Code
	return code == CodeAuctionClosed || code == CodeAuctionNotLive || code == CodeNotPaused
}
