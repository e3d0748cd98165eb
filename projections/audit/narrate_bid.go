package audit

import (
	"fmt"
	"strings"

	"outcry/domain"
)

// A teller words what is particular to one format. It adds nothing to what domain has disclosed.
type teller interface {
	// placed tells an accepted bid, given the auction before it if that is known.
	placed(n narrator, entry *Entry, before *domain.Auction, e *domain.BidPlaced) string
	// afterVoid continues the sentence of a void with what it left.
	afterVoid(n narrator, entry *Entry, e *domain.BidVoided) string

	// These are findings: where the bidder stands in an open auction, how the price came about,
	// and by how much they lost. One with no verdict is left out.
	standing(d *dossier) (Verdict, string)
	price(d *dossier) (Verdict, string)
	margin(d *dossier) (Verdict, string)
}

var tellers = map[domain.Format]teller{domain.Timed: timedTeller{}, domain.Sealed: sealedTeller{}}

func (n narrator) teller() teller { return tellers[n.now.Terms.Format] }

// bid words a bid from its entry, so that the text can tell no more than the fields.
func (n narrator) bid(entry *Entry, bid *domain.Attempt) string {
	text := n.name(bid.BidderID)
	switch {
	case entry.Amount != 0 && entry.MaxAmount != 0:
		text += " bid " + n.money(entry.Amount) + " with a maximum of " + n.money(entry.MaxAmount)
	case entry.Amount != 0:
		text += " bid " + n.money(entry.Amount)
	case entry.MaxAmount != 0:
		text += " set a maximum of " + n.money(entry.MaxAmount)
	default:
		text += " placed a bid"
	}
	if bid.EnteredBy != "" {
		text += " through staff"
	}
	return text
}

// Refusals words the code of each refusal of a bid.
var Refusals = map[domain.Code]string{
	domain.CodeAuctionClosed:     "bidding had ended",
	domain.CodeBidTooLow:         "it was under the least that could be bid",
	domain.CodeAuctionNotLive:    "the auction was paused or had not started",
	domain.CodeSellerCannotBid:   "a seller cannot bid on their own item",
	domain.CodeBidderBlocked:     "the bidder was blocked",
	domain.CodeBidderNotApproved: "the bidder was not approved for this sale",
	domain.CodeBuyNowUnavailable: "that buy-now price was not on offer",
	domain.CodeProxyNotAllowed:   "this auction takes no maximum bids",
	domain.CodeAlreadyLeading:    "the bidder was already leading, and nobody bids against themselves",
	domain.CodeMaximumNotRaised:  "it was not above the bidder's own maximum",
	domain.CodeBidTooHigh:        "it was above the highest bid allowed",
	domain.CodeOverSpendingLimit: "it would have passed the bidder's spending limit in this sale",
}

var toTheBidder = strings.NewReplacer("the bidder was", "you were", "the bidder's", "your")

func (n narrator) reason(code domain.Code) string {
	if n.you == "" {
		return Refusals[code]
	}
	return toTheBidder.Replace(Refusals[code])
}

func (n narrator) refusal(sequence int64, e *domain.BidRejected) string {
	switch {
	case e.Code == domain.CodeBidTooLow && !n.prices.TakenBack(sequence, e.Price):
		return "the least that could be bid was " + n.money(e.MinNextBid)
	case e.Code == domain.CodeBidTooLow:
		return "another bid, which was voided later, had taken the least that could be bid above it"
	case e.Code != domain.CodeAuctionClosed:
		return n.reason(e.Code)
	case n.now.Status == domain.StatusWithdrawn:
		return "the auction had been withdrawn"
	case n.endedEarly != 0, n.now.Outcome != nil && n.now.Outcome.ClosedAt < n.now.EndsAt:
		return "the lot had been sold at its buy-now price"
	case e.ReceivedAt >= e.EndsAt:
		return fmt.Sprintf("it arrived %s after the deadline of %s", span(e.ReceivedAt.Sub(e.EndsAt)), n.when(e.EndsAt))
	}
	return fmt.Sprintf("it arrived %s before the deadline, but bidding had ended when it was taken up",
		span(e.EndsAt.Sub(e.ReceivedAt)))
}
