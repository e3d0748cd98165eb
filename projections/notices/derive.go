package notices

import (
	"iter"
	"maps"
	"slices"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// Append adds the notices of one record to a list, given the auction before the
// record and its state after. It is pure, and the order of its notices is fixed.
//
// One command can give a notice and then move the deadline that the notice names. So pass
// the list that holds the command's earlier notices: Append brings them up to date.
func Append(list []Notice, before *domain.Auction, r eventlog.Record, after *domain.State) []Notice {
	t, leader := teller{list, r.Time, after}, before.Lead.BidderID
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		// Buy-now ends the auction, so the leader hears that they lost instead.
		if e.Leading && !e.BuyNow && leader != "" && leader != e.BidderID {
			t.tell(Outbid, leader, Data{Price: e.Price, MinNextBid: e.MinNextBid, EndsAt: e.EndsAt})
		}
	case *domain.BidVoided:
		if after.Outcome != nil { // a correction's, after which nobody leads or can bid
			t.tell(BidVoided, e.BidderID, Data{})
			break
		}
		for what, bidderID := range OfVoid(before.Lead, e) {
			t.tell(what, bidderID, t.bidding())
		}
	case *domain.ReserveLowered:
		// Whether the leader's ceiling now reaches the reserve plays no part: that would give the reserve away.
		if leader != "" && after.Reserve() == domain.ReserveUnmet {
			t.tell(ReserveLowered, leader, t.bidding())
		}
	case *domain.AuctionExtended, *domain.AuctionRescheduled:
		t.moveDeadlines()
	case *domain.AuctionClosed:
		t.closed(e)
	case *domain.AuctionWithdrawn:
		t.tellBidders(Withdrawn, "", Data{})
	default:
		if before.Outcome != nil {
			t.afterClose(before, e)
		}
	}
	return t.list
}

// OfVoid yields the notices that an event of a void gives, each with its bidder, given the lead before the event.
func OfVoid(before domain.Lead, e *domain.BidVoided) iter.Seq2[Type, string] {
	return func(yield func(Type, string) bool) {
		more := yield(BidVoided, e.BidderID)
		for _, lowering := range e.Lowered {
			more = more && yield(MaximumLowered, lowering.BidderID)
		}
		if leader := e.Lead.BidderID; more && leader != "" && leader != before.BidderID {
			yield(LeadRegained, leader)
		}
	}
}

type teller struct {
	list    []Notice
	time    domain.Instant
	auction *domain.State
}

func (t *teller) closed(e *domain.AuctionClosed) {
	if e.Result != domain.ResultSold {
		t.tellBidders(Lost, "", Data{Reason: Reason(e.Result)})
		t.tell(Unsold, "", Data{Reason: Reason(e.Result)})
		return
	}
	bill := billOf(&t.auction.Auction)
	t.tell(Won, e.WinnerID, Data{Price: e.Price, Bill: bill})
	t.tellBidders(Lost, e.WinnerID, Data{Price: e.Price, Reason: ReasonOutbid})
	if t.auction.Terms.Rules.PaymentWindow == 0 {
		t.tell(Sold, e.WinnerID, Data{Price: e.Price, Kind: domain.OfferWinner, Bill: bill})
	}
}

// moveDeadlines gives the present deadline to the notices that the same command has given. A command's events lie
// together in their commit and share a time, so those notices end the list.
func (t *teller) moveDeadlines() {
	a := t.auction
	for i := len(t.list) - 1; i >= 0 && t.list[i].AuctionID == a.ID && t.list[i].Time == t.time; i-- {
		notice := &t.list[i]
		ofAnOffer := notice.Type == OfferMade || notice.Type == OfferExtended
		switch {
		case notice.Data.EndsAt != 0:
			notice.Data.EndsAt = a.EndsAt
		case ofAnOffer && a.Offer != nil && notice.BidderID == a.Offer.BidderID:
			notice.Data.ExpiresAt = a.Offer.ExpiresAt
		}
	}
}

func (t *teller) bidding() Data {
	return Data{Price: t.auction.Lead.Price, MinNextBid: t.auction.MinNextBid(), EndsAt: t.auction.EndsAt}
}

// tellBidders tells everyone with a bid that is not void, but one.
func (t *teller) tellBidders(what Type, except string, data Data) {
	for _, id := range slices.Sorted(maps.Keys(t.auction.Ledger)) {
		if id != except && t.auction.Ledger[id].Ceiling > 0 {
			t.tell(what, id, data)
		}
	}
}

func (t *teller) tell(what Type, bidderID string, data Data) {
	a := t.auction
	data.Currency = a.Terms.Currency
	t.list = append(t.list, Notice{what, t.time, a.ID, a.Terms.ExternalID, a.Sequence, bidderID, data})
}
