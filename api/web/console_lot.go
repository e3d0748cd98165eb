package web

import (
	"github.com/google/uuid"

	"outcry/domain"
)

// AwaitsOperator reports whether the winner's offer has ended unpaid, and nobody has decided what follows.
func (l lot) AwaitsOperator() bool {
	return l.Status == domain.StatusClosed && l.Offer == nil && l.Rules.PaymentWindow > 0
}

// Released reports whether that offer was cancelled, so that the winner is not late and owes nothing.
func (l lot) Released() bool {
	return l.AwaitsOperator() && l.Purchase == nil && l.RelistedAs == uuid.Nil
}

// A bill is what one bidder has paid for a lot, owes, or would owe on taking their offer.
type bill struct {
	BidderID string
	domain.Charges
}

// Bill is nil for a lot with neither a buyer nor an offer.
func (l lot) Bill() *bill {
	switch {
	case l.Offer != nil:
		return &bill{l.Offer.BidderID, l.Offer.Charges}
	case l.Purchase != nil:
		return &bill{l.Purchase.BuyerID, l.Purchase.Charges}
	}
	return nil
}

// Stage is State for the staff, to whom it matters what a closed lot waits for.
func (l lot) Stage() string {
	switch {
	case l.RelistedAs != uuid.Nil:
		return "Listed again"
	case l.Released():
		return "Offer cancelled"
	case l.AwaitsOperator():
		return "Payment overdue"
	case l.Offer != nil && l.Offer.Kind != domain.OfferWinner:
		return "On offer"
	case l.Status == domain.StatusClosed:
		return "Awaiting payment"
	}
	return l.State()
}

// StageTone is the colour of Stage's badge.
func (l lot) StageTone() string {
	switch {
	case l.AwaitsOperator() && !l.Released():
		return "bad"
	case l.Offer != nil, l.Status == domain.StatusClosed:
		return "warn"
	}
	return string(l.Status)
}
