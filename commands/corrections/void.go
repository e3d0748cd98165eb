// Package corrections voids bids, one at a time or all of a blocked bidder's, and previews
// doing so. A correction is a new event, never a deletion. A projection is read only to list
// the auctions on which a blocked bidder has bid.
package corrections

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/projections"
	"outcry/projections/notices"
)

// A Corrector voids bids, or shows what voiding them would do.
type Corrector struct {
	Engine *commands.Engine
	Log    *eventlog.Log
	Reader *projections.Reader
	Clock  *clock.Clock
	Pool   work.DB
}

// A Correction is an auction right after a void.
type Correction struct {
	Auction domain.Auction
	Voided  *domain.BidVoided
	Told    []notices.Notice
}

// add takes in one of the void's records, given the lead before it and the state after it.
func (c *Correction) add(before domain.Lead, r eventlog.Record, after *domain.State) {
	if voided, ok := r.Event.(*domain.BidVoided); ok && !voided.OverLimit {
		c.Voided = voided
	}
	c.Auction, c.Told = after.Auction, notices.Append(c.Told, before, r, after)
}

// Void voids a bid, or all of one bidder's. A dry run stores nothing.
func (c *Corrector) Void(ctx context.Context, auction uuid.UUID, void domain.Void, dryRun bool) (Correction, error) {
	if dryRun {
		previews, err := c.newDryRun(void).preview(ctx, []uuid.UUID{auction})
		if err != nil {
			return Correction{}, err
		}
		return previews[0].Correction, previews[0].err
	}
	result, err := c.Engine.Execute(ctx, auction, void)
	if err != nil {
		return Correction{}, err
	}
	own := eventlog.Page{After: result.Before, Before: result.Sequence + 1, Limit: eventlog.Latest}
	made, err := c.Log.Read(ctx, auction, own)
	if err != nil {
		return Correction{}, err
	}
	before, err := c.Log.LoadAt(ctx, auction, result.Before)
	if err != nil {
		return Correction{}, err
	}
	return correct(before.Auction, made), nil
}

// correct applies a void's records to the state before them.
func correct(state *domain.State, records []eventlog.Record) (c Correction) {
	for _, r := range records {
		before := state.Lead
		state.Evolve(r.Event, r.Time)
		c.add(before, r, state)
	}
	return c
}

// replay shows visit each record of some auctions in turn, with the lead before it and the state after it.
func (c *Corrector) replay(
	ctx context.Context, auctions []uuid.UUID, visit func(*eventlog.Stream, domain.Lead, eventlog.Record),
) error {
	var s eventlog.Stream
	var damage error
	through := slices.Repeat([]int32{eventlog.Latest}, len(auctions))
	err := c.Log.ScanEach(ctx, auctions, through, func(_ int, r eventlog.Record) {
		var before domain.Lead
		if s.ID != r.Stream {
			s = eventlog.Stream{ID: r.Stream}
		} else if s.Auction != nil {
			before = s.Auction.Lead
		}
		if s.Err == nil {
			s.Err = s.Apply(r)
		}
		if damage = cmp.Or(damage, s.Err); s.Err == nil {
			visit(&s, before, r)
		}
	})
	return cmp.Or(err, damage)
}
