package domain

import "cmp"

// Create starts an auction's stream. A lot without a deadline is a draft.
type Create struct {
	Terms    Terms   `json:"terms"`
	StartsAt Instant `json:"starts_at,omitzero"` // 0: at once
	EndsAt   Instant `json:"ends_at,omitzero"`
	Cause    `json:"cause,omitzero"`
	Inherited
}

// Inherited is what a lot has from its sale besides its terms.
type Inherited struct {
	SaleRates Rates `json:"sale_rates,omitempty"`
	// Format 1 kept the premium in the sale's stream alone. The log supplies it on reading, and it is not hashed.
	RatesSupplied bool `json:"rates_supplied,omitzero"`
}

// AuctionCreated is the first event of every auction.
type AuctionCreated struct {
	Terms
	StartsAt Instant `json:"starts_at,omitzero"`
	EndsAt   Instant `json:"ends_at,omitzero"`
	Secret   Digest  `json:"secret"` // keeps a bidder from guessing a rival's maximum from two receipts
	Cause    `json:"cause,omitzero"`
	Inherited
}

func (*AuctionCreated) Type() EventType { return "AuctionCreated" }

func (e *AuctionCreated) evolve(a *Auction, at Instant) {
	a.Terms, a.CreatedAt, a.Status = &e.Terms, at, StatusDraft
	if !e.SaleRates.equal(Rates{}) {
		a.SaleRates = &e.SaleRates
	}
	if e.EndsAt != 0 {
		a.start(e.StartsAt, at)
		a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
	}
}

func (c Create) decide(s *State, f Facts) ([]Event, error) {
	if s.Sequence != 0 {
		return nil, ErrExists
	}
	if err := c.Terms.Validate(); err != nil {
		return nil, err
	}
	created := &AuctionCreated{Terms: c.Terms, Secret: f.Secret(), Cause: c.stamped(f), Inherited: c.Inherited}
	if draft := c.Terms.InSale() && c.EndsAt == 0; draft {
		return []Event{created}, nil
	}
	created.StartsAt, created.EndsAt = cmp.Or(c.StartsAt, f.ReceivedAt), c.EndsAt
	if err := validateSchedule(created.StartsAt, created.EndsAt, f.ReceivedAt); err != nil {
		return nil, err
	}
	return []Event{created}, nil
}

// Publish gives a draft its times and shows it to the public.
type Publish struct {
	StartsAt Instant `json:"starts_at"`
	EndsAt   Instant `json:"ends_at"`
	Cause    `json:"cause,omitzero"`
}

// AuctionPublished ends a draft.
type AuctionPublished Publish

func (*AuctionPublished) Type() EventType { return "AuctionPublished" }

func (e *AuctionPublished) evolve(a *Auction, at Instant) {
	a.start(e.StartsAt, at)
	a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
}

func (c Publish) decide(s *State, f Facts) ([]Event, error) {
	if s.Status != StatusDraft {
		return nil, refuse(CodeSalePublished, "the lot is %s, not a draft", s.Status)
	}
	if err := validateSchedule(c.StartsAt, c.EndsAt, f.ReceivedAt); err != nil {
		return nil, err
	}
	return []Event{&AuctionPublished{StartsAt: c.StartsAt, EndsAt: c.EndsAt, Cause: c.stamped(f)}}, nil
}

func (a *Auction) start(startsAt, now Instant) {
	a.StartsAt, a.Status = startsAt, StatusLive
	if startsAt > now {
		a.Status = StatusScheduled
	}
}

func validateSchedule(startsAt, endsAt, now Instant) error {
	if err := cmp.Or(future("ends_at", endsAt, now), plausible("starts_at", startsAt)); err != nil {
		return err
	}
	if endsAt <= startsAt {
		return invalid("ends_at", "must be after starts_at")
	}
	return nil
}
