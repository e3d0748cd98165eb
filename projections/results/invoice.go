package results

import (
	"cmp"

	"github.com/google/uuid"

	"outcry/domain"
)

// A Heading says which sale an invoice or a payout is for.
type Heading struct {
	SaleID    uuid.UUID `json:"sale_id"`
	SaleTitle string    `json:"sale_title"`
	Currency  string    `json:"currency"`
}

// An Item names a lot on an invoice or a payout.
type Item struct {
	AuctionID  uuid.UUID `json:"auction_id"`
	LotNumber  string    `json:"lot_number"`
	Title      string    `json:"title"`
	ExternalID string    `json:"external_id,omitzero"`
	Quantity   int64     `json:"quantity"`
}

func (l *Lot) item() Item { return Item{l.AuctionID, l.LotNumber, l.Title, l.ExternalID, l.Quantity} }

// An Invoice is all that stands between one bidder and a sale. The bidder may read it, so it names no consignor,
// commission or rival.
type Invoice struct {
	Heading
	BidderID string          `json:"bidder_id"`
	Items    []InvoiceItem   `json:"items" doc:"The lots that they have paid for or are bound to."`
	Hammer   domain.Money    `json:"hammer"`
	Premium  domain.Money    `json:"premium"`
	Tax      domain.Money    `json:"tax"`
	Total    domain.Money    `json:"total" doc:"Of the items."`
	Paid     domain.Money    `json:"paid" doc:"The total of the items that are paid for."`
	Due      domain.Money    `json:"due" doc:"The total of the others, which is what paying for the sale settles."`
	Offers   []InvoiceItem   `json:"offers" doc:"Open offers, which they may decline. These are in no sum."`
	Refunds  []InvoiceRefund `json:"refunds" doc:"What corrections have left owing to them."`
	OwedBack domain.Money    `json:"owed_back" doc:"The sum of the refunds. It is not taken off what is due."`
}

// An InvoiceItem is one lot with its charges.
type InvoiceItem struct {
	Item
	Status  Status         `json:"status" enum:"paid,awaiting_payment,sold,unpaid,offered" doc:"As in the results."`
	Price   domain.Money   `json:"price" doc:"For one unit."`
	Charges domain.Charges `json:"charges"`
	Due     domain.Money   `json:"due"`
	PayBy   domain.Instant `json:"pay_by,omitzero" doc:"When the payment window or the offer ends."`
	PaidAt  domain.Instant `json:"paid_at,omitzero"`
}

// An InvoiceRefund is what the bidder is owed back for one lot.
type InvoiceRefund struct {
	Item
	Amount domain.Money `json:"amount"`
}

// InvoiceOf returns a bidder's invoice, which is empty if none of the lots concerns them.
func InvoiceOf(sale Heading, bidderID string, lots []Lot) (Invoice, error) {
	invoice := Invoice{Heading: sale, BidderID: bidderID}
	var err error
	for i := range lots {
		err = cmp.Or(err, invoice.add(bidderID, &lots[i]))
	}
	return invoice, err
}

// Invoices returns every invoice that is not empty, by bidder.
func Invoices(sale Heading, lots []Lot) ([]Invoice, error) {
	invoices := accounts[Invoice]{}
	var err error
	for i := range lots {
		for _, bidderID := range lots[i].concerned() {
			err = cmp.Or(err, invoices.of(bidderID).add(bidderID, &lots[i]))
		}
	}
	return invoices.sorted(func(v *Invoice, id string) { v.Heading, v.BidderID = sale, id }), err
}

// concerned names, once each, the bidders on whose invoices the lot appears.
func (l *Lot) concerned() (bidderIDs []string) {
	party := l.BuyerID
	if l.Offer != nil {
		party = l.Offer.BidderID
	}
	if party != "" {
		bidderIDs = append(bidderIDs, party)
	}
	for _, refund := range l.Refunds {
		if refund.BidderID != party {
			bidderIDs = append(bidderIDs, refund.BidderID)
		}
	}
	return bidderIDs
}

// add takes in what a lot has for the bidder, if anything.
func (v *Invoice) add(bidderID string, l *Lot) (err error) {
	if o := l.Offer; o != nil && o.BidderID == bidderID {
		v.Offers = append(v.Offers,
			InvoiceItem{Item: l.item(), Status: Offered, Price: o.Price, Charges: o.Charges, PayBy: o.ExpiresAt})
	}
	for _, refund := range l.Refunds {
		if refund.BidderID == bidderID {
			v.Refunds = append(v.Refunds, InvoiceRefund{l.item(), refund.Amount})
			err = AddTo(&v.OwedBack, refund.Amount)
		}
	}
	if l.BuyerID != bidderID {
		return err
	}
	v.Items = append(v.Items, InvoiceItem{l.item(), l.Status, l.Price, l.charges(), l.Due, l.PayBy, l.PaidAt})
	v.Hammer += l.Hammer
	v.Premium += l.Premium
	v.Tax += l.Tax
	v.Paid += l.Total - l.Due
	v.Due += l.Due
	return cmp.Or(err, AddTo(&v.Total, l.Total)) // no sum above is larger
}
