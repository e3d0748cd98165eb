package watch

import (
	"context"
	"reflect"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

// A Source tells a hub about auctions: a node's own memory, or a gateway's feed.
type Source interface {
	// Follow calls tell with each change to the auction from now until stop. tell does not block.
	Follow(ctx context.Context, id uuid.UUID, tell func(Change)) (stop func(), err error)
	// Snapshot returns a followed auction, with every change that Follow will not tell. A draft is domain.ErrNoAuction.
	Snapshot(ctx context.Context, id uuid.UUID, viewer Viewer) (Snapshot, error)
	// Now is the time that the auctions run on.
	Now() domain.Instant
}

// A Snapshot is an auction as one viewer may see it.
type Snapshot struct {
	Auction view.Auction `json:"auction"`
	Seat    string       `json:"seat,omitzero" doc:"Stands for the bidder, in this auction alone, when they lose the lead."`
}

// Status is what a gateway asks of the nodes, since silence on NATS cannot tell it.
type Status struct {
	Era     string `json:"era" doc:"Changes when the database restarts, fails over or is restored."`
	Relayed bool   `json:"relayed" doc:"Whether changes are reaching NATS."`
}

// A Change is an event that the public can see.
type Change struct {
	Progress view.Progress
	Listing  *view.Listing // set if it was amended
	Outbid   string        // the seat of the bidder who lost the lead, if one did
}

// ChangeOf returns what the public sees of an event, which may be nothing: were a push to follow a refusal or a lowered
// reserve, the push itself would tell of it. The seat is the bidder's id.
func ChangeOf(before, after *domain.Auction, event domain.Event) (change Change, seen bool) {
	if _, refused := event.(*domain.BidRejected); refused || !after.Public() {
		return Change{}, false
	}
	change.Progress = view.ProgressOf(after, view.Audience{}, 0)
	if before.Lead.BidderID != after.Lead.BidderID {
		change.Outbid = before.Lead.BidderID
	}
	if _, placed := event.(*domain.BidPlaced); placed || !before.Public() {
		return change, true
	}
	was, is := view.Of(before, view.Audience{}, 0), view.Of(after, view.Audience{}, 0)
	if !reflect.DeepEqual(was.Listing, is.Listing) {
		change.Listing = &is.Listing
	}
	was.Sequence = is.Sequence
	return change, !reflect.DeepEqual(was, is)
}
