package domain

import "slices"

// Evolve applies the auction's next event, which was decided at the given time.
func (a *Auction) Evolve(event Event, at Instant) {
	a.Sequence++
	switch e := event.(type) {
	case *BidPlaced:
		a.placeBid(e)
	case *BidRejected:
	case *BidVoided:
		a.Lead = e.Lead
		a.BidCount -= int64(len(e.BidSequences))
		a.Voided = slices.Concat(a.Voided, e.BidSequences)
		slices.Sort(a.Voided)
	default:
		a.evolveTerms(event, at)
		a.evolveClock(event, at)
		a.evolveOutcome(event, at)
	}
}

func (a *Auction) placeBid(e *BidPlaced) {
	switch {
	case e.BidderID == a.Lead.BidderID && !e.BuyNow:
		a.Lead.Ceiling = max(a.Lead.Ceiling, e.Ceiling())
	case e.Leading:
		a.Lead = Lead{BidderID: e.BidderID, Alias: e.Alias, Ceiling: e.Ceiling()}
	}
	a.Lead.Price = e.Price
	a.BidCount++
	a.Bidders = max(a.Bidders, e.Alias)
}

func (a *Auction) evolveTerms(event Event, at Instant) {
	switch e := event.(type) {
	case *AuctionCreated:
		a.Terms, a.CreatedAt, a.Status = &e.Terms, at, StatusDraft
		if e.EndsAt != 0 {
			a.start(e.StartsAt, at)
			a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
		}
	case *AuctionPublished:
		a.start(e.StartsAt, at)
		a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
	case *AuctionAmended:
		a.Terms = &e.Terms
		if e.StartsAt != a.StartsAt {
			a.start(e.StartsAt, at)
		}
	case *ReserveLowered:
		a.Terms = a.Terms.withReserve(e.ReservePrice)
	}
}

func (a *Auction) start(startsAt, now Instant) {
	a.StartsAt, a.Status = startsAt, StatusLive
	if startsAt > now {
		a.Status = StatusScheduled
	}
}

func (a *Auction) evolveClock(event Event, at Instant) {
	switch e := event.(type) {
	case *AuctionStarted:
		a.Status = StatusLive
	case *AuctionExtended:
		a.EndsAt = e.EndsAt
		switch e.Reason {
		case ReasonSoftClose:
			a.Extensions++
		case ReasonOutage:
			a.LastOutage = e.Outage
		case ReasonLinkedLot:
		}
	case *AuctionRescheduled:
		a.EndsAt, a.DeadlineSetAt = e.EndsAt, at
	case *AuctionPaused:
		a.Status, a.PausedAt = StatusPaused, e.Cause.ReceivedAt
	case *AuctionResumed:
		a.Status, a.ResumedAt, a.EndsAt, a.DeadlineSetAt = StatusLive, e.Cause.ReceivedAt, e.EndsAt, at
	case *AuctionWithdrawn:
		a.Status = StatusWithdrawn
	}
}

func (a *Auction) evolveOutcome(event Event, at Instant) {
	switch e := event.(type) {
	case *AuctionClosed:
		a.Status, a.Outcome = StatusUnsold, &Outcome{e.Result, e.WinnerID, e.Price, at}
		if e.Result == ResultSold {
			a.Status = StatusClosed
		}
	case *OfferMade:
		a.Offer, a.DeadlineSetAt = &e.Offer, at
	case *OfferExtended:
		offer := *a.Offer
		offer.ExpiresAt = e.ExpiresAt
		a.Offer = &offer
		if e.Outage.ID != 0 {
			a.LastOutage = e.Outage
		}
	case *OfferPaid:
		a.Status, a.Offer, a.Settlement = StatusSettled, nil, &Settlement{e.Kind, e.BidderID, e.Amount, at}
	case *OfferExpired:
		a.Offer, a.Lapsed = nil, append(slices.Clip(a.Lapsed), e.BidderID)
	case *OfferDeclined, *OfferCancelled:
		a.Offer = nil
	case *StrikeGiven:
		a.StruckID = e.BidderID
	case *StrikeRemoved:
		a.StruckID = ""
	case *AuctionUnsold:
		a.Status = StatusUnsold
	}
}
