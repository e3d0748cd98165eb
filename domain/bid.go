package domain

import "cmp"

// A Bid is what a bidder sent. An amount of 0 was left out.
type Bid struct {
	BidderID       string `json:"bidder_id"`
	IdempotencyKey string `json:"idempotency_key"`
	Amount         Money  `json:"amount,omitzero"`     // the price goes at least here
	MaxAmount      Money  `json:"max_amount,omitzero"` // secret; the engine bids up to here
	BuyNow         bool   `json:"buy_now,omitzero"`    // Amount must be the buy-now price
	EnteredBy      string `json:"entered_by,omitzero"` // for an absentee bid, the staff who entered it
}

// Ceiling is the most that the bid can cost.
func (b Bid) Ceiling() Money { return max(b.Amount, b.MaxAmount) }

// Repeats reports whether b asks for the same as an earlier bid with its key.
func (b Bid) Repeats(first Bid) bool {
	first.EnteredBy = b.EnteredBy
	return b == first
}

// Validate finds what makes a bid malformed. Such a bid never becomes an event.
func (b Bid) Validate() error {
	if err := cmp.Or(
		ValidateID("bidder_id", b.BidderID),
		requiredText("idempotency_key", b.IdempotencyKey, MaxKeyLength),
		ValidateText("entered_by", b.EnteredBy, 2*MaxLabelLength),
		within("amount", b.Amount, 0, maxSentAmount),
		within("max_amount", b.MaxAmount, 0, maxSentAmount),
	); err != nil {
		return err
	}
	switch {
	case b.Ceiling() == 0:
		return invalid("amount", "or max_amount must be above 0")
	case b.MaxAmount != 0 && b.MaxAmount < b.Amount:
		return invalid("max_amount", "must not be under amount")
	case b.BuyNow && b.MaxAmount != 0:
		return invalid("max_amount", "cannot be sent with buy_now")
	}
	return nil
}

// maxSentAmount is the largest integer that every JSON reader holds exactly. An
// amount between MaxMoney and this is well formed, and refused as too high.
const maxSentAmount Money = 1<<53 - 1

// An Account is a bidder's standing with the sale that a lot belongs to.
type Account struct {
	Unapproved bool  `json:"unapproved,omitzero"`
	Limit      Money `json:"limit,omitzero"`     // 0: none
	Committed  Money `json:"committed,omitzero"` // on the sale's other lots; as secret as a maximum
	TaxExempt  bool  `json:"tax_exempt,omitzero"`
}

// An Attempt is what both kinds of bid event record: the bid, the facts it met,
// and the public state right after it. So the event alone answers a retry, and tells what is secret.
type Attempt struct {
	Bid
	Format     Format  `json:"format,omitzero"`
	ReceivedAt Instant `json:"received_at"`
	DecidedAt  Instant `json:"decided_at"`
	Account    Account `json:"account,omitzero"`

	Leading    bool    `json:"leading"`
	Price      Money   `json:"price,omitzero"`
	MinNextBid Money   `json:"min_next_bid"`
	Reserve    Reserve `json:"reserve,omitzero"`
	EndsAt     Instant `json:"ends_at"` // after any extension that the bid caused
}

// BidPlaced is an accepted bid. Without Leading, it was outbid at once or nobody is known to lead.
type BidPlaced struct {
	Attempt
	Alias int `json:"alias"`
}

func (*BidPlaced) Type() EventType { return "BidPlaced" }

func (e *BidPlaced) evolve(a *Auction, _ Instant) {
	switch {
	case e.BidderID == a.Lead.BidderID && !e.BuyNow:
		a.Lead.Ceiling = max(a.Lead.Ceiling, e.Ceiling())
	case e.Leading:
		a.Lead = Lead{BidderID: e.BidderID, Alias: e.Alias, Ceiling: e.Ceiling()}
	}
	a.Lead.Price = e.Price
	a.BidCount++
	a.Bidders = max(a.Bidders, e.Alias)
}

// BidRejected is a refused bid. It changes nothing else.
type BidRejected struct {
	Attempt
	Code Code `json:"code"`
}

func (*BidRejected) Type() EventType { return "BidRejected" }

func (*BidRejected) evolve(*Auction, Instant) {}

// PlaceBid gives a BidPlaced or a BidRejected first, then whatever the bid caused.
type PlaceBid struct{ Bid }

func (c PlaceBid) decide(s *State, f Facts) ([]Event, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if !s.Public() {
		return nil, ErrNoAuction
	}
	at, format := s.Terms.Rules.TimeOf(f.ReceivedAt, f.DecidedAt), s.Terms.format()
	if code := cmp.Or(s.refusesBidder(c.BidderID, at, f), format.refuses(s, c.Bid, f.Account)); code != "" {
		return []Event{&BidRejected{Attempt: s.attempt(c.Bid, s.Lead, f), Code: code}}, nil
	}

	alias := s.aliasFor(c.BidderID)
	if c.BuyNow {
		lead := Lead{c.BidderID, alias, c.Amount, c.Amount}
		return append([]Event{&BidPlaced{s.attempt(c.Bid, lead, f), alias}}, s.close(lead, false, f)...), nil
	}
	lead := format.leadAfter(s.Terms, s.Lead, c.Bid, alias)
	placed := &BidPlaced{s.attempt(c.Bid, lead, f), alias}
	if extended := s.softClose(lead, at); extended != nil {
		placed.EndsAt = extended.EndsAt
		return []Event{placed, extended}, nil
	}
	return []Event{placed}, nil
}

func (a *Auction) attempt(bid Bid, lead Lead, f Facts) Attempt {
	return Attempt{
		Bid: bid, Format: a.Terms.Format, ReceivedAt: f.ReceivedAt, DecidedAt: f.DecidedAt, Account: f.Account,
		Leading: lead.BidderID == bid.BidderID, Price: lead.Price, Reserve: a.Terms.reserveAt(lead.Price),
		MinNextBid: a.Terms.format().minNextBid(a.Terms, lead), EndsAt: a.EndsAt,
	}
}

func (a *Auction) refusesBidder(bidderID string, at Instant, f Facts) Code {
	switch {
	case !a.Status.Open(), a.Status != StatusPaused && at >= a.EndsAt:
		return CodeAuctionClosed
	case at < a.StartsAt, a.pausedAt(at):
		return CodeAuctionNotLive
	case a.Terms.sells(bidderID):
		return CodeSellerCannotBid
	case f.blocked(bidderID):
		return CodeBidderBlocked
	case f.Account.Unapproved:
		return CodeBidderNotApproved
	}
	return ""
}

// BuyNowPrice is what ends the auction at once, or 0 when that is not on offer.
func (a *Auction) BuyNowPrice() Money {
	untilReserve := a.Terms.BuyNowUntil == UntilReserveMet && a.Reserve() == ReserveUnmet
	if a.Status.Open() && (a.BidCount == 0 || untilReserve) {
		return a.Terms.BuyNowPrice
	}
	return 0
}

func (a Account) refuses(bid Bid, t *Terms) Code {
	if a.Limit > 0 && bid.Ceiling() > a.room(t) {
		return CodeOverSpendingLimit
	}
	return ""
}

// room returns the highest price at which the lot's hammer fits in the limit.
func (a Account) room(t *Terms) Money { return (a.Limit - a.Committed) / Money(t.Units()) }
