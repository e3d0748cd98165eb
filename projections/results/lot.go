package results

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
)

// A Lot is one lot's result. Without a buyer, its price and all that follows from that are 0.
type Lot struct {
	AuctionID    uuid.UUID    `json:"auction_id"`
	LotNumber    string       `json:"lot_number"`
	Title        string       `json:"title"`
	ExternalID   string       `json:"external_id,omitzero"`
	ConsignorID  string       `json:"consignor_id" doc:"The sale's seller, for a lot without a consignor."`
	Status       Status       `json:"status" enum:"paid,awaiting_payment,sold,unpaid,offered,cancelled,no_bids,under_reserve,withdrawn,open"`
	LowEstimate  domain.Money `json:"low_estimate,omitzero"`
	HighEstimate domain.Money `json:"high_estimate,omitzero"`
	BidCount     int64        `json:"bid_count"`
	Quantity     int64        `json:"quantity"`

	BuyerID    string         `json:"buyer_id,omitzero"`
	Price      domain.Money   `json:"price,omitzero" doc:"For one unit."`
	Hammer     domain.Money   `json:"hammer,omitzero" doc:"The price times the quantity."`
	Premium    domain.Money   `json:"premium,omitzero"`
	Tax        domain.Money   `json:"tax,omitzero"`
	Total      domain.Money   `json:"total,omitzero" doc:"Hammer, premium and tax."`
	Due        domain.Money   `json:"due,omitzero" doc:"The total, until it is paid."`
	PayBy      domain.Instant `json:"pay_by,omitzero" doc:"While a payment window is open."`
	PaidAt     domain.Instant `json:"paid_at,omitzero"`
	Commission domain.Money   `json:"commission,omitzero"`
	Payout     domain.Money   `json:"payout,omitzero" doc:"The hammer less the commission, once the lot is paid for."`

	Offer    *Offer       `json:"offer,omitzero" doc:"If the status is offered."`
	OwedBack domain.Money `json:"owed_back,omitzero" doc:"The sum of the refunds."`
	Refunds  []Refund     `json:"refunds,omitempty"`
}

// An Offer is open, and binds nobody.
type Offer struct {
	BidderID  string         `json:"bidder_id"`
	Price     domain.Money   `json:"price"`
	Charges   domain.Charges `json:"charges"`
	ExpiresAt domain.Instant `json:"expires_at"`
}

// A Refund is all that corrections have left owing to one bidder who had paid for the lot.
type Refund struct {
	BidderID string       `json:"bidder_id"`
	Amount   domain.Money `json:"amount"`
}

// Of returns one lot's result.
func Of(a *domain.Auction) Lot {
	t := a.Terms
	l := Lot{
		AuctionID: a.ID, LotNumber: t.Lot.Number, Title: t.Title, ExternalID: t.ExternalID,
		ConsignorID: cmp.Or(t.Lot.ConsignorID, t.SellerID), Quantity: t.Units(),
		LowEstimate: t.Lot.LowEstimate, HighEstimate: t.Lot.HighEstimate, BidCount: a.BidCount,
	}
	if l.Status, l.BuyerID, l.Price = Fate(a); l.BuyerID != "" {
		l.addCharges(a)
	} else if o := a.Offer; o != nil {
		l.Status, l.Offer = Offered, &Offer{o.BidderID, o.Amount, a.Charges(), o.ExpiresAt}
	}
	for _, refund := range a.Refunds {
		all := Refund{refund.BidderID, a.OwedBack(refund.BidderID)}
		if all.Amount != 0 && !slices.Contains(l.Refunds, all) {
			l.Refunds, l.OwedBack = append(l.Refunds, all), l.OwedBack+all.Amount
		}
	}
	return l
}

func (l *Lot) addCharges(a *domain.Auction) {
	c := a.Charges()
	l.Hammer, l.Premium, l.Tax, l.Total, l.Commission = c.Hammer, c.Premium, c.Tax, c.Total, a.CommissionAt(l.Price)
	if a.Settlement != nil {
		l.PaidAt, l.Payout = a.Settlement.PaidAt, l.Hammer-l.Commission
		return
	}
	if l.Due = l.Total; a.Offer != nil {
		l.PayBy = a.Offer.ExpiresAt
	}
}

func (l *Lot) charges() domain.Charges {
	return domain.Charges{Hammer: l.Hammer, Premium: l.Premium, Tax: l.Tax, Total: l.Total}
}

// SortLots puts results in the order of their lots' numbers.
func SortLots(lots []Lot) {
	slices.SortFunc(lots, func(a, b Lot) int { return domain.CompareLotNumbers(a.LotNumber, b.LotNumber) })
}
