package view

import (
	"cmp"
	"slices"

	"outcry/domain"
)

// Standing is where one bidder stands in one auction.
type Standing string

// The standings.
const (
	NoBid   Standing = "none"   // or only refused or void ones
	Placed  Standing = "placed" // has a bid, and nobody is known to lead
	Leading Standing = "leading"
	Outbid  Standing = "outbid"
	Offered Standing = "offered" // did not win, and holds an offer
	Won     Standing = "won"
	Lost    Standing = "lost"
)

// You is a bidder's own part in an auction.
type You struct {
	Alias     *string       `json:"alias" doc:"Null before their first accepted bid."`
	Standing  Standing      `json:"standing" enum:"none,placed,leading,outbid,offered,won,lost"`
	MaxAmount *domain.Money `json:"max_amount" doc:"The highest that they have bid or allowed; if bids are sealed, their standing bid."`
	Offer     *Offer        `json:"offer" doc:"The open offer, if it is theirs."`

	Charges   *domain.Charges `json:"charges" doc:"What they owe or paid; while it is open, would owe at the price or their sealed bid."`
	Due       bool            `json:"due" doc:"They are bound to the lot, and have not paid."`
	OwedBack  domain.Money    `json:"owed_back,omitzero" doc:"After corrections to a lot that they had paid for."`
	TaxExempt bool            `json:"tax_exempt,omitzero" doc:"On this lot."`
}

// YouOf returns the part of the bidder whose entry in the auction's ledger is given; it is zero if they have none.
func YouOf(a *domain.Auction, bidderID string, entry domain.Bidder) *You {
	you := &You{
		Alias: OrNull(Alias(entry.Alias)), Standing: StandingOf(a, bidderID, entry), MaxAmount: OrNull(entry.Ceiling),
	}
	you.Due, you.TaxExempt = a.DueFrom(bidderID), entry.TaxExempt || slices.Contains(a.TaxExempt, bidderID)
	switch you.Standing {
	case Won, Offered:
		you.Charges = new(a.Charges())
	case Leading, Placed:
		hammer := a.Terms.Hammer(cmp.Or(a.Lead.Price, entry.Ceiling))
		you.Charges = new(domain.ChargesOn(hammer, a.Rates(), you.TaxExempt))
	default:
	}
	if o := a.Offer; o != nil && o.BidderID == bidderID {
		you.Offer = &Offer{Kind: o.Kind, Amount: o.Amount, Charges: a.Charges(), ExpiresAt: o.ExpiresAt}
	}
	you.OwedBack = a.OwedBack(bidderID)
	return you
}

// StandingOf follows the sale to its end: a winner has won while their payment would be taken, and so has a
// runner-up who pays.
func StandingOf(a *domain.Auction, bidderID string, entry domain.Bidder) Standing {
	switch party, _ := a.Party(); {
	case party != "" && party == bidderID && a.Purchase != nil:
		return Won
	case party != "" && party == bidderID:
		return Offered
	case entry.Ceiling == 0:
		return NoBid
	case a.Status.Open() && a.Lead.BidderID == "":
		return Placed
	case a.Status.Open() && a.Lead.BidderID == bidderID:
		return Leading
	case a.Status.Open():
		return Outbid
	}
	return Lost
}
