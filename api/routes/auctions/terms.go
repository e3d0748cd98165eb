package auctions

import (
	"cmp"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

func create(c *api.Call, in *struct{ Body wire.AuctionRequest }) (view.Auction, error) {
	terms, err := termsOf(&in.Body)
	if err != nil {
		return view.Auction{}, err
	}
	command := domain.Create{Terms: terms, StartsAt: in.Body.StartsAt, EndsAt: in.Body.EndsAt, Cause: c.Cause}
	return c.Show(c.Editor.Create(c, c.NewID(), command))
}

func termsOf(r *wire.AuctionRequest) (domain.Terms, error) {
	rules, err := r.Format.Rules(domain.Rules{}, &r.Preset, r.Rules)
	if err != nil {
		return domain.Terms{}, err
	}
	terms := domain.Terms{
		Title: r.Title, Description: r.Description, Category: r.Category, Images: r.Images,
		SellerID: r.SellerID, ExternalID: r.ExternalID, Currency: cmp.Or(r.Currency, "USD"),
		StartingPrice: r.StartingPrice, ReservePrice: r.ReservePrice,
		BuyNowPrice: r.BuyNowPrice, BuyNowUntil: r.BuyNowUntil,
		Format: r.Format, Preset: cmp.Or(r.Preset, domain.PresetStandard), Rules: rules,
		Lot: domain.Lot{LowEstimate: r.LowEstimate, HighEstimate: r.HighEstimate}, Rates: r.Rates,
	}
	if r.Quantity != 1 {
		terms.Quantity = r.Quantity
	}
	if r.Metadata != nil {
		err = r.Metadata.Compact()
		terms.Metadata = []byte(*r.Metadata)
	}
	return terms, cmp.Or(err, terms.Validate())
}

func amend(c *api.Call, in *api.WithBody[wire.Amendment]) (view.Auction, error) {
	return c.Show(c.Editor.Amend(c, in.ID, domain.Amend{Patch: in.Body.Patch, Cause: c.Cause}))
}
