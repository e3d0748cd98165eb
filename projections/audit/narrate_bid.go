package audit

import (
	"fmt"

	"outcry/domain"
)

// A Move says what set the price at an event.
type Move string

// The moves.
const (
	MoveOpened          Move = "opened"
	MoveRaised          Move = "raised" // the leader's own maximum, which moves nothing
	MoveTookLead        Move = "took_lead"
	MoveMaximumAnswered Move = "maximum_answered"
	MoveTie             Move = "tie"
	MoveReserveReached  Move = "reserve_reached"
	MoveBoughtNow       Move = "bought_now"
	MoveVoided          Move = "voided"
)

func moveOf(before *domain.Auction, e *domain.BidPlaced) Move {
	switch {
	case e.BuyNow:
		return MoveBoughtNow
	case !e.Leading && e.Price == e.Ceiling():
		return MoveTie
	case before != nil && before.Reserve() == domain.ReserveUnmet && e.Price == before.Terms.ReservePrice:
		return MoveReserveReached
	case !e.Leading:
		return MoveMaximumAnswered
	case before == nil:
		return ""
	case before.Lead.BidderID == "":
		return MoveOpened
	case before.Lead.BidderID == e.BidderID:
		return MoveRaised
	}
	return MoveTookLead
}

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

func (n narrator) placed(entry *Entry, before *domain.Auction, e *domain.BidPlaced) string {
	bid, price, leaders := n.bid(entry, &e.Attempt), n.money(e.Price), "another bidder's"
	if before != nil {
		leaders = n.whose(before.Lead.BidderID)
	}
	switch entry.Move {
	case MoveOpened:
		return fmt.Sprintf("%s and opened the bidding at %s.", bid, price)
	case MoveRaised:
		return fmt.Sprintf("%s while already leading, so the price stayed at %s.", bid, price)
	case MoveTookLead:
		return fmt.Sprintf("%s and took the lead from %s at %s.", bid, n.name(before.Lead.BidderID), price)
	case MoveMaximumAnswered:
		return fmt.Sprintf("%s; %s earlier maximum answered at %s.", bid, leaders, price)
	case MoveTie:
		return fmt.Sprintf("%s, the same as %s maximum; tie: the earlier bid stands at %s.", bid, leaders, price)
	case MoveReserveReached:
		if !e.Leading {
			return fmt.Sprintf("%s; %s earlier maximum answered; reserve reached at %s.", bid, leaders, price)
		}
		return fmt.Sprintf("%s and led; reserve reached at %s.", bid, price)
	case MoveBoughtNow:
		return fmt.Sprintf("%s and took the buy-now price of %s.", bid, price)
	default:
		return fmt.Sprintf("%s and led at %s.", bid, price)
	}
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

func (n narrator) refusal(sequence int64, e *domain.BidRejected) string {
	switch {
	case e.Code == domain.CodeBidTooLow && !n.prices.TakenBack(sequence, e.Price):
		return "the least that could be bid was " + n.money(e.MinNextBid)
	case e.Code == domain.CodeBidTooLow:
		return "another bid, which was voided later, had taken the least that could be bid above it"
	case e.Code != domain.CodeAuctionClosed:
		return Refusals[e.Code]
	case n.now.Status == domain.StatusWithdrawn:
		return "the auction had been withdrawn"
	case e.ReceivedAt >= e.EndsAt:
		return fmt.Sprintf("it arrived %s after the deadline of %s", span(e.ReceivedAt.Sub(e.EndsAt)), when(e.EndsAt))
	}
	return fmt.Sprintf("it arrived %s before the deadline, but bidding had ended when it was taken up", span(e.EndsAt.Sub(e.ReceivedAt)))
}
