package domain

import (
	"cmp"
	"slices"
)

// A Purchase binds a buyer to the lot: the winner from the close on, and anyone else once they have paid.
// It outlasts the payment window, and ends when the lot is cancelled, given up or passed to another.
type Purchase struct {
	Kind    OfferKind `json:"kind"`
	BuyerID string    `json:"buyer_id"`
	Price   Money     `json:"price"`
}

// A Settlement is a purchase that has been paid for. Only a correction of the price changes its charges.
type Settlement struct {
	Purchase
	Charges  Charges `json:"charges"`
	PaidAt   Instant `json:"paid_at"`
	Sequence int64   `json:"sequence"` // of the payment
}

// A Refund is money that a correction or a cancellation has left owing to someone who had paid.
type Refund struct {
	BidderID string `json:"bidder_id"`
	Amount   Money  `json:"amount"`
	Payment  int64  `json:"payment"` // its sequence
}

// Buyer returns who has bought the lot, or has won it and may still pay, and at what price.
func (a *Auction) Buyer() (bidderID string, price Money) {
	if a.Purchase == nil || a.Relisted() {
		return "", 0
	}
	return a.Purchase.BuyerID, a.Purchase.Price
}

// Party returns the buyer or, without one, the holder of the open offer.
func (a *Auction) Party() (bidderID string, price Money) {
	if a.Offer != nil {
		return a.Offer.BidderID, a.Offer.Amount
	}
	return a.Buyer()
}

// Charges returns what the party has paid, owes, or would owe on taking their offer. It is zero without one.
func (a *Auction) Charges() Charges {
	if a.Settlement != nil {
		return a.Settlement.Charges
	}
	return a.ChargesFor(a.Party())
}

// OwedBack adds up a bidder's refunds.
func (a *Auction) OwedBack(bidderID string) (sum Money) {
	for _, refund := range a.Refunds {
		if refund.BidderID == bidderID {
			sum += refund.Amount
		}
	}
	return sum
}

// DueFrom reports whether a bidder is bound to the lot and has yet to pay.
func (a *Auction) DueFrom(bidderID string) bool {
	buyer, _ := a.Buyer()
	return buyer != "" && buyer == bidderID && a.Settlement == nil
}

// Overdue reports whether the winner's payment window has passed, and their payment would still be taken.
func (a *Auction) Overdue() bool {
	buyer, _ := a.Buyer()
	return a.DueFrom(buyer) && a.Offer == nil && a.Terms.Rules.PaymentWindow > 0
}

var errOfferExpired = refuse(CodeOfferExpired, "this bidder's offer has expired")

// Pay reports that a bidder has paid. No money moves here.
type Pay struct {
	BidderID string `json:"bidder_id"`
	Total    *Money `json:"total,omitzero"` // if set, the charges must come to this
	Cause    `json:"cause,omitzero"`
}

// OfferPaid settles the auction with its real buyer and price.
type OfferPaid struct {
	Kind     OfferKind `json:"kind"`
	BidderID string    `json:"bidder_id"`
	Amount   Money     `json:"amount"`
	Cause    `json:"cause,omitzero"`
}

func (*OfferPaid) Type() EventType { return "OfferPaid" }

func (e *OfferPaid) evolve(a *Auction, at Instant) {
	a.Status, a.Offer, a.Purchase = StatusSettled, nil, &Purchase{e.Kind, e.BidderID, e.Amount}
	a.Settlement = &Settlement{*a.Purchase, a.ChargesFor(e.BidderID, e.Amount), at, a.Sequence}
}

func (c Pay) decide(s *State, f Facts) ([]Event, error) {
	paid := &OfferPaid{BidderID: c.BidderID, Cause: c.stamped(f)}
	events := []Event{paid}
	switch buyer, _ := s.Buyer(); {
	case s.Offer != nil && s.Offer.BidderID == c.BidderID:
		paid.Kind, paid.Amount = s.Offer.Kind, s.Offer.Amount
	case s.DueFrom(c.BidderID):
		if paid.Kind, paid.Amount = s.Purchase.Kind, s.Purchase.Price; s.StruckID == c.BidderID {
			events = append(events, &StrikeRemoved{c.BidderID, paid.Cause})
		}
	case s.Status == StatusCancelled:
		return nil, refuse(CodeNotPayable, "the sale of this lot was cancelled")
	case buyer != c.BidderID && slices.Contains(s.Lapsed, c.BidderID):
		return nil, errOfferExpired
	default:
		return nil, refuse(CodeNotPayable, "this bidder has nothing to pay for this lot")
	}
	if err := checkTotal(c.Total, s.Charges().Total); err != nil {
		return nil, err
	}
	return events, nil
}

func checkTotal(reported *Money, due Money) error {
	if reported == nil || *reported == due {
		return nil
	}
	return refuseField(CodeTotalMismatch, "total", "total is %d, but %d is due", *reported, due)
}

// ReversePayment takes back a payment that was reported in error.
type ReversePayment struct {
	Promise
	Cause `json:"cause,omitzero"`
}

// PaymentReversed puts the lot back as it was before the payment. A new offer follows, since its holder was told
// that they had paid: a winner is bound as before, and anyone else is free again to decline.
type PaymentReversed struct {
	Purchase
	Blocked []string `json:"blocked,omitempty"` // the payer, if that kept them from a new offer
	Cause   `json:"cause,omitzero"`
}

func (*PaymentReversed) Type() EventType { return "PaymentReversed" }

func (e *PaymentReversed) evolve(a *Auction, _ Instant) {
	// Money that never came cannot be owed back.
	ofIt := func(r Refund) bool { return r.Payment == a.Settlement.Sequence }
	a.Refunds = slices.DeleteFunc(slices.Clone(a.Refunds), ofIt)
	if a.Correction != nil {
		a.Correction = new(*a.Correction)
		a.Correction.Refund = nil
	}
	a.Status, a.Settlement = StatusClosed, nil
	if e.Kind != OfferWinner {
		a.Purchase = nil
	}
	if e.Kind == OfferAfterSale {
		a.Status = StatusUnsold
	}
}

func (c ReversePayment) decide(s *State, f Facts) ([]Event, error) {
	if err := c.requireReason(); err != nil {
		return nil, err
	}
	if s.Settlement == nil {
		return nil, refuse(CodeNotPaid, "the lot has no payment to take back")
	}
	reversed := &PaymentReversed{Purchase: s.Settlement.Purchase, Cause: c.stamped(f)}
	if reversed.Kind == OfferWinner || !f.blocked(reversed.BuyerID) {
		return append([]Event{reversed}, s.offerAnew(reversed.Purchase, f)...), nil
	}
	if reversed.Blocked = []string{reversed.BuyerID}; reversed.Kind == OfferAfterSale {
		return []Event{reversed}, nil
	}
	return []Event{reversed, &AuctionUnsold{}}, nil
}

// offerAnew gives a full window in which to pay. A winner under rules with no window needs none.
func (s *State) offerAnew(p Purchase, f Facts) []Event {
	if p.Kind == OfferWinner && s.Terms.Rules.PaymentWindow == 0 {
		return nil
	}
	return []Event{s.offer(Offer{p.Kind, p.BuyerID, p.Price, s.defaultExpiry(f)})}
}

func (a *Auction) defaultExpiry(f Facts) Instant {
	return f.DecidedAt.after(cmp.Or(a.Terms.Rules.PaymentWindow, presets[PresetStandard].PaymentWindow))
}
