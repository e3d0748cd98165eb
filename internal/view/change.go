package view

import (
	"reflect"

	"outcry/domain"
)

// A Change is an event that the public can see.
type Change struct {
	Progress Progress
	Listing  *Listing // set if it was amended
	Outbid   string   // the bidder who lost the lead, if one did: an id, which is swapped for a seat
}

// ChangeOf returns what the public sees of an event, which may be nothing: were a push to follow a refusal or a lowered
// reserve, the push itself would tell of it.
func ChangeOf(before, after *domain.Auction, event domain.Event) (change Change, seen bool) {
	if _, refused := event.(*domain.BidRejected); refused || !after.Public() {
		return Change{}, false
	}
	change.Progress = ProgressOf(after, Audience{}, 0)
	if before.Lead.BidderID != after.Lead.BidderID {
		change.Outbid = before.Lead.BidderID
	}
	if _, placed := event.(*domain.BidPlaced); placed || !before.Public() {
		return change, true
	}
	was, is := Of(before, Audience{}, 0), Of(after, Audience{}, 0)
	if !reflect.DeepEqual(was.Listing, is.Listing) {
		change.Listing = &is.Listing
	}
	was.Sequence = is.Sequence
	return change, !reflect.DeepEqual(was, is)
}
