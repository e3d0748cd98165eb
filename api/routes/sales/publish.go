package sales

import (
	"maps"
	"slices"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

type publishInput struct {
	api.ByID
	DryRun bool `query:"dry_run" doc:"Answer with the first and last close, and publish nothing."`
	Body   *wire.Why
}

func publish(c *api.Call, in *publishInput) (wire.Publication, error) {
	command := domain.PublishSale{Cause: c.Cause}
	if !in.DryRun {
		if _, err := c.Engine.ExecuteSale(c, in.ID, command); err != nil {
			return wire.Publication{}, err
		}
	}
	sale, err := c.Stored.Sale(c, in.ID)
	if err != nil {
		return wire.Publication{}, err
	}
	var closes []domain.Instant
	var drafts []*domain.State
	var figures view.SaleLots
	if err := c.Stored.EachAuction(c, sale.Lots, func(lot *domain.State) {
		if figures.Add(&lot.Auction); lot.Public() {
			closes = append(closes, lot.EndsAt)
		} else if lot.Status == domain.StatusDraft {
			lot.Terms.Description, lot.Terms.Images = "", nil // Most of a lot's memory, and no part of its schedule.
			drafts = append(drafts, lot)
		}
	}); err != nil {
		return wire.Publication{}, err
	}
	if in.DryRun {
		now := c.Clock.Now()
		facts := domain.Facts{ReceivedAt: now, DecidedAt: now}
		if _, err := domain.DecideSale(sale, drafts, command, facts); err != nil {
			return wire.Publication{}, err
		}
	}
	closes = slices.AppendSeq(closes, maps.Values(sale.Schedule(drafts)))
	last := slices.Max(closes)
	shown, local := view.SaleOf(sale, figures, c.Caller.Audience()), view.InZone(last, sale.Terms.TimeZone)
	return wire.Publication{Sale: shown, Lots: len(closes), LastCloseAt: last, LastCloseLocal: local}, nil
}
