package edits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// Create makes a standalone auction, and returns it. If it takes the external id of one that ended without a buyer,
// it relists that.
func (e *Editor) Create(ctx context.Context, id uuid.UUID, create domain.Create) (*domain.Auction, error) {
	created, err := e.create(ctx, id, create)
	if externalID := create.Terms.ExternalID; errors.Is(err, &domain.Refusal{Code: domain.CodeExternalIDTaken}) {
		reusable, failure := e.Log.Reusable(ctx, create.Terms.SellerID, []string{externalID})
		if create.Terms.RelistedFrom = reusable[externalID]; create.Terms.RelistedFrom == uuid.Nil {
			return nil, cmp.Or(failure, err)
		}
		return e.create(ctx, id, create)
	}
	return created, err
}

func (e *Editor) create(ctx context.Context, id uuid.UUID, create domain.Create) (created *domain.Auction, _ error) {
	next := successors{}
	next.add(create.Terms.RelistedFrom, id)
	err := e.succeed(ctx, next, create.Cause, func() error {
		result, err := e.Engine.Execute(ctx, id, create)
		created = &result.Auction
		return err
	})
	if errors.Is(err, domain.ErrExists) { // An earlier attempt at this request made it, and its reply was lost.
		return e.auction(ctx, id)
	}
	return created, err
}

func (e *Editor) auction(ctx context.Context, id uuid.UUID) (*domain.Auction, error) {
	state, err := e.Log.Auction(ctx, id)
	if err != nil {
		return nil, err
	}
	return &state.Auction, nil
}

// A Relisting asks for a new auction with the terms of one that ended without a buyer.
type Relisting struct {
	ID      uuid.UUID // of the new auction, before it is moved into its sale's partition
	SaleID  uuid.UUID // nil for a standalone one
	Changes domain.Patch
	DryRun  bool
	domain.Promise
	domain.Cause
}

// Relist returns the new auction, and the token of its preview.
func (e *Editor) Relist(ctx context.Context, id uuid.UUID, in Relisting) (_ *domain.Auction, preview string, _ error) {
	if in.SaleID != uuid.Nil {
		in.ID = eventlog.LotID(in.SaleID, in.ID)
	}
	original, err := e.auction(ctx, id)
	if err != nil {
		return nil, "", err
	}
	successor, err := e.Log.Claimants(ctx, []string{domain.SuccessionTo(id)})
	switch successor, taken := successor[domain.SuccessionTo(id)]; {
	case err != nil:
		return nil, "", err
	case successor == in.ID: // by an earlier attempt at this request
		created, err := e.auction(ctx, in.ID)
		return created, "", err
	case taken:
		err = domain.ErrRelisted
	default:
		err = original.MayRelist()
	}
	if err != nil {
		return nil, "", in.Keep(err, nil)
	}
	if in.SaleID != uuid.Nil {
		return e.relistInSale(ctx, original, in)
	}
	f := e.trialFacts()
	create, err := original.Relisting(in.Changes, f.ReceivedAt)
	var events []domain.Event
	if create.Cause = in.Cause; err == nil {
		events, err = domain.Decide(&domain.State{}, create, f)
	}
	created, preview := foreseen(in.ID, events, f)
	if err := in.Keep(err, func() string { return preview }); err != nil || in.DryRun {
		return created, preview, err
	}
	created, err = e.create(ctx, in.ID, create)
	return created, preview, err
}

func (e *Editor) relistInSale(
	ctx context.Context, original *domain.Auction, in Relisting,
) (created *domain.Auction, preview string, _ error) {
	err := e.ChangeSale(ctx, in.SaleID, func(sale *domain.Sale) (domain.SaleCommand, error) {
		lots, err := e.lotsOf(ctx, sale)
		if err != nil {
			return nil, err
		}
		changes := in.Changes
		changes.LotNumber = cmp.Or(changes.LotNumber, new(fmt.Sprint(domain.NextLotNumber(lots))))
		lot, err := original.RelistingIn(sale.Terms, changes)
		if lot.ID = in.ID; err != nil {
			return nil, in.Keep(err, nil)
		}
		command := domain.ChangeLots{Sequence: sale.Sequence, Promise: in.Promise, Cause: in.Cause}
		if command.Lots = []domain.LotChange{lot}; !in.DryRun {
			return command, nil
		}
		f := e.trialFacts()
		made, err := domain.DecideSale(sale, lots, command, f)
		if err == nil {
			created, _ = foreseen(in.ID, made[1].Events, f) // the sale's own event comes first
			preview = domain.PreviewOfSale(sale, lots, made)
		}
		return nil, err
	})
	if err == nil && !in.DryRun {
		created, err = e.auction(ctx, in.ID)
	}
	return created, preview, err
}

// foreseen returns the auction that some events would create, and the token of their preview.
func foreseen(id uuid.UUID, events []domain.Event, f domain.Facts) (*domain.Auction, string) {
	created := &domain.Auction{ID: id}
	preview := domain.PreviewOf(created, events)
	for _, event := range events {
		created.Evolve(event, f.DecidedAt)
	}
	return created, preview
}

// successors are the auctions that are about to be created, by the ids of those that they relist.
type successors map[uuid.UUID]uuid.UUID

func (s successors) add(original, successor uuid.UUID) {
	if original != uuid.Nil {
		s[original] = successor
	}
}

// succeed gives up the originals, and then creates their successors. If that is refused, it takes the first step back.
// After any other failure they may yet be created, so the originals stay given up until they are relisted again.
func (e *Editor) succeed(ctx context.Context, next successors, cause domain.Cause, create func() error) error {
	if len(next) == 0 {
		return create()
	}
	err := e.name(ctx, next, cause, true)
	if err == nil {
		err = create()
	}
	_, invalid := errors.AsType[*domain.Invalid](err)
	if _, refused := errors.AsType[*domain.Refusal](err); refused || invalid {
		return cmp.Or(e.name(context.WithoutCancel(ctx), next, cause, false), err)
	}
	return err
}

// name has each original name the successor that holds its claim. Without one, it names the wanted one or, if that
// is wanted no longer, none.
func (e *Editor) name(ctx context.Context, next successors, cause domain.Cause, wanted bool) error {
	const atOnce = 1024
	for originals := range slices.Chunk(slices.SortedFunc(maps.Keys(next), domain.CompareIDs), atOnce) {
		var claims []string
		for _, id := range originals {
			claims = append(claims, domain.SuccessionTo(id))
		}
		// Read in this order, a successor that is named and has no claim is one that was not created.
		var commands []domain.Command
		var named []uuid.UUID
		err := e.Log.EachAuction(ctx, originals, func(a *domain.State) { named = append(named, a.RelistedAs) })
		if err != nil {
			return err
		}
		claimants, err := e.Log.Claimants(ctx, claims)
		if err != nil {
			return err
		}
		for i, id := range originals {
			relist := domain.Relist{As: claimants[claims[i]], Replaces: named[i], Cause: cause}
			if wanted {
				relist.As = cmp.Or(relist.As, next[id])
			} else if named[i] != next[id] { // it is another request's to settle
				relist.As = named[i]
			}
			commands = append(commands, relist)
		}
		if _, err := e.Engine.ExecuteEach(ctx, originals, commands); err != nil {
			return err
		}
	}
	return nil
}
