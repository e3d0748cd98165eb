package domain

// A Cause says who asked for a change, and why.
type Cause struct {
	Key        string  `json:"key,omitzero"` // the API key's name
	Actor      string  `json:"actor,omitzero"`
	Reason     string  `json:"reason,omitzero"`
	ReceivedAt Instant `json:"received_at,omitzero"` // set by Decide
}

func (c Cause) stamped(f Facts) Cause {
	c.ReceivedAt = f.ReceivedAt
	return c
}

// CauseOf returns who asked for an event of an auction. It is zero for a bid, and for
// what time or another event brought about.
func CauseOf(event Event) Cause {
	switch e := event.(type) {
	case *AuctionCreated:
		return e.Cause
	case *AuctionPublished:
		return e.Cause
	case *AuctionAmended:
		return e.Cause
	case *AuctionPaused:
		return e.Cause
	case *AuctionResumed:
		return e.Cause
	case *AuctionRescheduled:
		return e.Cause
	case *AuctionWithdrawn:
		return e.Cause
	case *AuctionUnsold:
		return e.Cause
	case *ReserveLowered:
		return e.Cause
	case *BidVoided:
		return e.Cause
	case *OfferMade:
		return e.Cause
	case *OfferPaid:
		return e.Cause
	case *OfferDeclined:
		return e.Cause
	case *OfferExtended:
		return e.Cause
	case *OfferCancelled:
		return e.Cause
	case *StrikeRemoved:
		return e.Cause
	}
	return Cause{}
}
