package corrections

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A dryRun decides one void on stored auctions, and stores nothing. A lead that it gives back counts against the
// bidder's limit on the lots that it sees later, so it must see them in the order of their ids, as their owner does.
type dryRun struct {
	log     *eventlog.Log
	void    domain.Void
	now     domain.Instant
	sales   map[uuid.UUID]*domain.Sale
	rosters map[uuid.UUID]*domain.Roster // by sale, from the first lot on which a limit may matter
}

// A preview is what a void would do to one auction, or why it would be refused.
type preview struct {
	Correction
	err error
}

func (c *Corrector) newDryRun(void domain.Void) *dryRun {
	return &dryRun{c.Log, void, c.Clock.Now(), map[uuid.UUID]*domain.Sale{}, map[uuid.UUID]*domain.Roster{}}
}

func (d *dryRun) preview(ctx context.Context, auctions []uuid.UUID) ([]preview, error) {
	streams, err := d.log.Load(ctx, auctions, nil)
	if err != nil {
		return nil, err
	}
	through := make([]int32, len(streams))
	for i, s := range streams {
		if s.Err == nil && s.Auction != nil && s.Auction.Status.Open() {
			through[i] = int32(s.Sequence)
		}
	}
	recounts, err := eventlog.Recounts(ctx, d.log, auctions, through)
	if err != nil {
		return nil, err
	}
	previews := make([]preview, len(streams))
	for i, s := range streams {
		if previews[i].err = cmp.Or(s.Err, recounts[i].Err); previews[i].err == nil {
			previews[i].Correction, previews[i].err = d.try(ctx, s.Auction, recounts[i].Recount)
		}
	}
	return previews, nil
}

func (d *dryRun) try(ctx context.Context, a *domain.State, recount *domain.Recount) (Correction, error) {
	switch {
	case a == nil:
		return Correction{}, domain.ErrNoAuction
	case a.Status.Open() && a.Deadline() != 0 && a.Deadline() <= d.now:
		return Correction{}, &domain.Refusal{Code: domain.CodeAuctionClosed, Message: "the auction's deadline has passed"}
	}
	facts := domain.Facts{ReceivedAt: d.now, DecidedAt: d.now, Recount: recount}
	sale, roster, err := d.limitsOn(ctx, a)
	if err != nil {
		return Correction{}, err
	}
	if roster != nil {
		facts.Accounts = func(bidderID string) domain.Account {
			account := sale.Account(bidderID)
			account.Committed = roster.CommittedBesides(a, bidderID)
			return account
		}
	}
	events, err := domain.Decide(a, d.void, facts)
	var unstored []eventlog.Record
	for _, event := range events {
		unstored = append(unstored, eventlog.Record{Time: d.now, Event: event})
	}
	if roster != nil {
		roster.Remove(a, nil)
		defer roster.Add(a, nil)
	}
	return correct(a, unstored), err
}

// limitsOn returns an auction's sale and its roster, unless none of the auction's bidders has a limit.
func (d *dryRun) limitsOn(ctx context.Context, a *domain.State) (_ *domain.Sale, _ *domain.Roster, err error) {
	id := a.Terms.Lot.SaleID
	if a.Terms.InSale() && d.sales[id] == nil {
		d.sales[id], err = d.log.Sale(ctx, id)
	}
	sale := d.sales[id]
	if sale == nil || !sale.LimitsAnyOf(a.Ledger) {
		return nil, nil, err
	}
	if d.rosters[id] == nil {
		d.rosters[id], err = d.readRoster(ctx, sale)
	}
	return sale, d.rosters[id], err
}

func (d *dryRun) readRoster(ctx context.Context, sale *domain.Sale) (*domain.Roster, error) {
	roster := domain.NewRoster(nil)
	for chunk := range slices.Chunk(sale.Lots, chunkLength) {
		lots, err := d.log.Load(ctx, chunk, nil)
		if err != nil {
			return nil, err
		}
		for _, lot := range lots {
			if lot.Err == nil && lot.Auction != nil {
				roster.Add(lot.Auction, nil)
			}
		}
	}
	return roster, nil
}
