package auditor

import "outcry/domain"

// removal is how far the listing has been taken out of sight.
type removal struct {
	takenDown, erased bool
	withTerms         []int64 // the events that hold the listing's text
}

func (a *Auditor) checkRemoval(event domain.Event) {
	_, withdrawal := event.(*domain.AuctionWithdrawn)
	a.require(!a.takenDown || a.ended || withdrawal, "it was left open after its take-down")
	switch e := event.(type) {
	case *domain.AuctionCreated, *domain.AuctionAmended:
		a.require(!a.takenDown, "it was given terms after its take-down")
		a.withTerms = append(a.withTerms, a.sequence)
	case *domain.AuctionTakenDown:
		a.require(!a.takenDown, "it was taken down twice")
		a.takenDown = true
	case *domain.AuctionErased:
		a.require(a.takenDown && !a.erased, "it was erased twice, or without a take-down")
		a.erased = true
		all := len(e.Events) == len(a.withTerms)
		for i := 0; all && i < len(e.Events); i++ {
			all = e.Events[i].Sequence == a.withTerms[i]
		}
		a.require(all, "the erasure does not list exactly the creation and the amendments")
	}
}
