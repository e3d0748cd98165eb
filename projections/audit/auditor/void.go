package auditor

import (
	"slices"

	"outcry/domain"
)

// checkVoid takes a void's first event.
func (a *Auditor) checkVoid(e *domain.BidVoided) {
	before, bidder := a.top, a.bidders[e.BidderID]
	removed := a.remove(func(bid standingBid) bool {
		_, named := slices.BinarySearch(e.BidSequences, int64(bid.sequence))
		return named && bid.bidder == bidder
	})
	a.require(len(removed) == len(e.BidSequences), "a void names a bid that does not stand")
	a.require(!e.OverLimit, "a bid was voided for a spending limit that covers it")
	a.applyLimits(e, before.bidder)
	second := a.bestExcept(func(bidder int32) bool { return bidder == a.top.bidder })
	a.require(a.bidders[e.Lead.BidderID] == a.top.bidder && e.Lead.Ceiling == a.top.ceiling,
		"the highest remaining bidder does not lead")
	a.require(second.ceiling <= e.Lead.Price && e.Lead.Price <= a.top.ceiling,
		"the price is not between the two highest remaining bids")
	if e.Lead.Price != a.price || a.top.bidder != before.bidder {
		at := a.timeOf(e.Cause.ReceivedAt)
		if a.paused {
			at = a.pausedAt
		}
		a.oweExtension(at)
	}
	a.price = e.Lead.Price
}

// applyLimits finds the top bid that stays within its bidder's limit, unless that bidder led already.
func (a *Auditor) applyLimits(e *domain.BidVoided, led int32) {
	rooms := map[int32]domain.Money{}
	for bidderID, account := range e.Accounts {
		rooms[a.bidders[bidderID]] = account.Limit - account.Committed
	}
	for {
		a.top = a.bestExcept(func(int32) bool { return false })
		room, limited := rooms[a.top.bidder]
		if !limited || a.top.bidder == 0 || a.top.bidder == led || a.top.ceiling <= room {
			return
		}
		over := a.remove(func(bid standingBid) bool {
			return bid.bidder == a.top.bidder && (bid.amount > room || a.terms.StartingPrice > room)
		})
		if len(over) > 0 {
			a.overLimit = append(a.overLimit, over)
		}
		for i, bid := range a.standing {
			if bid.bidder == a.top.bidder && bid.ceiling > room {
				a.standing[i].ceiling = room
			}
		}
	}
}

// takeOwedVoid reports whether the event is one that a spending limit calls for, and so is checked already.
func (a *Auditor) takeOwedVoid(event domain.Event) bool {
	if len(a.overLimit) == 0 {
		return false
	}
	e, voids := event.(*domain.BidVoided)
	a.require(voids && e.OverLimit && slices.Equal(e.BidSequences, a.overLimit[0]),
		"a void left a bid standing that is over its bidder's spending limit")
	a.require(!voids || a.bidders[e.Lead.BidderID] == a.top.bidder && e.Lead.Price == a.price,
		"the events of one void disagree on the lead")
	a.overLimit = a.overLimit[1:]
	return true
}

// remove takes the chosen bids out of the book, and returns their sequences.
func (b *book) remove(chosen func(standingBid) bool) (sequences []int64) {
	b.standing = slices.DeleteFunc(b.standing, func(bid standingBid) bool {
		if !chosen(bid) {
			return false
		}
		sequences = append(sequences, int64(bid.sequence))
		return true
	})
	return sequences
}
