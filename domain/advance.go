package domain

import "cmp"

// Advance takes the one step that is due by To, if there is one: the start, the
// close or an offer's expiry. Repeat it until it gives no event.
//
// The caller vouches that nothing stamped before To is still to be decided.
type Advance struct{ To Instant }

// AuctionStarted makes a scheduled auction live.
type AuctionStarted struct{}

func (*AuctionStarted) Type() EventType { return "AuctionStarted" }

func (*AuctionStarted) evolve(a *Auction, _ Instant) { a.Status = StatusLive }

// A Result says how bidding ended.
type Result string

// The results of a close.
const (
	ResultSold         Result = "sold"
	ResultNoBids       Result = "no_bids"
	ResultUnderReserve Result = "under_reserve"
)

// AuctionClosed ends bidding, once. Only a sold auction has a winner and a price.
type AuctionClosed struct {
	Result   Result  `json:"result"`
	WinnerID string  `json:"winner_id,omitzero"`
	Price    Money   `json:"price,omitzero"`
	EndsAt   Instant `json:"ends_at"`
	Lead     Lead    `json:"lead,omitzero"` // if it was not known before

	TaxExempt bool `json:"tax_exempt,omitzero"` // the winner
}

func (*AuctionClosed) Type() EventType { return "AuctionClosed" }

func (e *AuctionClosed) evolve(a *Auction, at Instant) {
	a.Status, a.Outcome = StatusUnsold, &Outcome{e.Result, e.WinnerID, e.Price, at}
	if e.Result == ResultSold {
		a.Status, a.Lead = StatusClosed, cmp.Or(e.Lead, a.Lead)
		a.Purchase = &Purchase{OfferWinner, e.WinnerID, e.Price}
		a.exempt(e.WinnerID, e.TaxExempt)
	}
}

func (c Advance) decide(s *State, f Facts) ([]Event, error) {
	switch due := s.Due(); {
	case due == 0 || due > c.To:
		return nil, nil
	case s.Offer != nil:
		return s.expireOffer(f), nil
	case s.Status == StatusScheduled:
		return []Event{&AuctionStarted{}}, nil
	}
	best := s.Terms.format().award(s)
	return s.close(best, best != s.Lead, f), nil
}

// close ends the bidding with a lead. If the bids have not shown that lead, a sale reveals it.
func (s *State) close(lead Lead, hidden bool, f Facts) []Event {
	switch {
	case lead.BidderID == "":
		return []Event{&AuctionClosed{Result: ResultNoBids, EndsAt: s.EndsAt}}
	case s.Terms.reserveAt(lead.Price) == ReserveUnmet:
		return []Event{&AuctionClosed{Result: ResultUnderReserve, EndsAt: s.EndsAt}}
	}
	closed := &AuctionClosed{Result: ResultSold, WinnerID: lead.BidderID, Price: lead.Price, EndsAt: s.EndsAt}
	if hidden {
		closed.Lead = lead
	}
	closed.TaxExempt = s.isExempt(lead.BidderID) || f.Account.TaxExempt // the account of one who buys now
	after := *s
	after.exempt(lead.BidderID, closed.TaxExempt)
	return append([]Event{closed}, after.offerAnew(Purchase{OfferWinner, lead.BidderID, lead.Price}, f)...)
}

// Due is when Advance next has something to do, or 0 for never.
func (a *Auction) Due() Instant {
	if a.Status == StatusScheduled {
		return a.StartsAt
	}
	return a.Deadline()
}

// Deadline is the time that is running out, for bidding or for an offer, or 0.
func (a *Auction) Deadline() Instant {
	switch {
	case a.Offer != nil:
		return a.Offer.ExpiresAt
	case a.clockRuns():
		return a.EndsAt
	}
	return 0
}

func (a *Auction) clockRuns() bool { return a.Status == StatusScheduled || a.Status == StatusLive }
