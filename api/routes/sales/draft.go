package sales

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/platform/localtime"
	"outcry/internal/view"
)

func create(c *api.Call, in *struct{ Body wire.SaleRequest }) (view.Sale, error) {
	r := &in.Body
	r.Preset = cmp.Or(r.Preset, domain.PresetStandard)
	terms, err := patched(domain.SaleTerms{}, &wire.SalePatch{
		Title: &r.Title, SellerID: &r.SellerID, Currency: &r.Currency, TimeZone: &r.TimeZone,
		FirstCloseAt: &r.FirstCloseAt, Stagger: &r.Stagger, SaleOptions: r.SaleOptions,
	})
	if err != nil {
		return view.Sale{}, err
	}
	id := c.NewID()
	_, err = c.Engine.ExecuteSale(c, id, domain.CreateSale{Terms: terms, Cause: c.Cause})
	if err != nil && !errors.Is(err, domain.ErrExists) {
		return view.Sale{}, err
	}
	return get(c, &api.ByID{ID: id})
}

func amend(c *api.Call, in *api.WithBody[wire.SalePatch]) (view.Sale, error) {
	if err := c.Editor.ChangeSale(c, in.ID, func(sale *domain.Sale) (domain.SaleCommand, error) {
		terms, err := patched(*sale.Terms, &in.Body)
		return domain.AmendSale{Sequence: sale.Sequence, Terms: terms, Cause: c.Cause}, err
	}); err != nil {
		return view.Sale{}, api.NamingLots(err, "")
	}
	return get(c, &in.ByID)
}

func patched(t domain.SaleTerms, p *wire.SalePatch) (domain.SaleTerms, error) {
	t.Title, t.SellerID = *cmp.Or(p.Title, &t.Title), *cmp.Or(p.SellerID, &t.SellerID)
	t.Currency, t.TimeZone = *cmp.Or(p.Currency, &t.Currency), *cmp.Or(p.TimeZone, &t.TimeZone)
	t.Stagger, t.Premium = *cmp.Or(p.Stagger, &t.Stagger), *cmp.Or(p.Premium, &t.Premium)
	t.Commission, t.Tax = *cmp.Or(p.Commission, &t.Commission), view.OrNull(*cmp.Or(p.Tax, t.Tax, new(domain.Tax)))
	t.Description, t.Conditions = *cmp.Or(p.Description, &t.Description), *cmp.Or(p.Terms, &t.Conditions)
	t.RequireApproval = *cmp.Or(p.RequireApproval, &t.RequireApproval)

	zone, err := localtime.Zone(t.TimeZone)
	if err != nil {
		return t, api.Invalid("time_zone", err.Error())
	}
	if err := cmp.Or(
		readSaleTime(&t.FirstCloseAt, "first_close_at", p.FirstCloseAt, zone),
		readSaleTime(&t.StartsAt, "starts_at", view.OrNull(p.StartsAt), zone),
	); err != nil {
		return t, err
	}
	preset := view.OrNull(p.Preset)
	if t.Preset = cmp.Or(p.Preset, t.Preset); p.Format != nil && *p.Format != t.Format {
		t.Format, preset = *p.Format, &t.Preset
	}
	t.Rules, err = t.Format.Rules(t.Rules, preset, p.Rules)
	return t, err
}

func readSaleTime(into *domain.Instant, field string, text *string, zone *time.Location) error {
	if text == nil {
		return nil
	}
	t, err := localtime.Parse(*text, zone)
	if err != nil {
		return api.Invalid(field, err.Error())
	}
	*into = domain.InstantOf(t)
	return nil
}

type publishInput struct {
	api.OptionalBody[wire.PublishRequest]
	DryRun  bool   `query:"dry_run" doc:"Answer with the first and last close, and publish nothing."`
	Preview string `query:"preview" doc:"A dry run's token. If the effect would now differ, nothing is done."`
}

func publish(c *api.Call, in *publishInput) (wire.Publication, error) {
	command := domain.PublishSale{Cause: c.Cause}
	command.Preview, in.DryRun = cmp.Or(in.Preview, in.Body.Preview), in.DryRun || in.Body.DryRun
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
	var preview string
	if in.DryRun {
		now := c.Clock.Now()
		facts := domain.Facts{ReceivedAt: now, DecidedAt: now}
		changes, err := domain.DecideSale(sale, drafts, command, facts)
		if err != nil {
			return wire.Publication{}, err
		}
		preview = domain.PreviewOfSale(sale, drafts, changes)
	}
	closes = slices.AppendSeq(closes, maps.Values(sale.Schedule(drafts)))
	last := slices.Max(closes)
	shown, local := view.SaleOf(sale, figures, c.Caller.Audience()), view.InZone(last, sale.Terms.TimeZone)
	return wire.Publication{
		Sale: shown, Lots: len(closes), LastCloseAt: last, LastCloseLocal: local, Preview: preview,
	}, nil
}
