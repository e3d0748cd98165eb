package eventlog

import (
	"maps"
	"slices"

	"outcry/domain"
)

// Schema is the version of the events' stored form that this release writes.
const Schema = 1

// kinds gives each type of event its stored number. A number never changes its meaning.
var kinds = map[int16]func() domain.Event{
	1:  func() domain.Event { return new(domain.AuctionCreated) },
	2:  func() domain.Event { return new(domain.BidPlaced) },
	3:  func() domain.Event { return new(domain.BidRejected) },
	4:  func() domain.Event { return new(domain.AuctionExtended) },
	5:  func() domain.Event { return new(domain.AuctionClosed) },
	6:  func() domain.Event { return new(domain.OfferMade) },
	7:  func() domain.Event { return new(domain.OfferPaid) },
	8:  func() domain.Event { return new(domain.OfferExpired) },
	9:  func() domain.Event { return new(domain.OfferDeclined) },
	10: func() domain.Event { return new(domain.BidVoided) },
	11: func() domain.Event { return new(domain.AuctionStarted) },
	12: func() domain.Event { return new(domain.AuctionPublished) },
	13: func() domain.Event { return new(domain.AuctionAmended) },
	14: func() domain.Event { return new(domain.AuctionPaused) },
	15: func() domain.Event { return new(domain.AuctionResumed) },
	16: func() domain.Event { return new(domain.AuctionRescheduled) },
	17: func() domain.Event { return new(domain.AuctionWithdrawn) },
	18: func() domain.Event { return new(domain.AuctionUnsold) },
	19: func() domain.Event { return new(domain.ReserveLowered) },
	20: func() domain.Event { return new(domain.OfferExtended) },
	21: func() domain.Event { return new(domain.OfferCancelled) },
	22: func() domain.Event { return new(domain.StrikeGiven) },
	23: func() domain.Event { return new(domain.StrikeRemoved) },
	24: func() domain.Event { return new(domain.SaleCreated) },
	25: func() domain.Event { return new(domain.SaleAmended) },
	26: func() domain.Event { return new(domain.LotsChanged) },
	27: func() domain.Event { return new(domain.SalePublished) },
	28: func() domain.Event { return new(domain.BidderApproved) },
	29: func() domain.Event { return new(domain.ApprovalRevoked) },
	30: func() domain.Event { return new(domain.BidderBlocked) },
	31: func() domain.Event { return new(domain.BidderUnblocked) },
}

var numbers = func() map[domain.EventType]int16 {
	byType := map[domain.EventType]int16{}
	for number, kind := range kinds {
		byType[kind().Type()] = number
	}
	return byType
}()

// NewEvent returns an empty event of the named type, or nil if there is no such type.
func NewEvent(name domain.EventType) domain.Event {
	if kind := kinds[numbers[name]]; kind != nil {
		return kind()
	}
	return nil
}

// Types lists the types of event.
func Types() []domain.EventType { return slices.Sorted(maps.Keys(numbers)) }
