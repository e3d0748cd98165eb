package watch

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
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
