package domain

import (
	"maps"
	"slices"
	"strings"
)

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
	if err := s.mustNotBeTakenDown(); err != nil { // An erasure relies on that.
		return nil, err
	}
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
		if err := s.mayChange(&terms, changed); err != nil {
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

// mayChange holds the line between housekeeping and changing what people bid on.
func (a *Auction) mayChange(to *Terms, changed []string) error {
	for _, field := range changed {
		// A bill can be put right until it is paid, and a payout afterwards too.
		ofABill := (field == "premium" || field == "tax") && a.Settlement == nil
		switch {
		case !a.Status.Open() && (a.Outcome == nil || !ofABill && field != "commission"):
			return a.mustBeOpen()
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
	return a.mayCharge(to.over(a.SaleRates))
}

func fairUnderBids(field string, from, to *Terms) error {
	onlyAdded := true
	switch field {
	case "category", "metadata", "lot_number", "low_estimate", "high_estimate", "extra":
	case "running_order", "external_id":
	case "premium", "tax", "commission": // mayCharge has the rule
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
