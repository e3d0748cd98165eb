// Package erasure removes a taken-down auction's text from all that is stored. The engine commits the event that orders
// it, and this package sees the rest through, on any node and after any crash.
package erasure

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
)

// Projections is what an erasure needs of the read side, which drops the text by itself when it meets the event.
type Projections interface {
	// Await returns once the tables show a commit.
	Await(ctx context.Context, commit int64) error
	// DropAbandonedRebuild removes the copy of the tables that an interrupted rebuild has left.
	DropAbandonedRebuild(ctx context.Context) error
}

// An Eraser prepares and finishes erasures.
type Eraser struct {
	Log         *eventlog.Log
	Replies     *replies.Store
	Projections Projections
}

// Plan returns the events of an Erase command for an auction.
func (e *Eraser) Plan(ctx context.Context, id uuid.UUID) ([]domain.ErasedEvent, error) {
	auction, err := e.Log.Auction(ctx, id)
	if err != nil {
		return nil, err
	}
	// Until the take-down, an amendment could still add text that the plan would miss.
	if err := auction.MustBeTakenDown(); err != nil || auction.ErasedAt != 0 {
		return nil, err
	}
	return e.Log.PlanErasure(ctx, id)
}

// Finish returns once the database holds no more of the text of an auction that was erased by a commit.
func (e *Eraser) Finish(ctx context.Context, id uuid.UUID, commit int64) error {
	// The projections go first, so that their rows agree with the events at every moment, as verify requires.
	if err := e.Projections.Await(ctx, commit); err != nil {
		return err
	}
	if err := e.Replies.Forget(ctx, id); err != nil {
		return err
	}
	if err := e.Log.Scrub(ctx, id); err != nil {
		return err
	}
	return e.Projections.DropAbandonedRebuild(ctx)
}

// Run finishes the erasures that were cut short, and keeps this node's memory clear of every one, until ctx ends.
func (e *Eraser) Run(ctx context.Context, logger *slog.Logger) {
	const interval = 2 * time.Second
	var seen int64
	for live, failing := true, false; live; live = clock.Sleep(ctx, interval) {
		err := e.sweep(ctx, &seen)
		if err != nil && !failing && ctx.Err() == nil {
			logger.Warn("cannot yet finish the erasures", "error", err)
		}
		failing = err != nil
	}
}

// sweep goes on past an erasure that fails. Seen is the commit of the latest that it has met.
func (e *Eraser) sweep(ctx context.Context, seen *int64) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	erasures, err := e.Log.Erasures(ctx, *seen)
	if len(erasures) > 0 {
		e.Log.Forget(erasures)
	}
	for _, erasure := range erasures {
		if *seen = max(*seen, erasure.Commit); erasure.Unfinished {
			err = errors.Join(err, e.Finish(ctx, erasure.Auction, erasure.Commit))
		}
	}
	if err != nil || *seen == 0 {
		return err
	}
	return e.Projections.DropAbandonedRebuild(ctx) // One that was running at an erasure may have died since.
}
