package domain

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
)

// Relist gives up an auction that ended without a buyer, for the one that is about to be created from it. That is
// another stream, perhaps on another node, so this comes first: a late payment must not sell the item twice.
type Relist struct {
	As       uuid.UUID `json:"as,omitzero"`       // nil takes it back, since the new auction was not created
	Replaces uuid.UUID `json:"replaces,omitzero"` // an earlier As that was not created
	Cause    `json:"cause,omitzero"`
}

// AuctionRelisted names the auction that follows this one.
type AuctionRelisted Relist

func (*AuctionRelisted) Type() EventType { return "AuctionRelisted" }

func (e *AuctionRelisted) evolve(a *Auction, _ Instant) {
	if a.RelistedAs = e.As; a.Status == StatusClosed {
		a.Status = StatusUnsold
	}
}

func (c Relist) decide(s *State, f Facts) ([]Event, error) {
	switch {
	case c.As == s.RelistedAs:
		return nil, nil
	case c.Replaces != s.RelistedAs:
		return nil, ErrRelisted
	}
	if err := s.MayRelist(); err != nil {
		return nil, err
	}
	return []Event{&AuctionRelisted{c.As, c.Replaces, c.stamped(f)}}, nil
}

// ErrRelisted refuses to relist an auction twice.
var ErrRelisted = errRelisted(CodeCannotRelist)

func errRelisted(code Code) error {
	return refuse(code, "the item has been relisted as another auction")
}

// Relisted reports whether another auction has taken this one's place.
func (a *Auction) Relisted() bool { return a.RelistedAs != uuid.Nil }

// MayRelist refuses an auction that is open, or has a party whose time has not run out.
func (a *Auction) MayRelist() error {
	switch party, _ := a.Party(); {
	case a.Status.Open():
		return refuse(CodeCannotRelist, "the auction is %s; only one that has ended can be relisted", a.Status)
	case party != "" && !a.Overdue():
		return refuse(CodeCannotRelist, "the lot has a buyer or an open offer; cancel that first")
	}
	return nil
}

// Claim returns the name that this auction alone may have, if it needs one. The first auction with an external id
// claims that id. A relisting claims the succession to its original instead, so there can be only one.
func (t *Terms) Claim() string {
	if t.RelistedFrom != uuid.Nil {
		return SuccessionTo(t.RelistedFrom)
	}
	return t.ExternalID
}

// ClaimOf returns the claim that an event makes, if any: a new auction's, or the external id that one gains.
func ClaimOf(event Event) string {
	switch e := event.(type) {
	case *AuctionCreated:
		return e.Claim()
	case *AuctionAmended:
		if slices.Contains(e.Changed, "external_id") {
			return e.Terms.ExternalID
		}
	}
	return ""
}

// SuccessionTo returns the claim of an auction's relisting. No external id can look like it.
func SuccessionTo(original uuid.UUID) string { return "@" + original.String() }

// ErrClaimed refuses an auction whose claim another has.
func ErrClaimed(claim string) error {
	if claim[0] == '@' {
		return ErrRelisted
	}
	return refuseField(CodeExternalIDTaken, "external_id",
		"an auction that is open or has a buyer has the external_id %q", claim)
}

// Relisting returns the command that lists the item again by itself, with some terms changed. It keeps the rates that
// applied to it, and by default runs for as long as it was first meant to.
func (a *Auction) Relisting(changes Patch, now Instant) (Create, error) {
	if err := a.mustNotBeTakenDown(); err != nil {
		return Create{}, err
	}
	t := *a.Terms
	t.Rates, t.RelistedFrom = a.Rates(), a.ID
	t.Lot.SaleID, t.Lot.Number, t.Lot.RunningOrder, t.Lot.LinkGroup = uuid.Nil, "", "", ""
	create := Create{StartsAt: *cmp.Or(changes.StartsAt, new(Instant))}
	if create.EndsAt = max(now, create.StartsAt) + a.EndsAt - a.StartsAt; !a.Public() && changes.EndsAt == nil {
		return create, invalid("ends_at", "is required, as this lot never had a close")
	}
	set(&create.EndsAt, changes.EndsAt)
	var err error
	create.Terms, err = changes.applyToRelisting(t)
	return create, err
}

// RelistingIn returns the change that lists the item again as a lot of a sale, under that sale's rules and rates.
func (a *Auction) RelistingIn(sale *SaleTerms, changes Patch) (LotChange, error) {
	if err := a.mustNotBeTakenDown(); err != nil {
		return LotChange{}, err
	}
	t := *a.Terms
	if t.Currency != sale.Currency {
		return LotChange{}, invalid("sale_id", "is a sale in %s, and this auction is in %s", sale.Currency, t.Currency)
	}
	if t.SellerID != sale.SellerID {
		t.Lot.ConsignorID = cmp.Or(t.Lot.ConsignorID, t.SellerID)
	}
	if sale.Format != t.Format {
		t.BuyNowPrice, t.BuyNowUntil = 0, ""
	}
	t.SellerID, t.Format, t.Preset, t.Rules, t.Lot.LinkGroup = sale.SellerID, sale.Format, sale.Preset, sale.Rules, ""
	t.Lot.RunningOrder = ""
	t.Lot.SaleID = a.ID // any, so that the terms are checked as a lot's
	t, err := changes.applyToRelisting(t)
	patch := t.asPatch()
	patch.Preset, patch.Rules = changes.Preset, changes.Rules
	patch.StartsAt, patch.EndsAt = changes.StartsAt, changes.EndsAt
	return LotChange{ExternalID: t.ExternalID, RelistedFrom: a.ID, Patch: patch}, err
}

// applyToRelisting gives no new external id, since a relisting claims its succession and not the id.
func (p *Patch) applyToRelisting(t Terms) (Terms, error) {
	if *cmp.Or(p.ExternalID, &t.ExternalID) != t.ExternalID {
		return t, invalid("external_id", "is the original's; amend the new auction to give it one")
	}
	return p.apply(t)
}
