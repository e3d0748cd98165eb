package view

import "outcry/domain"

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
}

// YouOf returns the part of the bidder whose entry in the auction's ledger is given; it is zero if they have none.
func YouOf(a *domain.Auction, bidderID string, entry domain.Bidder) *You {
	you := &You{
		Alias: OrNull(Alias(entry.Alias)), Standing: StandingOf(a, bidderID, entry), MaxAmount: OrNull(entry.Ceiling),
	}
	if o := a.Offer; o != nil && o.BidderID == bidderID {
		you.Offer = &Offer{Kind: o.Kind, Amount: o.Amount, ExpiresAt: o.ExpiresAt}
	}
	return you
}

// StandingOf follows the sale to its end: a winner who does not pay has lost, and a runner-up who pays has won.
func StandingOf(a *domain.Auction, bidderID string, entry domain.Bidder) Standing {
	buyer, _ := a.Buyer()
	switch {
	case entry.Ceiling == 0:
		return NoBid
	case a.Status.Open() && a.Lead.BidderID == "":
		return Placed
	case a.Status.Open() && a.Lead.BidderID == bidderID:
		return Leading
	case a.Status.Open():
		return Outbid
	case a.Offer != nil && a.Offer.BidderID == bidderID && a.Offer.Kind != domain.OfferWinner:
		return Offered
	case buyer == bidderID && !a.AwaitsOperator():
		return Won
	}
	return Lost
}
