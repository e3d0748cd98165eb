package view

import "outcry/domain"

// Outcome is how bidding ended.
type Outcome struct {
	Result   domain.Result  `json:"result" enum:"sold,no_bids,under_reserve"`
	Price    *domain.Money  `json:"price" doc:"Null when unsold."`
	WinnerID string         `json:"winner_id,omitzero" doc:"Only for a key."`
	ClosedAt domain.Instant `json:"closed_at"`
}

// Purchase is who is bound to the lot, paid or not.
type Purchase struct {
	Price   domain.Money   `json:"price"`
	BuyerID string         `json:"buyer_id,omitzero" doc:"Only for a key."`
	Charges domain.Charges `json:"charges,omitzero" doc:"Only for a key."`
	Overdue bool           `json:"overdue,omitzero" doc:"The window has passed, and a payment is still taken."`
}

// Offer is an open offer.
type Offer struct {
	Kind      domain.OfferKind `json:"kind" enum:"winner,runner_up,after_sale,correction"`
	BidderID  string           `json:"bidder_id,omitzero" doc:"Only for a key."`
	Amount    domain.Money     `json:"amount,omitzero" doc:"Only for a key and the offer's holder."`
	Charges   domain.Charges   `json:"charges,omitzero" doc:"Likewise."`
	ExpiresAt domain.Instant   `json:"expires_at"`
}

// Settlement is the payment that ended an auction.
type Settlement struct {
	Price   domain.Money   `json:"price"`
	BuyerID string         `json:"buyer_id,omitzero" doc:"Only for a key."`
	Charges domain.Charges `json:"charges,omitzero" doc:"Only for a key. The buyer has them in you."`
	PaidAt  domain.Instant `json:"paid_at"`
}

// Correction is what the latest correction or cancellation left.
type Correction struct {
	BuyerID  string         `json:"buyer_id,omitzero" doc:"Only for a key. Left out if nobody buys."`
	Price    *domain.Money  `json:"price" doc:"Null if nobody buys. That of an offer is only for a key."`
	Offered  bool           `json:"offered" doc:"It could not bind its buyer, who got an offer instead."`
	OwedBack domain.Money   `json:"owed_back,omitzero" doc:"Only for a key: what it left owing, if the lot was paid."`
	OwedTo   string         `json:"owed_to,omitzero" doc:"Only for a key: who had paid."`
	At       domain.Instant `json:"at"`
}

// addResult fills in all that follows the close. A buyer's charges are private, since they tell of an exemption.
func (p *Progress) addResult(a *domain.Auction, to Audience) {
	o, charges := a.Outcome, only(to.IDs, a.Charges())
	p.Outcome = &Outcome{o.Result, OrNull(o.Price), only(to.IDs, o.WinnerID), o.ClosedAt}
	if buyer, price := a.Buyer(); buyer != "" {
		p.Purchase = &Purchase{price, only(to.IDs, buyer), charges, a.Overdue()}
	}
	if o := a.Offer; o != nil {
		p.Offer = &Offer{o.Kind, only(to.IDs, o.BidderID), only(to.IDs, o.Amount), charges, o.ExpiresAt}
	}
	if s := a.Settlement; s != nil {
		p.Settlement = &Settlement{s.Price, only(to.IDs, s.BuyerID), charges, s.PaidAt}
	}
	if c := a.Correction; c != nil {
		p.Correction = &Correction{
			BuyerID: only(to.IDs, c.BuyerID), Price: OrNull(only(to.IDs || !c.Offered, c.Price)),
			Offered: c.Offered, At: c.At,
		}
		if c.Refund != nil && to.IDs {
			p.Correction.OwedBack, p.Correction.OwedTo = c.Refund.Amount, c.Refund.BidderID
		}
	}
}
