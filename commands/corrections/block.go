package corrections

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
)

// BlockAndVoid blocks a bidder, and voids their bids on every auction that is open at the block's stamp. It shows
// each void as it comes, in the order of the auctions' ids, so that tens of thousands are not held at once.
// If it fails after the block, Run finishes the work.
//
// No one decision covers all those auctions, so a promise is checked just before the block, and not within it.
func (c *Corrector) BlockAndVoid(
	ctx context.Context, bidderID string, promise domain.Promise, cause domain.Cause, show func(Correction),
) error {
	if err := c.keep(ctx, bidderID, promise, cause); err != nil {
		return err
	}
	block := domain.SetBlock{BidderID: bidderID, Blocked: true, VoidBids: true, Cause: cause}
	result, err := c.Engine.SetBlock(ctx, block)
	if err != nil {
		return err
	}
	voiding, err := c.Log.Voiding(ctx, bidderID, result.Sequence)
	if err != nil {
		return err
	}
	c.working.Store(voiding, nil)
	defer c.working.Delete(voiding)
	return c.carryOut(ctx, voiding, func(auctions []uuid.UUID, results []*core.Result) error {
		return c.showVoids(ctx, voiding, auctions, results, show)
	})
}

func (c *Corrector) keep(ctx context.Context, bidderID string, promise domain.Promise, cause domain.Cause) error {
	if promise.Preview == "" {
		return nil
	}
	// After an earlier attempt at this request, there is nothing left to preview.
	effects, err := c.Log.FindEffects(ctx, []uuid.UUID{replies.IDOf(ctx)})
	if err != nil || effects[0].Request != uuid.Nil {
		return err
	}
	token, err := c.PreviewBlock(ctx, bidderID, cause, func(Correction) {})
	return promise.Keep(err, func() string { return token })
}

// PreviewBlock shows what BlockAndVoid would, and returns the token of all of it.
func (c *Corrector) PreviewBlock(
	ctx context.Context, bidderID string, cause domain.Cause, show func(Correction),
) (token string, _ error) {
	block := domain.SetBlock{BidderID: bidderID, Blocked: true, VoidBids: true, Cause: cause}
	if _, err := domain.DecideBlock(false, block, domain.Facts{}); err != nil {
		return "", err
	}
	dryRun, all := c.newDryRun(domain.Void{BidderID: bidderID, Cause: cause}), domain.NewPreview(bidderID)
	err := c.inChunks(ctx, bidderID, dryRun.now, func(auctions []uuid.UUID) error {
		return dryRun.preview(ctx, auctions, func(preview Correction, err error) error {
			refusal, refused := errors.AsType[*domain.Refusal](err)
			switch {
			case err == nil:
				all.Include(preview.Preview)
				show(preview)
			case refused && (refusal.Code == domain.CodeAuctionClosed || refusal.Code == domain.CodeNotVoidable):
				return nil
			}
			return err
		})
	})
	return all.Token(), err
}

// carryOut has each of the bidder's auctions catch up, so that their bids are void now and not only by its close.
// It needs every owner to have applied the block, so that no bid can still come.
func (c *Corrector) carryOut(
	ctx context.Context, voiding domain.Voiding, caughtUp func([]uuid.UUID, []*core.Result) error,
) error {
	err := c.inChunks(ctx, voiding.BidderID, voiding.Cause.ReceivedAt, func(auctions []uuid.UUID) error {
		results, err := c.Engine.CatchUp(ctx, auctions)
		if err != nil {
			return err
		}
		return caughtUp(auctions, results)
	})
	if err != nil {
		return err
	}
	return c.Log.FinishVoiding(ctx, voiding)
}

const chunkLength = 128

// inChunks works through a bidder's auctions a few at a time, so that no commit is large. It goes on past a chunk
// that fails, so that one auction cannot shield the rest.
func (c *Corrector) inChunks(
	ctx context.Context, bidderID string, since domain.Instant, work func([]uuid.UUID) error,
) error {
	commit, err := c.Log.LastCommit(ctx)
	if err != nil {
		return err
	}
	auctions, err := c.AuctionsOf(ctx, bidderID, commit, since)
	for chunk := range slices.Chunk(auctions, chunkLength) {
		err = cmp.Or(err, work(chunk))
	}
	return err
}

// showVoids shows a block's voids on auctions that have caught up. Most are in the results. But an owner makes one
// before it is asked if a close is due, and an earlier attempt may have made them all: those are read back.
func (c *Corrector) showVoids(
	ctx context.Context, voiding domain.Voiding, auctions []uuid.UUID, results []*core.Result, show func(Correction),
) error {
	var others []uuid.UUID
	madeNow := func(r *core.Result) bool {
		return len(r.Voids) == 1 && r.Voids[0].Events[0].BidderID == voiding.BidderID
	}
	for i, result := range results {
		if !madeNow(result) {
			others = append(others, auctions[i])
		}
	}
	earlier, err := c.findVoids(ctx, others, voiding)
	for i, result := range results {
		if madeNow(result) {
			show(Correction{Void: result.Voids[0], Auction: result.Auction})
		}
		for ; len(earlier) > 0 && earlier[0].Auction.ID == auctions[i]; earlier = earlier[1:] {
			show(earlier[0])
		}
	}
	return err
}

// findVoids replays auctions for the voids of a bidder's bids from a block's stamp on.
func (c *Corrector) findVoids(
	ctx context.Context, auctions []uuid.UUID, voiding domain.Voiding,
) (made []Correction, damage error) {
	if len(auctions) == 0 {
		return nil, nil
	}
	var s eventlog.Stream
	var at domain.Instant // of the void whose events are being read
	through := slices.Repeat([]int32{eventlog.Latest}, len(auctions))
	err := c.Log.ScanEach(ctx, auctions, through, func(_ int, r eventlog.Record) {
		if s.ID != r.Stream {
			s = eventlog.Stream{ID: r.Stream}
		}
		voided, isVoid := r.Event.(*domain.BidVoided)
		_, extends := r.Event.(*domain.AuctionExtended)
		switch {
		case s.Err != nil:
			return
		case extends, isVoid && voided.OverLimit: // it belongs to the event before
		case isVoid && s.Auction != nil && voided.BidderID == voiding.BidderID &&
			voided.ReceivedAt >= voiding.Cause.ReceivedAt:
			made, at = append(made, Correction{Void: core.Void{Before: s.Auction.Lead}}), r.Time
		default:
			at = 0
		}
		if s.Err = s.Apply(r); s.Err != nil {
			damage = cmp.Or(damage, s.Err)
		} else if at == r.Time {
			made[len(made)-1].Add(r.Event)
			made[len(made)-1].Auction = s.Auction.Auction
		}
	})
	return made, cmp.Or(err, damage)
}

// Run takes up block-and-voids that were cut short, until ctx ends. Every node may run it,
// as a bid is voided only once.
func (c *Corrector) Run(ctx context.Context, logger *slog.Logger) {
	const interval = 2 * time.Second
	var before []domain.Voiding
	for live := true; live; live = clock.Sleep(ctx, interval) {
		voidings := c.Engine.Cluster().View().Voidings
		for _, voiding := range voidings {
			// A new one's own request is probably at work on some node.
			if _, here := c.working.Load(voiding); here || !slices.Contains(before, voiding) {
				continue
			}
			if err := c.resume(ctx, voiding); err != nil && ctx.Err() == nil {
				logger.Warn("cannot yet void a blocked bidder's bids", "bidder_id", voiding.BidderID, "error", err)
			}
		}
		before = voidings
	}
}

func (c *Corrector) resume(ctx context.Context, voiding domain.Voiding) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	if err := c.Engine.AwaitBlocks(ctx); err != nil {
		return err
	}
	return c.carryOut(ctx, voiding, func([]uuid.UUID, []*core.Result) error { return nil })
}
