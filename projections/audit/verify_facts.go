package audit

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// blockSpread bounds how long a block takes to reach every owner. A decision that close to
// a block or its lifting may rightly have gone either way.
const blockSpread = time.Minute

// outsideFacts checks the blocks and outages that events record against the database.
type outsideFacts struct {
	pool    *pgxpool.Pool
	log     *eventlog.Log
	blocks  map[string][]eventlog.Record // of everyone who was ever blocked; nil until read
	outages []cluster.Outage             // by id
}

func (o *outsideFacts) check(ctx context.Context, r eventlog.Record) error {
	switch e := r.Event.(type) {
	case *domain.AuctionExtended:
		return o.checkOutage(ctx, r, e.Outage)
	case *domain.OfferExtended:
		return o.checkOutage(ctx, r, e.Outage)
	case *domain.BidPlaced:
		return o.checkBlock(ctx, r, e.BidderID, false)
	case *domain.OfferMade:
		if e.Kind != domain.OfferWinner {
			if err := o.checkBlock(ctx, r, e.BidderID, false); err != nil {
				return err
			}
		}
	}
	for _, bidderID := range blockedIn(r.Event) {
		if err := o.checkBlock(ctx, r, bidderID, true); err != nil {
			return err
		}
	}
	return nil
}

func (o *outsideFacts) checkBlock(ctx context.Context, r eventlog.Record, bidderID string, blocked bool) error {
	if o.blocks == nil {
		if err := o.readBlocks(ctx); err != nil {
			return err
		}
	}
	if mayHaveBeen(blocked, o.blocks[bidderID], r.Time) {
		return nil
	}
	if err := o.readBidder(ctx, bidderID); err != nil { // there may be news since it was read
		return err
	}
	switch {
	case mayHaveBeen(blocked, o.blocks[bidderID], r.Time):
		return nil
	case blocked:
		return &Fault{r.Stream, r.Sequence, "it records " + bidderID + " as blocked, who was not blocked then"}
	}
	return &Fault{r.Stream, r.Sequence, "it lets in " + bidderID + ", who was blocked then"}
}

// mayHaveBeen reports whether a bidder was blocked, or was not, at some moment near an instant.
func mayHaveBeen(blocked bool, history []eventlog.Record, at domain.Instant) bool {
	var was bool
	for _, r := range history {
		if r.Time > at.Add(blockSpread) || was == blocked && r.Time > at.Add(-blockSpread) {
			break
		}
		_, was = r.Event.(*domain.BidderBlocked)
	}
	return was == blocked
}

func (o *outsideFacts) readBlocks(ctx context.Context) error {
	rows, _ := o.pool.Query(ctx, `SELECT bidder_id FROM blocks`)
	bidders, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("read the blocks: %w", err)
	}
	o.blocks = map[string][]eventlog.Record{}
	for _, bidderID := range bidders {
		if err := o.readBidder(ctx, bidderID); err != nil {
			return err
		}
	}
	return nil
}

// readBidder leaves a damaged stream for its own check to report.
func (o *outsideFacts) readBidder(ctx context.Context, bidderID string) error {
	stream := eventlog.BidderStream(bidderID)
	history, err := o.log.Read(ctx, stream, eventlog.Page{Limit: eventlog.Latest})
	if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged {
		err = nil
	}
	o.blocks[bidderID] = history
	return err
}
