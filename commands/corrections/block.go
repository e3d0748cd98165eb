package corrections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

// A mark says that a blocked bidder's bids are still to be voided. It is stored in the
// block's own commit, so the work outlives the request and the node that began it.
type mark struct {
	BidderID string
	Sequence int64 // of the block, in the bidder's stream
}

// BlockAndVoid blocks a bidder, and voids their bids on every auction that is open at the block's stamp.
// If it fails after the block, Run finishes the work. A dry run stores nothing.
func (c *Corrector) BlockAndVoid(ctx context.Context, bidderID string, cause domain.Cause, dryRun bool) ([]Correction, error) {
	block := domain.SetBlock{BidderID: bidderID, Blocked: true, VoidBids: true, Cause: cause}
	if dryRun {
		if _, err := domain.DecideBlock(false, block, domain.Facts{}); err != nil {
			return nil, err
		}
		return c.previewEverywhere(ctx, domain.Void{BidderID: bidderID, Cause: cause})
	}
	result, err := c.Engine.SetBlock(ctx, block)
	if err != nil {
		return nil, err
	}
	return c.carryOut(ctx, mark{bidderID, result.Sequence})
}

// carryOut visits each of the bidder's auctions, so that their bids are void now and not only by its close.
// It needs every owner to have applied the block, so that no bid can still come.
func (c *Corrector) carryOut(ctx context.Context, m mark) ([]Correction, error) {
	stamp, err := c.stampOf(ctx, m)
	if err != nil {
		return nil, err
	}
	commit, err := c.Log.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	auctions, err := c.Reader.AuctionsOfSince(ctx, m.BidderID, commit, stamp)
	if err != nil {
		return nil, err
	}
	made, err := inChunks(auctions, func(chunk []uuid.UUID) ([]Correction, error) {
		return c.visit(ctx, chunk, m.BidderID, stamp)
	})
	if err != nil {
		return nil, err
	}
	const finished = `UPDATE blocks SET voiding = NULL WHERE bidder_id = $1 AND voiding = $2`
	if _, err := c.Pool.Exec(ctx, finished, m.BidderID, m.Sequence); err != nil {
		return nil, fmt.Errorf("finish voiding a bidder's bids: %w", err)
	}
	return made, nil
}

// visit has some auctions catch up, and returns the voids of a bidder's bids on them from an instant on.
func (c *Corrector) visit(
	ctx context.Context, auctions []uuid.UUID, bidderID string, since domain.Instant,
) ([]Correction, error) {
	results, err := c.Engine.CatchUp(ctx, auctions)
	if err != nil {
		return nil, err
	}
	var made []Correction
	var others []uuid.UUID
	for i, result := range results {
		if len(result.Voids) != 1 || result.Voids[0].Event.BidderID != bidderID || result.Voids[0].Event.Accounts != nil {
			others = append(others, auctions[i])
			continue
		}
		var correction Correction
		void := result.Voids[0]
		correction.add(void.Before, eventlog.Record{Event: void.Event}, &domain.State{Auction: result.Auction})
		made = append(made, correction)
	}
	if len(others) == 0 {
		return made, nil
	}
	earlier, err := c.findVoids(ctx, others, bidderID, since)
	made = append(made, earlier...)
	slices.SortStableFunc(made, func(a, b Correction) int { return slices.Compare(a.Auction.ID[:], b.Auction.ID[:]) })
	return made, err
}

func (c *Corrector) stampOf(ctx context.Context, m mark) (domain.Instant, error) {
	found, err := c.Log.Read(ctx, eventlog.BidderStream(m.BidderID), eventlog.Page{After: m.Sequence - 1, Limit: 1})
	if err != nil {
		return 0, err
	}
	for _, r := range found {
		if block, ok := r.Event.(*domain.BidderBlocked); ok {
			return block.Cause.ReceivedAt, nil
		}
	}
	return 0, fmt.Errorf("event %d of the bidder is not a block", m.Sequence)
}

// findVoids reads such voids from the events. An owner makes one before it is asked, if a close is due.
func (c *Corrector) findVoids(
	ctx context.Context, auctions []uuid.UUID, bidderID string, since domain.Instant,
) ([]Correction, error) {
	var made []Correction
	var at domain.Instant // of the void that is being read, with its extensions
	err := c.replay(ctx, auctions, func(s *eventlog.Stream, before domain.Lead, r eventlog.Record) {
		switch e := r.Event.(type) {
		case *domain.BidVoided:
			if e.OverLimit {
				break
			}
			if at = 0; e.BidderID == bidderID && e.Cause.ReceivedAt >= since {
				made, at = append(made, Correction{}), r.Time
			}
		case *domain.AuctionExtended:
		default:
			at = 0
		}
		if at == r.Time {
			made[len(made)-1].add(before, r, s.Auction)
		}
	})
	return made, err
}

func (c *Corrector) previewEverywhere(ctx context.Context, void domain.Void) ([]Correction, error) {
	commit, err := c.Log.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	auctions, err := c.Reader.OpenAuctionsOf(ctx, void.BidderID, commit)
	if err != nil {
		return nil, err
	}
	dryRun := c.newDryRun(void)
	return inChunks(auctions, func(chunk []uuid.UUID) (made []Correction, _ error) {
		previews, err := dryRun.preview(ctx, chunk)
		for _, p := range previews {
			if p.err == nil {
				made = append(made, p.Correction)
			} else if !nothingToVoid(p.err) {
				err = errors.Join(err, p.err)
			}
		}
		return made, err
	})
}

func nothingToVoid(err error) bool {
	refusal, ok := errors.AsType[*domain.Refusal](err)
	return ok && (refusal.Code == domain.CodeAuctionClosed || refusal.Code == domain.CodeNotVoidable)
}

const chunkLength = 128

// inChunks works through auctions a few at a time, so that no commit is large. It goes on past a chunk
// that fails, so that one auction cannot shield the rest.
func inChunks(auctions []uuid.UUID, work func([]uuid.UUID) ([]Correction, error)) ([]Correction, error) {
	var made []Correction
	var failure error
	for chunk := range slices.Chunk(auctions, chunkLength) {
		more, err := work(chunk)
		made, failure = append(made, more...), cmp.Or(failure, err)
	}
	return made, failure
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
	_, err := c.carryOut(ctx, m)
	return err
}
