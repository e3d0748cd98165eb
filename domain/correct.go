package domain

import (
	"cmp"
	"slices"
)

// A Correction is what the latest correction or cancellation left. The auction's Outcome stays as it was.
type Correction struct {
	BuyerID string  `json:"buyer_id,omitzero"` // empty if nobody buys
	Price   Money   `json:"price,omitzero"`
	Offered bool    `json:"offered,omitzero"` // the buyer is not bound, and may decline
	Refund  *Refund `json:"refund,omitzero"`  // what this one left owing
	At      Instant `json:"at"`
}

// Amends are what a correction asks for: to count again without some bids, or else a price, a buyer or both.
type Amends struct {
	VoidBidderID  string  `json:"void_bidder_id,omitzero" doc:"Count again without this bidder's bids."`
	VoidSequences []int64 `json:"void_sequences,omitempty" doc:"Count again without these bids."`
	BuyerID       string  `json:"buyer_id,omitzero" doc:"Offer the lot to this bidder instead."`
	Price         Money   `json:"price,omitzero" minimum:"1" doc:"The right price, for one unit."`
}

func (a *Amends) voids() bool { return a.VoidBidderID != "" || len(a.VoidSequences) > 0 }

// Correct changes who buys a lot that has closed, or for how much. To void bids it needs a Recount among its facts.
type Correct struct {
	Amends
	Promise
	Cause `json:"cause,omitzero"`
}

// ResultCorrected holds the party and the price, before and after. Any voids, the removal of a strike and a
// new offer follow as their own events.
type ResultCorrected struct {
	Asked       Amends   `json:"asked"`
	FromBuyerID string   `json:"from_buyer_id,omitzero"`
	FromPrice   Money    `json:"from_price,omitzero"`
	BuyerID     string   `json:"buyer_id,omitzero"`
	Price       Money    `json:"price,omitzero"`
	Offered     bool     `json:"offered,omitzero"`
	TaxExempt   bool     `json:"tax_exempt,omitzero"`
	Blocked     []string `json:"blocked,omitempty"` // the new leader, if that kept them from an offer
	Cause       `json:"cause,omitzero"`
}

func (*ResultCorrected) Type() EventType { return "ResultCorrected" }

// Changes reports whether the party or the price is another than before. A void may leave both.
func (e *ResultCorrected) Changes() bool { return e.BuyerID != e.FromBuyerID || e.Price != e.FromPrice }

func (e *ResultCorrected) binds() bool { return e.BuyerID != "" && !e.Offered }

// keepsPayment reports whether the lot stays paid for. If it does not, the whole payment is owed back.
func (e *ResultCorrected) keepsPayment(a *Auction) bool {
	return a.Settlement != nil && e.binds() && e.Price <= e.FromPrice
}

func (e *ResultCorrected) evolve(a *Auction, at Instant) {
	a.Correction = &Correction{BuyerID: e.BuyerID, Price: e.Price, Offered: e.Offered, At: at}
	if a.Relisted() { // the winner's bids may be void now, so a failed relisting must not bind them again
		a.Purchase = nil
	}
	if a.exempt(e.BuyerID, e.TaxExempt); !e.Changes() {
		return
	}
	if !e.binds() {
		a.Undone = a.Undone || a.Purchase != nil
		if a.endPurchase(StatusUnsold); e.Offered {
			a.Status = StatusClosed
		}
		return
	}
	purchase, offer := &Purchase{a.Purchase.Kind, e.BuyerID, e.Price}, a.Offer
	if e.keepsPayment(a) {
		settlement := *a.Settlement
		settlement.Purchase, settlement.Charges = *purchase, a.ChargesFor(e.BuyerID, e.Price)
		a.oweBack(a.Settlement.Charges.Total - settlement.Charges.Total)
		a.Purchase, a.Settlement = purchase, &settlement
		return
	}
	a.endPurchase(StatusClosed)
	if a.Purchase = purchase; offer != nil {
		a.Offer = &Offer{offer.Kind, e.BuyerID, e.Price, offer.ExpiresAt}
	}
}

// endPurchase leaves the lot without a party, and any payment owing.
func (a *Auction) endPurchase(status Status) {
	if a.Settlement != nil {
		a.oweBack(a.Settlement.Charges.Total)
	}
	a.Status, a.Purchase, a.Offer, a.Settlement = status, nil, nil, nil
}

// oweBack needs the event's own new Correction to be in place.
func (a *Auction) oweBack(amount Money) {
	a.Correction.Refund = &Refund{a.Settlement.BuyerID, amount, a.Settlement.Sequence}
	a.Refunds = append(slices.Clip(a.Refunds), *a.Correction.Refund)
}

func (c Correct) decide(s *State, f Facts) ([]Event, error) {
	if err := cmp.Or(c.requireReason(), c.validate(s.Terms), s.mustHaveClosed()); err != nil {
		return nil, err
	}
	e := &ResultCorrected{Asked: c.Amends, Cause: c.stamped(f)}
	e.FromBuyerID, e.FromPrice = s.Party()
	var count recounted
	var err error
	if c.voids() {
		count, err = s.recountWithout(e, f)
	} else {
		err = s.setResult(e, f)
	}
	if err != nil {
		return nil, err
	}
	buyer, _ := s.Buyer()
	e.Offered = e.BuyerID != "" && (e.BuyerID != buyer || !s.bindsAt(e.Price, f))
	e.TaxExempt = e.BuyerID != "" && (s.isExempt(e.BuyerID) || e.Offered && f.account(e.BuyerID).TaxExempt)

	events := append([]Event{e}, count.voids...)
	// The strike was for not paying a price that no longer stands.
	if s.StruckID != "" && (count.moved || e.Changes() && s.StruckID == e.FromBuyerID) {
		events = append(events, &StrikeRemoved{s.StruckID, e.Cause})
	}
	switch {
	case !e.Changes():
	case e.Offered:
		offer := Offer{OfferCorrection, e.BuyerID, e.Price, s.defaultExpiry(f)}
		events = append(events, &OfferMade{Offer: offer, TaxExempt: e.TaxExempt})
	case e.binds() && s.Offer == nil && !e.keepsPayment(&s.Auction):
		events = append(events, s.offerAnew(Purchase{OfferWinner, e.BuyerID, e.Price}, f)...)
	}
	return events, nil
}

func (a *Amends) validate(t *Terms) error {
	const mostSequences = 1000
	sets := a.BuyerID != "" || a.Price != 0
	switch {
	case !sets && !a.voids():
		return invalid("price", "or buyer_id, void_bidder_id or void_sequences is required")
	case sets && a.voids():
		return invalid("price", "and buyer_id cannot be sent with a void, which works them out")
	case a.VoidBidderID != "" && len(a.VoidSequences) > 0:
		return invalid("void_sequences", "cannot be sent with void_bidder_id")
	case len(a.VoidSequences) > mostSequences:
		return invalid("void_sequences", "must not name more than %d bids", mostSequences)
	}
	return cmp.Or(
		optionalID("void_bidder_id", a.VoidBidderID), optionalID("buyer_id", a.BuyerID),
		within("price", a.Price, 0, t.maxPrice()),
	)
}

func (a *Auction) mustHaveClosed() error {
	if a.Outcome == nil {
		return refuse(CodeNotCorrectable, "the auction is %s, and has no result to put right", a.Status)
	}
	return nil
}

// setResult takes the buyer and the price that an operator names. What is left out stays as it is.
func (s *State) setResult(e *ResultCorrected, f Facts) error {
	e.BuyerID, e.Price = cmp.Or(e.Asked.BuyerID, e.FromBuyerID), cmp.Or(e.Asked.Price, e.FromPrice)
	switch {
	case s.Relisted():
		return errRelisted(CodeNotCorrectable)
	case e.BuyerID == "":
		return refuseField(CodeNotCorrectable, "buyer_id", "the lot has no buyer, so buyer_id is required")
	case e.Price == 0:
		return refuseField(CodeNotCorrectable, "price", "the lot has no buyer, so price is required")
	case !e.Changes():
		return refuse(CodeNotCorrectable, "that is the result already")
	case e.BuyerID == e.FromBuyerID:
	case s.Terms.sells(e.BuyerID):
		return refuseField(CodeSellerCannotBid, "buyer_id", "the seller or consignor cannot buy their own lot")
	case f.blocked(e.BuyerID):
		return refuseField(CodeBidderBlocked, "buyer_id", "that bidder is blocked")
	}
	return nil
}

// bindsAt reports whether a correction can hold the buyer to a price. It may go back up to the one that the bidding
// gave a winner, unless they have a spending limit, whose room they may have used since. Neither that room nor a
// maximum is compared with it, or one dry run after another would find them.
func (s *State) bindsAt(price Money, f Facts) bool {
	p := s.Purchase
	return price <= p.Price || p.Kind == OfferWinner && price <= s.Lead.Price && f.account(p.BuyerID).Limit == 0
}

// CancelSale ends a sale that cannot go through, such as of an item that broke. Nobody buys, and nobody is to blame.
type CancelSale struct {
	Promise
	Cause `json:"cause,omitzero"`
}

// SaleCancelled names the party, if the lot still had one.
type SaleCancelled struct {
	BuyerID string `json:"buyer_id,omitzero"`
	Price   Money  `json:"price,omitzero"`
	Cause   `json:"cause,omitzero"`
}

func (*SaleCancelled) Type() EventType { return "SaleCancelled" }

func (*SaleCancelled) evolve(a *Auction, at Instant) {
	a.Correction, a.Undone = &Correction{At: at}, true
	a.endPurchase(StatusCancelled)
}

func (c CancelSale) decide(s *State, f Facts) ([]Event, error) {
	if err := cmp.Or(c.requireReason(), s.mustHaveClosed()); err != nil {
		return nil, err
	}
	e := &SaleCancelled{Cause: c.stamped(f)}
	switch e.BuyerID, e.Price = s.Party(); {
	case s.Status == StatusCancelled:
		return nil, refuse(CodeNotCorrectable, "the sale is cancelled already")
	case e.BuyerID == "" && s.Outcome.Result != ResultSold:
		return nil, refuse(CodeNotCorrectable, "the lot did not sell, so there is no sale to cancel")
	case s.StruckID != "":
		return []Event{e, &StrikeRemoved{s.StruckID, e.Cause}}, nil
	}
	return []Event{e}, nil
}
