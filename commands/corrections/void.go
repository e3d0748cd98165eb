// Package corrections voids bids, one at a time or all of a blocked bidder's, and previews any correction.
// A correction is a new event, never a deletion. It uses the engine and the event log, and is told
// which auctions a blocked bidder has bid on.
package corrections

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"outcry/commands"
	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

// A Corrector voids bids, or shows what voiding them would do.
type Corrector struct {
	Engine *commands.Engine
	Log    *eventlog.Log
	Clock  *clock.Clock

	// AuctionsOf lists, by id, the auctions that a bidder has bid on up to an outbox number, unless they
	// ended before an instant.
	AuctionsOf func(ctx context.Context, bidderID string, commit int64, since domain.Instant) ([]uuid.UUID, error)

	working sync.Map // has each domain.Voiding that a request to this node is carrying out
}

// A Correction is an auction right after a command, with the bids that this voided.
type Correction struct {
	core.Void
	Auction domain.Auction
	Preview string // of a dry run
}

// Void voids a bid, or all of one bidder's. A dry run stores nothing.
func (c *Corrector) Void(ctx context.Context, auction uuid.UUID, void domain.Void, dryRun bool) (Correction, error) {
	if dryRun {
		return c.Preview(ctx, auction, void)
	}
	result, err := c.Engine.Execute(ctx, auction, void)
	if err != nil {
		return Correction{}, err
	}
	own := eventlog.Page{After: result.Before, Before: result.Sequence + 1, Limit: eventlog.Latest}
	records, err := c.Log.Read(ctx, auction, own)
	if err != nil {
		return Correction{}, err
	}
	before, err := c.Log.LoadAt(ctx, auction, result.Before)
	if err != nil {
		return Correction{}, err
	}
	made := Correction{Void: core.Void{Before: before.Auction.Lead}, Auction: result.Auction}
	for _, r := range records {
		made.Add(r.Event)
	}
	return made, nil
}
