// Package results says who bought each lot of a sale and for how much, and adds that up into the sale's results, its
// buyers' invoices and its consignors' payouts. It is a pure function of the lots' states, and works out no charge.
package results

import "outcry/domain"

// A Status is how a lot has fared.
type Status string

// The statuses. The first three have a buyer and a price, and so has Unpaid while a late payment would be taken.
const (
	Paid            Status = "paid"
	AwaitingPayment Status = "awaiting_payment"
	Sold            Status = "sold" // and not yet paid, under rules with no payment window
	Unpaid          Status = "unpaid"
	Offered         Status = "offered"
	Cancelled       Status = "cancelled" // by an operator, or by a correction after which nobody else bought
	NoBids          Status = "no_bids"
	UnderReserve    Status = "under_reserve"
	Withdrawn       Status = "withdrawn"
	Open            Status = "open"
)

// Fate says how an auction has fared. It names a buyer only where they are bound, and an offer binds nobody until it
// is paid. So it never returns Offered. The price is for one unit.
func Fate(a *domain.Auction) (status Status, buyerID string, price domain.Money) {
	switch buyerID, price = a.Buyer(); {
	case buyerID == "":
		status = withoutBuyer(a)
	case a.Settlement != nil:
		status = Paid
	case a.Overdue():
		status = Unpaid
	case a.Offer != nil:
		status = AwaitingPayment
	default:
		status = Sold
	}
	return status, buyerID, price
}

func withoutBuyer(a *domain.Auction) Status {
	switch {
	case a.Status.Open():
		return Open
	case a.Status == domain.StatusWithdrawn:
		return Withdrawn
	case a.Status == domain.StatusCancelled:
		return Cancelled
	case a.BidCount == 0:
		return NoBids
	case a.Outcome.Result != domain.ResultSold, a.Lead.BidderID == "", a.Lead.Price < a.Terms.ReservePrice:
		return UnderReserve // at the close, or once a correction had voided the better bids
	case a.Undone, a.Lead.BidderID != a.Outcome.WinnerID:
		return Cancelled
	}
	return Unpaid
}
