package domain

import "slices"

// An OfferKind says why a bidder may buy.
type OfferKind string

// The kinds of offer.
const (
	OfferWinner     OfferKind = "winner"
	OfferRunnerUp   OfferKind = "runner_up"
	OfferAfterSale  OfferKind = "after_sale" // an operator's offer of an unsold lot
	OfferCorrection OfferKind = "correction" // one that cannot bind its buyer
)

// An Offer lets one bidder buy at one price until it expires.
type Offer struct {
	Kind      OfferKind `json:"kind"`
	BidderID  string    `json:"bidder_id"`
	Amount    Money     `json:"amount"`
	ExpiresAt Instant   `json:"expires_at"`
}

// OfferMade opens an offer.
type OfferMade struct {
	Offer
	Blocked   []string `json:"blocked,omitempty"` // higher bidders passed over for being blocked
	Cause     `json:"cause,omitzero"`
	TaxExempt bool `json:"tax_exempt,omitzero"`
}

func (*OfferMade) Type() EventType { return "OfferMade" }

func (e *OfferMade) evolve(a *Auction, at Instant) {
	if a.Offer, a.DeadlineSetAt = &e.Offer, at; e.Kind != OfferWinner {
		a.Purchase = nil
	}
	a.exempt(e.BidderID, e.TaxExempt)
}

func (s *State) offer(offer Offer) *OfferMade {
	return &OfferMade{Offer: offer, TaxExempt: s.isExempt(offer.BidderID)}
}

// OfferExpired ends an offer that was not paid in time.
type OfferExpired struct {
	Offer
	Blocked []string `json:"blocked,omitempty"` // as in OfferMade, for the runner-up that was looked for
}

func (*OfferExpired) Type() EventType { return "OfferExpired" }

func (e *OfferExpired) evolve(a *Auction, _ Instant) {
	a.Offer, a.Lapsed = nil, append(slices.Clip(a.Lapsed), e.BidderID)
}

// StrikeGiven marks a winner who did not pay.
type StrikeGiven struct {
	BidderID string `json:"bidder_id"`
}

func (*StrikeGiven) Type() EventType { return "StrikeGiven" }

func (e *StrikeGiven) evolve(a *Auction, _ Instant) { a.StruckID = e.BidderID }

// AuctionUnsold ends a closed auction for which nobody paid. Unless an operator gave it up, or its rules pass it on
// automatically, a winner who is still bound may pay late.
type AuctionUnsold struct {
	Cause `json:"cause,omitzero"`
}

func (*AuctionUnsold) Type() EventType { return "AuctionUnsold" }

func (e *AuctionUnsold) evolve(a *Auction, _ Instant) {
	if a.Status = StatusUnsold; e.Cause != (Cause{}) || a.Terms.Rules.SecondChance == SecondChanceAutomatic {
		a.Purchase = nil
	}
}

func (s *State) expireOffer(f Facts) []Event {
	next, blocked := s.afterUnpaidOffer(f)
	events := []Event{&OfferExpired{Offer: *s.Offer, Blocked: blocked}}
	if s.Offer.Kind == OfferWinner {
		events = append(events, &StrikeGiven{BidderID: s.Offer.BidderID})
	}
	return append(events, next...)
}

// afterUnpaidOffer returns what follows when the open offer ends without payment.
func (s *State) afterUnpaidOffer(f Facts) (events []Event, blocked []string) {
	rules := &s.Terms.Rules
	if s.Offer.Kind == OfferAfterSale {
		return nil, nil
	}
	if s.Offer.Kind != OfferWinner || rules.SecondChance == SecondChanceOff {
		return []Event{&AuctionUnsold{}}, nil
	}
	runnerUp, blocked := s.runnerUp(f)
	switch {
	case runnerUp == "":
		return []Event{&AuctionUnsold{}}, blocked
	case rules.SecondChance == SecondChanceManual:
		return nil, blocked
	}
	made := s.offer(Offer{OfferRunnerUp, runnerUp, s.Ledger[runnerUp].Ceiling, s.defaultExpiry(f)})
	made.Blocked = blocked
	return []Event{made}, blocked
}

// runnerUp returns the best bidder after the winner whose ceiling reaches the
// reserve, or "", and the better ones that it passed over for being blocked.
func (s *State) runnerUp(f Facts) (bidderID string, blocked []string) {
	for _, bidder := range s.Ledger.ranked() {
		switch {
		case bidder.id == s.Outcome.WinnerID:
		case bidder.Ceiling < s.Terms.ReservePrice:
			return "", blocked
		case f.blocked(bidder.id):
			blocked = append(blocked, bidder.id)
		default:
			return bidder.id, blocked
		}
	}
	return "", blocked
}

// AwaitsOperator reports whether the winner's offer has ended unpaid and the next
// move, under a manual second chance, is an operator's.
func (a *Auction) AwaitsOperator() bool {
	return a.Status == StatusClosed && a.Offer == nil && a.Terms.Rules.PaymentWindow > 0
}

// Decline turns down an offer. A winner cannot: their bid binds them.
type Decline struct {
	BidderID string `json:"bidder_id"`
	Cause    `json:"cause,omitzero"`
}

// OfferDeclined ends an offer at its holder's wish, without a strike.
type OfferDeclined struct {
	Offer
	Cause `json:"cause,omitzero"`
}

func (*OfferDeclined) Type() EventType { return "OfferDeclined" }

func (*OfferDeclined) evolve(a *Auction, _ Instant) { a.Offer = nil }

func (c Decline) decide(s *State, f Facts) ([]Event, error) {
	holds := s.Offer != nil && s.Offer.BidderID == c.BidderID
	switch {
	case !holds && slices.Contains(s.Lapsed, c.BidderID):
		return nil, errOfferExpired
	case !holds:
		return nil, refuse(CodeNoOpenOffer, "this bidder has no open offer to decline")
	case s.Offer.Kind == OfferWinner:
		return nil, refuse(CodeNoOpenOffer, "a winning bid is binding and cannot be declined")
	}
	next, _ := s.afterUnpaidOffer(f)
	return append([]Event{&OfferDeclined{*s.Offer, c.stamped(f)}}, next...), nil
}
