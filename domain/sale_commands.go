package domain

import (
	"cmp"
	"errors"
	"reflect"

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
	return c.decideSale(s, lots, f)
}

// NeedsLots reports whether deciding a command reads the sale's lots.
func NeedsLots(c SaleCommand) bool {
	switch c.(type) {
	case ChangeLots, PublishSale, EachLot, LowerReserves, PayLots:
		return true
	}
	return false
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

func (c AmendSale) decideSale(s *Sale, _ []*State, f Facts) ([]Change, error) {
	from, to := *s.Terms, c.Terms
	copiedToLots := from.SellerID != to.SellerID || from.Currency != to.Currency ||
		from.Format != to.Format || !reflect.DeepEqual(from.Rules, to.Rules)
	from.Title, from.TimeZone = to.Title, to.TimeZone
	switch {
	case c.Sequence != s.Sequence:
		return nil, ErrSaleChanged
	case reflect.DeepEqual(*s.Terms, to):
		return nil, nil
	case s.PublishedAt != 0 && !reflect.DeepEqual(from, to):
		return nil, refuse(CodeSalePublished, "only the title and time zone of a published sale can change")
	case len(s.Lots) > 0 && copiedToLots:
		return nil, refuse(CodeSaleHasLots, "the seller, currency, format and rules are fixed once the sale has lots")
	}
	if err := cmp.Or(plausible("first_close_at", to.FirstCloseAt), to.validate()); err != nil {
		return nil, err
	}
	return s.change(&SaleAmended{to, c.stamped(f)}), nil
}

// Approve lets a bidder bid in the sale, up to a spending limit if that is above 0.
type Approve struct {
	BidderID string `json:"bidder_id"`
	Limit    Money  `json:"limit,omitzero"`
	Cause    `json:"cause,omitzero"`
}

// BidderApproved sets a bidder's approval and limit.
type BidderApproved Approve

func (*BidderApproved) Type() EventType { return "BidderApproved" }

func (e *BidderApproved) evolve(s *Sale, _ Instant) {
	if s.Approvals == nil {
		s.Approvals = map[string]Money{}
	}
	s.Approvals[e.BidderID] = e.Limit
}

func (c Approve) decideSale(s *Sale, _ []*State, f Facts) ([]Change, error) {
	if err := cmp.Or(ValidateID("bidder_id", c.BidderID), within("limit", c.Limit, 0, MaxMoney)); err != nil {
		return nil, err
	}
	if limit, approved := s.Approvals[c.BidderID]; approved && limit == c.Limit {
		return nil, nil
	}
	return s.change(&BidderApproved{c.BidderID, c.Limit, c.stamped(f)}), nil
}

// RevokeApproval removes a bidder's approval and limit. Their bids stand.
type RevokeApproval struct {
	BidderID string `json:"bidder_id"`
	Cause    `json:"cause,omitzero"`
}

// ApprovalRevoked undoes a BidderApproved.
type ApprovalRevoked RevokeApproval

func (*ApprovalRevoked) Type() EventType { return "ApprovalRevoked" }

func (e *ApprovalRevoked) evolve(s *Sale, _ Instant) { delete(s.Approvals, e.BidderID) }

func (c RevokeApproval) decideSale(s *Sale, _ []*State, f Facts) ([]Change, error) {
	if _, approved := s.Approvals[c.BidderID]; !approved {
		return nil, nil
	}
	return s.change(&ApprovalRevoked{c.BidderID, c.stamped(f)}), nil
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
	return code == CodeAuctionClosed || code == CodeAuctionNotLive || code == CodeNotPaused ||
		code == CodeNotPayable || code == CodeOfferExpired
}
