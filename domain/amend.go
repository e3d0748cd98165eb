package domain

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// A Patch names the terms to change. A nil field stays as it is.
type Patch struct {
	Title         *string           `json:"title,omitzero"`
	Description   *string           `json:"description,omitzero"`
	Category      *string           `json:"category,omitzero"`
	Images        *[]string         `json:"images,omitzero"`
	SellerID      *string           `json:"seller_id,omitzero"`
	Metadata      json.RawMessage   `json:"metadata,omitzero"`
	Currency      *string           `json:"currency,omitzero"`
	StartingPrice *Money            `json:"starting_price,omitzero"`
	ReservePrice  *Money            `json:"reserve_price,omitzero"`
	BuyNowPrice   *Money            `json:"buy_now_price,omitzero"`
	BuyNowUntil   *BuyNowUntil      `json:"buy_now_until,omitzero"`
	Preset        *Preset           `json:"preset,omitzero"`
	Rules         *Overrides        `json:"rules,omitzero"`
	StartsAt      *Instant          `json:"starts_at,omitzero"`
	EndsAt        *Instant          `json:"ends_at,omitzero"`
	LotNumber     *string           `json:"lot_number,omitzero"`
	LowEstimate   *Money            `json:"low_estimate,omitzero"`
	HighEstimate  *Money            `json:"high_estimate,omitzero"`
	ConsignorID   *string           `json:"consignor_id,omitzero"`
	LinkGroup     *string           `json:"link_group,omitzero"`
	Details       map[string]string `json:"details,omitempty"` // merged; an empty value removes its column
	Extra         map[string]string `json:"extra,omitempty"`   // likewise
}

// Amend changes any term that a Patch names before the first bid, and afterwards what is fair to bidders.
// A patch that changes nothing gives no event.
type Amend struct {
	Patch Patch `json:"patch"`
	Cause `json:"cause,omitzero"`
}

// AuctionAmended holds the patch as it was asked for, and the whole terms that result.
// A moved close and a reserve lowered under bids follow as their own events.
type AuctionAmended struct {
	Patch    Patch    `json:"patch"`
	Changed  []string `json:"changed"`
	Terms    Terms    `json:"terms"`
	StartsAt Instant  `json:"starts_at,omitzero"`
	Cause    `json:"cause,omitzero"`
}

func (*AuctionAmended) Type() EventType { return "AuctionAmended" }

func (e *AuctionAmended) evolve(a *Auction, at Instant) {
	a.Terms = &e.Terms
	if e.StartsAt != a.StartsAt {
		a.start(e.StartsAt, at)
	}
}

func (c Amend) decide(s *State, f Facts) ([]Event, error) {
	terms, err := c.Patch.apply(*s.Terms)
	if err != nil {
		return nil, err
	}
	var also []Command
	if s.BidCount > 0 && terms.ReservePrice < s.Terms.ReservePrice {
		also = append(also, LowerReserve{terms.ReservePrice, c.Cause})
		terms.ReservePrice = s.Terms.ReservePrice
	}
	startsAt, endsAt := s.StartsAt, s.EndsAt
	set(&startsAt, c.Patch.StartsAt)
	set(&endsAt, c.Patch.EndsAt)
	if endsAt != s.EndsAt {
		also = append(also, Reschedule{EndsAt: endsAt, Cause: c.Cause})
	}

	var events []Event
	if changed := changedFields(s.Terms, &terms, startsAt != s.StartsAt); len(changed) > 0 {
		if err := cmp.Or(s.mustBeOpen(), s.mayChange(&terms, changed)); err != nil {
			return nil, err
		}
		events = append(events, &AuctionAmended{c.Patch, changed, terms, startsAt, c.stamped(f)})
	}
	if startsAt != s.StartsAt {
		if err := validateSchedule(startsAt, endsAt, s.clockAt(f.ReceivedAt)); err != nil {
			return nil, err
		}
	}
	amended := *s
	amended.StartsAt = startsAt
	for _, command := range also {
		more, err := command.decide(&amended, f)
		if err != nil {
			return nil, err
		}
		events = append(events, more...)
	}
	return events, nil
}

func (p *Patch) apply(t Terms) (Terms, error) {
	set(&t.Title, p.Title)
	set(&t.Description, p.Description)
	set(&t.Category, p.Category)
	set(&t.Images, p.Images)
	set(&t.SellerID, p.SellerID)
	set(&t.Currency, p.Currency)
	set(&t.StartingPrice, p.StartingPrice)
	set(&t.ReservePrice, p.ReservePrice)
	set(&t.BuyNowPrice, p.BuyNowPrice)
	set(&t.BuyNowUntil, p.BuyNowUntil)
	set(&t.Preset, p.Preset)
	set(&t.Lot.Number, p.LotNumber)
	set(&t.Lot.LowEstimate, p.LowEstimate)
	set(&t.Lot.HighEstimate, p.HighEstimate)
	set(&t.Lot.ConsignorID, p.ConsignorID)
	set(&t.Lot.LinkGroup, p.LinkGroup)
	t.Lot.Details, t.Lot.Extra = merged(t.Lot.Details, p.Details), merged(t.Lot.Extra, p.Extra)
	if p.Metadata != nil {
		t.Metadata = p.Metadata
	}

	var err error
	if t.Rules, err = t.Format.Rules(t.Rules, p.Preset, *cmp.Or(p.Rules, &Overrides{})); err != nil {
		return t, err
	}
	return t, t.Validate()
}

func merged(columns, changes map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, columns)
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
	if len(all) == 0 {
		return nil
	}
	return all
}

// changedFields lists, by their names in a Patch, the terms that differ.
func changedFields(a, b *Terms, startMoved bool) []string {
	differs := map[string]bool{
		"title":          a.Title != b.Title,
		"description":    a.Description != b.Description,
		"category":       a.Category != b.Category,
		"images":         !slices.Equal(a.Images, b.Images),
		"seller_id":      a.SellerID != b.SellerID,
		"metadata":       !sameJSON(a.Metadata, b.Metadata),
		"currency":       a.Currency != b.Currency,
		"starting_price": a.StartingPrice != b.StartingPrice,
		"reserve_price":  a.ReservePrice != b.ReservePrice,
		"buy_now_price":  a.BuyNowPrice != b.BuyNowPrice,
		"buy_now_until":  a.BuyNowUntil != b.BuyNowUntil,
		"rules":          a.Preset != b.Preset || !reflect.DeepEqual(a.Rules, b.Rules),
		"starts_at":      startMoved,
		"lot_number":     a.Lot.Number != b.Lot.Number,
		"low_estimate":   a.Lot.LowEstimate != b.Lot.LowEstimate,
		"high_estimate":  a.Lot.HighEstimate != b.Lot.HighEstimate,
		"consignor_id":   a.Lot.ConsignorID != b.Lot.ConsignorID,
		"link_group":     a.Lot.LinkGroup != b.Lot.LinkGroup,
		"details":        !maps.Equal(a.Lot.Details, b.Lot.Details),
		"extra":          !maps.Equal(a.Lot.Extra, b.Lot.Extra),
	}
	maps.DeleteFunc(differs, func(_ string, changed bool) bool { return !changed })
	return slices.Sorted(maps.Keys(differs))
}

// mayChange holds the line between housekeeping and changing what people bid on.
func (a *Auction) mayChange(to *Terms, changed []string) error {
	for _, field := range changed {
		switch {
		case a.Terms.InSale() && (field == "currency" || field == "seller_id"):
			return errShared(field)
		case field == "starts_at" && (a.Status == StatusDraft || a.Status == StatusPaused):
			return refuse(CodeAuctionNotLive, "the start cannot move while the auction is %s", a.Status)
		case a.BidCount == 0:
		default:
			if err := fairUnderBids(field, a.Terms, to); err != nil {
				return err
			}
		}
	}
	return nil
}

func fairUnderBids(field string, from, to *Terms) error {
	onlyAdded := true
	switch field {
	case "category", "metadata", "lot_number", "low_estimate", "high_estimate", "extra":
	case "description":
		onlyAdded = strings.HasPrefix(to.Description, from.Description)
	case "images":
		dropped := func(image string) bool { return !slices.Contains(to.Images, image) }
		onlyAdded = !slices.ContainsFunc(from.Images, dropped)
	case "details":
		onlyAdded = maps.Equal(merged(to.Lot.Details, from.Lot.Details), to.Lot.Details)
	case "reserve_price":
		return unfair(field, "can only be lowered")
	default:
		return unfair(field, "cannot change")
	}
	if !onlyAdded {
		return unfair(field, "can only be added to")
	}
	return nil
}
