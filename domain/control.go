package domain

import "cmp"

func (a *Auction) mustBeOpen() error {
	if !a.Status.Open() {
		return refuse(CodeAuctionClosed, "the auction is %s", a.Status)
	}
	return nil
}

// Pause stops a live auction's clock.
type Pause struct {
	Cause `json:"cause,omitzero"`
}

// AuctionPaused stops the clock at the time when the command was received.
type AuctionPaused Pause

func (*AuctionPaused) Type() EventType { return "AuctionPaused" }

func (e *AuctionPaused) evolve(a *Auction, _ Instant) {
	a.Status, a.PausedAt = StatusPaused, e.ReceivedAt
}

func (c Pause) decide(s *State, f Facts) ([]Event, error) {
	if s.Status != StatusLive {
		return nil, cmp.Or(s.mustBeOpen(), refuse(CodeAuctionNotLive, "the auction is %s", s.Status))
	}
	return []Event{&AuctionPaused{c.stamped(f)}}, nil
}

func (a *Auction) pausedAt(t Instant) bool {
	return t >= a.PausedAt && (a.Status == StatusPaused || t < a.ResumedAt)
}

// Resume starts the clock again, with the time that was left. With PausedAt it ends only the pause that began
// then, so that the lots which a sale's pause stopped can be told from those stopped for reasons of their own.
type Resume struct {
	PausedAt Instant `json:"paused_at,omitzero"`
	Cause    `json:"cause,omitzero"`
}

// AuctionResumed ends a pause.
type AuctionResumed struct {
	EndsAt Instant `json:"ends_at"`
	Cause  `json:"cause,omitzero"`
}

func (*AuctionResumed) Type() EventType { return "AuctionResumed" }

func (e *AuctionResumed) evolve(a *Auction, at Instant) {
	a.Status, a.ResumedAt = StatusLive, e.ReceivedAt
	a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
}

func (c Resume) decide(s *State, f Facts) ([]Event, error) {
	if s.Status != StatusPaused {
		return nil, cmp.Or(s.mustBeOpen(), refuse(CodeNotPaused, "the auction is %s, not paused", s.Status))
	}
	if c.PausedAt != 0 && c.PausedAt != s.PausedAt {
		return nil, refuse(CodeNotPaused, "the auction was paused at another time")
	}
	return []Event{&AuctionResumed{s.EndsAt + max(0, f.ReceivedAt-s.PausedAt), c.stamped(f)}}, nil
}

// Reschedule moves the close to EndsAt or, without that, by By. It can come earlier
// only while there are no bids.
type Reschedule struct {
	EndsAt Instant `json:"ends_at,omitzero"`
	By     Millis  `json:"by_ms,omitzero"`
	Cause  `json:"cause,omitzero"`
}

// AuctionRescheduled moves the close at an operator's wish.
type AuctionRescheduled struct {
	From   Instant `json:"from"`
	EndsAt Instant `json:"ends_at"`
	Cause  `json:"cause,omitzero"`
}

func (*AuctionRescheduled) Type() EventType { return "AuctionRescheduled" }

func (e *AuctionRescheduled) evolve(a *Auction, at Instant) {
	a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
}

// Target returns the close that the command asks of an open auction.
func (c Reschedule) Target(a *Auction) (Instant, error) {
	return cmp.Or(c.EndsAt, a.EndsAt.after(c.By)), cmp.Or(a.mustBeOpen(), within("by_ms", c.By, -366*day, 366*day))
}

func (c Reschedule) decide(s *State, f Facts) ([]Event, error) {
	endsAt, err := c.Target(&s.Auction)
	switch {
	case err != nil:
		return nil, err
	case s.Status == StatusDraft:
		return nil, refuse(CodeAuctionNotLive, "a draft takes its times from its sale")
	case endsAt == s.EndsAt:
		return nil, nil
	case endsAt < s.EndsAt && s.BidCount > 0:
		return nil, unfair("ends_at", "cannot move earlier")
	}
	if err := validateSchedule(s.StartsAt, endsAt, s.clockAt(f.ReceivedAt)); err != nil {
		return nil, err
	}
	return []Event{&AuctionRescheduled{s.EndsAt, endsAt, c.stamped(f)}}, nil
}

// clockAt returns what the auction's own clock shows at t: it stands still in a pause.
func (a *Auction) clockAt(t Instant) Instant {
	if a.Status == StatusPaused {
		return a.PausedAt
	}
	return t
}

// Withdraw ends an open auction without an outcome.
type Withdraw struct {
	Cause `json:"cause,omitzero"`
}

// AuctionWithdrawn is final.
type AuctionWithdrawn Withdraw

func (*AuctionWithdrawn) Type() EventType { return "AuctionWithdrawn" }

func (*AuctionWithdrawn) evolve(a *Auction, _ Instant) { a.Status = StatusWithdrawn }

func (c Withdraw) decide(s *State, f Facts) ([]Event, error) {
	if err := s.mustBeOpen(); err != nil {
		return nil, err
	}
	return []Event{&AuctionWithdrawn{c.stamped(f)}}, nil
}

func unfair(field, what string) error {
	return &Refusal{CodeUnfairToBidders, field + " " + what + " once there are bids", field}
}
