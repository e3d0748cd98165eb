package watch

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/view"
	"outcry/projections"
)

// A Source tells a hub about auctions: a node's own memory, or a gateway's feed.
type Source interface {
	// Follow calls tell with each change to the auction from now until stop, which is nil after an error.
	// tell does not block.
	Follow(ctx context.Context, id uuid.UUID, tell func(view.Change)) (stop func(), err error)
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

// Local is a node's Source. Its seats are bidders' ids, which never leave the process.
type Local struct {
	Live *projections.Live
	*clock.Clock
}

// Follow implements Source. It keeps its own copy of the state, because Live gives none from before a reload.
func (l Local) Follow(ctx context.Context, id uuid.UUID, tell func(view.Change)) (stop func(), err error) {
	var before domain.Auction
	return l.Live.Watch(ctx, id, func(c projections.Change) {
		if change, seen := view.ChangeOf(&before, &c.After.Auction, c.Record.Event); seen {
			tell(change)
		}
		before = c.After.Auction
	})
}

func (l Local) Snapshot(ctx context.Context, id uuid.UUID, viewer Viewer) (Snapshot, error) {
	state, err := l.Live.Get(ctx, id, viewer.BidderID)
	if err != nil {
		return Snapshot{}, err
	}
	return SnapshotOf(&state, viewer.BidderID, l.Now())
}

// SnapshotOf returns the public view of an auction and, unless bidderID is empty, that bidder's part in it.
func SnapshotOf(state *projections.Snapshot, bidderID string, now domain.Instant) (Snapshot, error) {
	if !state.Public() {
		return Snapshot{}, domain.ErrNoAuction
	}
	snapshot := Snapshot{Auction: view.Of(&state.Auction, view.Audience{}, now), Seat: bidderID}
	if bidderID != "" {
		snapshot.Auction.You = view.YouOf(&state.Auction, bidderID, state.Bidder)
	}
	return snapshot, nil
}
