package domain

// Announced returns an event with only as much of its bid, if it has one, as keys may see when it is made.
// It depends on the event alone, so an event reads the same on the feed whenever it is read.
func Announced(event Event) Event {
	switch e := event.(type) {
	case *BidPlaced:
		placed := *e
		placed.Bid = formats[e.Format].announced(&e.Attempt)
		return &placed
	case *BidRejected:
		rejected := *e
		rejected.Bid = e.disclosed()
		return &rejected
	}
	return event
}

// Disclosed returns as much of the bid in an event as keys may see, with the auction as it stands now.
// TakenBack says that a void has since taken back the price after it.
func (a *Auction) Disclosed(event Event, takenBack bool) Bid {
	switch e := event.(type) {
	case *BidPlaced:
		return a.Terms.format().disclosed(&e.Attempt, a, takenBack)
	case *BidRejected:
		return e.disclosed()
	}
	return Bid{}
}

// BidsOpened reports whether every key may see the amount of every accepted bid.
func (a *Auction) BidsOpened() bool { return a.Terms.format().opened(a) }

// PublicLead is the lead as anyone may see it. A correction can leave a sealed bid ahead that has bought nothing, and
// such a bid is for keys alone.
func (a *Auction) PublicLead() Lead {
	if a.Correction != nil && a.BidsOpened() && a.Lead.BidderID != a.Outcome.WinnerID {
		if buyer, _ := a.Buyer(); buyer != a.Lead.BidderID {
			return Lead{}
		}
	}
	return a.Lead
}

// PreviewsLimits reports whether a dry run may show what spending limits would make of a void.
func (a *Auction) PreviewsLimits() bool { return a.Terms.format().previewsLimits() }

// disclosed has no amounts: a refused bid's stay secret in every format.
func (e *BidRejected) disclosed() Bid {
	bid := formats[e.Format].announced(&e.Attempt)
	bid.Amount, bid.MaxAmount = 0, 0
	return bid
}
