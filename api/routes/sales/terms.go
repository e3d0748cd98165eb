package sales

import (
	"cmp"
	"errors"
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
		return view.Sale{}, err
	}
	return get(c, &in.ByID)
}

func patched(t domain.SaleTerms, p *wire.SalePatch) (domain.SaleTerms, error) {
	t.Title, t.SellerID = *cmp.Or(p.Title, &t.Title), *cmp.Or(p.SellerID, &t.SellerID)
	t.Currency, t.TimeZone = *cmp.Or(p.Currency, &t.Currency), *cmp.Or(p.TimeZone, &t.TimeZone)
	t.Stagger, t.Premium = *cmp.Or(p.Stagger, &t.Stagger), *cmp.Or(p.Premium, &t.Premium)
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
