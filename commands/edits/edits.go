// Package edits prepares the commands that depend on what is stored: it reads an auction or a sale, works out the
// command, and sends it to the engine. It reads the event log, and writes only through the engine.
package edits

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
)

// An Editor changes the terms of auctions and sales.
type Editor struct {
	Engine *commands.Engine
	Log    *eventlog.Log
	Clock  *clock.Clock
}

// ChangeSale sends the version-checked command that prepare makes from the sale as it stands, and does so again if the
// sale changed meanwhile. A nil command changes nothing.
func (e *Editor) ChangeSale(
	ctx context.Context, id uuid.UUID, prepare func(*domain.Sale) (domain.SaleCommand, error),
) error {
	const attempts = 8
	for attempt := 1; ; attempt++ {
		if err := e.Log.AwaitSlices(ctx, id); err != nil { // or it would be prepared from half of another change
			return err
		}
		sale, err := e.Log.Sale(ctx, id)
		if err != nil {
			return err
		}
		command, err := prepare(sale)
		if err == nil && command != nil {
			err = e.execute(ctx, sale, command)
		}
		if !errors.Is(err, domain.ErrSaleChanged) || attempt == attempts {
			return err
		}
	}
}

// execute tries a command out first if it relists other auctions, so that bad input leaves no trace in their streams.
func (e *Editor) execute(ctx context.Context, sale *domain.Sale, command domain.SaleCommand) error {
	change, _ := command.(domain.ChangeLots)
	next := successors{}
	for _, lot := range change.Lots {
		next.add(lot.RelistedFrom, lot.ID)
	}
	if len(next) > 0 {
		lots, err := e.lotsOf(ctx, sale)
		if err == nil {
			_, err = domain.DecideSale(sale, lots, command, e.trialFacts())
		}
		if err != nil {
			return err
		}
	}
	return e.succeed(ctx, next, change.Cause, func() error {
		_, err := e.Engine.ExecuteSale(ctx, sale.ID, command)
		return err
	})
}

func (e *Editor) lotsOf(ctx context.Context, sale *domain.Sale) (lots []*domain.State, _ error) {
	err := e.Log.EachAuction(ctx, sale.Lots, func(lot *domain.State) { lots = append(lots, lot) })
	return lots, err
}

// trialFacts are for a decision that is not stored.
func (e *Editor) trialFacts() domain.Facts {
	now := e.Clock.Now()
	return domain.Facts{ReceivedAt: now, DecidedAt: now, Secret: func() domain.Digest { return domain.Digest{} }}
}

func (e *Editor) changeLots(ctx context.Context, sale uuid.UUID, cause domain.Cause, lots ...domain.LotChange) error {
	return e.ChangeSale(ctx, sale, func(sale *domain.Sale) (domain.SaleCommand, error) {
		return domain.ChangeLots{Sequence: sale.Sequence, Lots: lots, Cause: cause}, nil
	})
}

// AddLots gives lots their ids, and adds them to a sale. The ids derive from the request's own, so that a retry names
// the same lots, and they keep its time and version. A lot that takes an ended auction's external id relists that.
func (e *Editor) AddLots(
	ctx context.Context, sale, request uuid.UUID, lots []domain.LotChange, cause domain.Cause,
) (ids []uuid.UUID, _ error) {
	externalIDs := make([]string, len(lots))
	for i := range lots {
		externalIDs[i] = lots[i].ExternalID
	}
	stored, err := e.Log.Sale(ctx, sale)
	if err != nil {
		return nil, err
	}
	reusable, err := e.Log.Reusable(ctx, stored.Terms.SellerID, externalIDs)
	if err != nil {
		return nil, err
	}
	for i := range lots {
		id, sum := request, sha256.Sum256(fmt.Append(request[:], i))
		copy(id[9:], sum[:])
		lots[i].ID, lots[i].RelistedFrom = eventlog.LotID(sale, id), reusable[lots[i].ExternalID]
		ids = append(ids, lots[i].ID)
	}
	return ids, e.changeLots(ctx, sale, cause, lots...)
}

// Amend changes an auction's terms, and returns the auction.
func (e *Editor) Amend(ctx context.Context, id uuid.UUID, command domain.Amend) (*domain.Auction, error) {
	patch := command.Patch
	if cmp.Or(patch.LotNumber, patch.RunningOrder, patch.LinkGroup) != nil || patch.EndsAt != nil {
		auction, err := e.Log.Auction(ctx, id)
		switch {
		case err != nil:
			return nil, err
		case auction.Terms.InSale():
			return e.amendLot(ctx, auction, patch, command.Cause)
		case patch.LotNumber != nil:
			return nil, &domain.Invalid{Field: "lot_number", Message: "is only for the lots of a sale"}
		}
	}
	result, err := e.Engine.Execute(ctx, id, command)
	return &result.Auction, err
}

// Reschedule moves an auction's close, with those of the lots that are linked to it, and returns the auction. Unless
// notEarlier is nil, it is the answer to a command that would bring the close forward.
func (e *Editor) Reschedule(
	ctx context.Context, id uuid.UUID, command domain.Reschedule, notEarlier error,
) (*domain.Auction, error) {
	auction, err := e.Log.Auction(ctx, id)
	if err != nil {
		return nil, err
	}
	if notEarlier != nil && (command.By < 0 || command.EndsAt != 0 && command.EndsAt < auction.EndsAt) {
		// A retry may look so only because the close has moved on since it took effect.
		effects, err := e.Log.FindEffects(ctx, []uuid.UUID{replies.IDOf(ctx)})
		if err != nil || effects[0].Request == uuid.Nil {
			return nil, cmp.Or(err, notEarlier)
		}
	}
	if !auction.Terms.InSale() || auction.Terms.Lot.LinkGroup == "" {
		result, err := e.Engine.Execute(ctx, id, command)
		return &result.Auction, err
	}
	endsAt, err := command.Target(&auction.Auction)
	if err != nil {
		return nil, err
	}
	return e.amendLot(ctx, auction, domain.Patch{EndsAt: &endsAt}, command.Cause)
}

// amendLot goes through the sale, which alone can tell whether a lot number is free and move linked lots.
func (e *Editor) amendLot(
	ctx context.Context, lot *domain.State, patch domain.Patch, cause domain.Cause,
) (*domain.Auction, error) {
	if err := e.changeLots(ctx, lot.Terms.Lot.SaleID, cause, domain.LotChange{ID: lot.ID, Patch: patch}); err != nil {
		return nil, err
	}
	return e.auction(ctx, lot.ID)
}
