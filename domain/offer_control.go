package domain

import "cmp"

// MakeOffer is an operator's offer: to the runner-up while the auction awaits an
// operator, or to any of its bidders once it is unsold. Zero fields take defaults.
type MakeOffer struct {
	BidderID  string  `json:"bidder_id,omitzero"`
	Amount    Money   `json:"amount,omitzero"`
	ExpiresAt Instant `json:"expires_at,omitzero"`
	Promise
	Cause `json:"cause,omitzero"`
}

func (c MakeOffer) decide(s *State, f Facts) ([]Event, error) {
	c.ExpiresAt = cmp.Or(c.ExpiresAt, s.defaultExpiry(f))
	err := cmp.Or(
		within("amount", c.Amount, 0, s.Terms.mostForAUnit()), future("expires_at", c.ExpiresAt, f.ReceivedAt),
	)
	if err != nil {
		return nil, err
	}
	switch {
	case s.Relisted():
		return nil, errRelisted(CodeCannotOffer)
	case s.AwaitsOperator():
		return c.toRunnerUp(s, f)
	case s.Status == StatusUnsold && s.Offer == nil:
		return c.afterSale(s, f)
	}
	return nil, refuse(CodeCannotOffer,
		"an offer needs an unsold lot or a winner who did not pay, and no other open offer")
}

func (c MakeOffer) toRunnerUp(s *State, f Facts) ([]Event, error) {
	runnerUp, blocked := s.runnerUp(f)
	ceiling := s.Ledger[runnerUp].Ceiling
	switch {
	case runnerUp == "":
		return nil, refuse(CodeCannotOffer, "there is no runner-up; mark the lot unsold")
	case c.BidderID != "" && c.BidderID != runnerUp:
		return nil, refuse(CodeCannotOffer, "that bidder is not the runner-up")
	case c.Amount > ceiling:
		return nil, refuse(CodeCannotOffer, "the amount is above the runner-up's highest bid")
	}
	made := s.offer(Offer{OfferRunnerUp, runnerUp, cmp.Or(c.Amount, ceiling), c.ExpiresAt})
	made.Blocked, made.Cause = blocked, c.stamped(f)
	return []Event{made}, nil
}

// afterSale never compares the amount with the bidder's ceiling, and defaults to no
// more than the last price, if there was one: either would give away a maximum that was not reached.
func (c MakeOffer) afterSale(s *State, f Facts) ([]Event, error) {
	if err := ValidateID("bidder_id", c.BidderID); err != nil {
		return nil, err
	}
	ceiling := s.Ledger[c.BidderID].Ceiling
	if ceiling == 0 || f.blocked(c.BidderID) {
		return nil, refuse(CodeCannotOffer, "that bidder has no standing bid on this lot, or is blocked")
	}
	lastPrice := cmp.Or(s.Lead.Price, ceiling)
	made := s.offer(Offer{OfferAfterSale, c.BidderID, cmp.Or(c.Amount, min(ceiling, lastPrice)), c.ExpiresAt})
	made.Cause = c.stamped(f)
	return []Event{made}, nil
}

var errNoOpenOffer = refuse(CodeNoOpenOffer, "the auction has no open offer")

// ExtendOffer gives the open offer more time.
type ExtendOffer struct {
	ExpiresAt Instant `json:"expires_at"`
	Cause     `json:"cause,omitzero"`
}

// OfferExtended moves an offer's expiry, for an operator or for an outage.
type OfferExtended struct {
	From      Instant `json:"from"`
	ExpiresAt Instant `json:"expires_at"`
	Outage    Outage  `json:"outage,omitzero"`
	Cause     `json:"cause,omitzero"`
	Revision  int `json:"revision,omitzero"` // of the outage rule that decided it
}

func (*OfferExtended) Type() EventType { return "OfferExtended" }

func (e *OfferExtended) evolve(a *Auction, _ Instant) {
	a.Offer = new(*a.Offer)
	a.Offer.ExpiresAt = e.ExpiresAt
	if e.Outage.ID != 0 {
		a.LastOutage = e.Outage
	}
}

func (e *OfferExtended) command() Command {
	if e.Outage.ID != 0 {
		return ApplyOutage{Outage: e.Outage, Format1: e.Revision == 0}
	}
	return ExtendOffer{e.ExpiresAt, e.Cause}
}

func (c ExtendOffer) decide(s *State, f Facts) ([]Event, error) {
	if s.Offer == nil {
		return nil, errNoOpenOffer
	}
	if c.ExpiresAt <= s.Offer.ExpiresAt {
		return nil, invalid("expires_at", "must be after the offer's present expiry, %s", s.Offer.ExpiresAt)
	}
	if err := plausible("expires_at", c.ExpiresAt); err != nil {
		return nil, err
	}
	return []Event{&OfferExtended{From: s.Offer.ExpiresAt, ExpiresAt: c.ExpiresAt, Cause: c.stamped(f)}}, nil
}

// CancelOffer ends the open offer as a lapse would, but frees its holder and gives no strike.
type CancelOffer struct {
	Cause `json:"cause,omitzero"`
}

// OfferCancelled ends an offer at an operator's wish.
type OfferCancelled struct {
	Offer
	Blocked []string `json:"blocked,omitempty"` // as in OfferExpired
	Cause   `json:"cause,omitzero"`
}

func (*OfferCancelled) Type() EventType { return "OfferCancelled" }

func (*OfferCancelled) evolve(a *Auction, _ Instant) { a.Offer, a.Purchase = nil, nil }

func (c CancelOffer) decide(s *State, f Facts) ([]Event, error) {
	if s.Offer == nil {
		return nil, errNoOpenOffer
	}
	next, blocked := s.afterUnpaidOffer(f)
	return append([]Event{&OfferCancelled{*s.Offer, blocked, c.stamped(f)}}, next...), nil
}

// MarkUnsold gives up on a winner who has not paid in time.
type MarkUnsold struct {
	Cause `json:"cause,omitzero"`
}

func (c MarkUnsold) decide(s *State, f Facts) ([]Event, error) {
	if !s.AwaitsOperator() && !s.Overdue() {
		return nil, refuse(CodeCannotOffer,
			"only a lot whose winner did not pay, with no open offer, can be marked unsold")
	}
	return []Event{&AuctionUnsold{c.stamped(f)}}, nil
}

// RemoveStrike takes back the strike that this auction gave.
type RemoveStrike struct {
	Cause `json:"cause,omitzero"`
}

// StrikeRemoved undoes a StrikeGiven.
type StrikeRemoved struct {
	BidderID string `json:"bidder_id"`
	Cause    `json:"cause,omitzero"`
}

func (*StrikeRemoved) Type() EventType { return "StrikeRemoved" }

func (*StrikeRemoved) evolve(a *Auction, _ Instant) { a.StruckID = "" }

func (c RemoveStrike) decide(s *State, f Facts) ([]Event, error) {
	if s.StruckID == "" {
		return nil, refuse(CodeNoStrike, "nobody has a strike from this auction")
	}
	return []Event{&StrikeRemoved{s.StruckID, c.stamped(f)}}, nil
}
