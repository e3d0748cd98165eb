package corrections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/clock"
	"outcry/internal/eventlog"
)

// A mark says that a blocked bidder's bids are still to be voided. It is stored in the
// block's own commit, so the work outlives the request and the node that began it.
type mark struct {
	BidderID string
	Sequence int64 // of the block, in the bidder's stream
}

// BlockAndVoid blocks a bidder, then voids their bids on every auction that is still open.
// If it fails after the block, Run finishes the work. A dry run stores nothing.
func (c *Corrector) BlockAndVoid(ctx context.Context, bidderID string, cause domain.Cause, dryRun bool) ([]Correction, error) {
	block := domain.SetBlock{BidderID: bidderID, Blocked: true, VoidBids: true, Cause: cause}
	if dryRun {
		if _, err := domain.DecideBlock(false, block, domain.Facts{}); err != nil {
			return nil, err
		}
		return c.voidEverywhere(ctx, domain.Void{BidderID: bidderID, Cause: cause}, true)
	}
	result, err := c.Engine.SetBlock(ctx, block)
	if err != nil {
		return nil, err
	}
	return c.carryOut(ctx, mark{bidderID, result.Sequence}, cause)
}

// carryOut needs every owner to have applied the block, so that no bid can still come.
func (c *Corrector) carryOut(ctx context.Context, m mark, cause domain.Cause) ([]Correction, error) {
	made, err := c.voidEverywhere(ctx, domain.Void{BidderID: m.BidderID, Cause: cause}, false)
	if err != nil {
		return nil, err
	}
	if _, err := c.Pool.Exec(ctx, `UPDATE blocks SET voiding = NULL WHERE bidder_id = $1 AND voiding = $2`, m.BidderID, m.Sequence); err != nil {
		return nil, fmt.Errorf("finish voiding a bidder's bids: %w", err)
	}
	return made, nil
}

// voidEverywhere goes on past an auction that fails, so that one cannot shield the rest.
func (c *Corrector) voidEverywhere(ctx context.Context, void domain.Void, dryRun bool) ([]Correction, error) {
	commit, err := c.Log.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	auctions, err := c.Reader.OpenAuctionsOf(ctx, void.BidderID, commit) // waits for the projection to reach that commit
	if err != nil {
		return nil, err
	}
	var made []Correction
	var failure error
	for _, auction := range auctions {
		if !dryRun {
			bidder, err := c.Log.LoadAt(ctx, eventlog.BidderStream(void.BidderID), eventlog.Latest)
			if err != nil || !bidder.Blocked { // lifting the block calls off the rest
				return made, err
			}
		}
		correction, err := c.Void(ctx, auction, void, dryRun)
		if err == nil {
			made = append(made, correction)
		} else if !nothingToVoid(err) {
			failure = errors.Join(failure, err)
		}
	}
	return made, failure
}

func nothingToVoid(err error) bool {
	refusal, ok := errors.AsType[*domain.Refusal](err)
	return ok && (refusal.Code == domain.CodeAuctionClosed || refusal.Code == domain.CodeNotVoidable)
}

// Run takes up block-and-voids that were cut short, until ctx ends. Every node may run it,
// as a bid is voided only once.
func (c *Corrector) Run(ctx context.Context, logger *slog.Logger) {
	const interval = 2 * time.Second
	var before []mark
	for live := true; live; live = clock.Sleep(ctx, interval) {
		rows, _ := c.Pool.Query(ctx, `SELECT bidder_id, voiding FROM blocks WHERE voiding IS NOT NULL`)
		marks, _ := pgx.CollectRows(rows, pgx.RowToStructByPos[mark]) // a database that is down is reported elsewhere
		for _, m := range marks {
			if !slices.Contains(before, m) { // its own request is probably still at work
				continue
			}
			if err := c.resume(ctx, m); err != nil && ctx.Err() == nil {
				logger.Warn("cannot yet void a blocked bidder's bids", "bidder_id", m.BidderID, "error", err)
			}
		}
		before = marks
	}
}

func (c *Corrector) resume(ctx context.Context, m mark) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	if err := c.Engine.AwaitBlocks(ctx); err != nil {
		return err
	}
	found, err := c.Log.Read(ctx, eventlog.BidderStream(m.BidderID), eventlog.Page{After: m.Sequence - 1, Limit: 1})
	if err != nil {
		return err
	}
	for _, r := range found {
		if block, ok := r.Event.(*domain.BidderBlocked); ok {
			_, err := c.carryOut(ctx, m, block.Cause)
			return err
		}
	}
	return fmt.Errorf("event %d of the bidder is not a block", m.Sequence)
}
