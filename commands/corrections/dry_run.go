package corrections

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A dryRun decides one command on stored auctions, and stores nothing. A lead that it gives back counts against the
// bidder's limit on the lots that it sees later, so it must see them in the order of their ids, as their owner does.
type dryRun struct {
	log     *eventlog.Log
	command domain.Command
	blocked func(bidderID string) bool
	now     domain.Instant
	sales   map[uuid.UUID]*domain.Sale
	rosters map[uuid.UUID]*domain.Roster // by sale, from the first lot on which a limit may matter
}

func (c *Corrector) newDryRun(command domain.Command) *dryRun {
	return &dryRun{
		log: c.Log, command: command, blocked: c.Engine.Cluster().Blocked, now: c.Clock.Now(),
		sales: map[uuid.UUID]*domain.Sale{}, rosters: map[uuid.UUID]*domain.Roster{},
	}
}

// Preview returns what a command would do to an auction.
func (c *Corrector) Preview(ctx context.Context, auction uuid.UUID, command domain.Command) (made Correction, _ error) {
	err := c.newDryRun(command).preview(ctx, []uuid.UUID{auction}, func(preview Correction, refusal error) error {
		made = preview
		return refusal
	})
	return made, err
}

// preview shows what the command would do to each auction, or why it would be refused, until show returns an error.
func (d *dryRun) preview(ctx context.Context, auctions []uuid.UUID, show func(Correction, error) error) error {
	streams, err := d.log.Load(ctx, auctions, nil)
	if err != nil {
		return err
	}
	through := make([]int32, len(streams))
	for i, s := range streams {
		if s.Err == nil && s.Auction != nil && s.Auction.NeedsRecount(d.command) {
			through[i] = int32(s.Sequence)
		}
	}
	recounts, err := eventlog.Recounts(ctx, d.log, auctions, through)
	for i := 0; i < len(streams) && err == nil; i++ {
		if err = cmp.Or(streams[i].Err, recounts[i].Err); err == nil {
			err = show(d.try(ctx, streams[i].Auction, recounts[i].Recount))
		}
	}
	return err
}

var errPastDeadline = &domain.Refusal{Code: domain.CodeAuctionClosed, Message: "the auction's deadline has passed"}

func (d *dryRun) try(ctx context.Context, a *domain.State, recount *domain.Recount) (Correction, error) {
	switch {
	case a == nil:
		return Correction{}, domain.ErrNoAuction
	case a.Status.Open() && a.Deadline() != 0 && a.Deadline() <= d.now:
		return Correction{}, errPastDeadline
	}
	facts := domain.Facts{ReceivedAt: d.now, DecidedAt: d.now, Recount: recount, Blocked: d.blocked}
	sale, roster, err := d.limitsOn(ctx, a)
	if err != nil {
		return Correction{}, err
	}
	if sale != nil {
		facts.Accounts = func(bidderID string) domain.Account {
			account := sale.Account(bidderID)
			if roster != nil {
				account.Committed = roster.CommittedBesides(a, bidderID)
			} else if a.Status.Open() { // after the close, it matters only whether there is one
				account.Limit = 0
			}
			return account
		}
	}
	events, err := domain.Decide(a, d.command, facts)
	if roster != nil {
		roster.Remove(a, nil)
		defer roster.Add(a, nil)
	}
	void, token := core.Void{Before: a.Lead}, domain.PreviewOf(&a.Auction, events)
	for _, event := range events {
		void.Add(event)
		a.Evolve(event, d.now)
	}
	return Correction{void, a.Auction, token}, err
}

// limitsOn returns an auction's sale, and its roster unless no limit can bear on the preview.
func (d *dryRun) limitsOn(ctx context.Context, a *domain.State) (_ *domain.Sale, _ *domain.Roster, err error) {
	id := a.Terms.Lot.SaleID
	if a.Terms.InSale() && d.sales[id] == nil {
		d.sales[id], err = d.log.Sale(ctx, id)
	}
	sale := d.sales[id]
	if sale == nil || !a.Status.Open() || !a.PreviewsLimits() || !sale.LimitsAnyOf(a.Ledger) {
		return sale, nil, err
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
