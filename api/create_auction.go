package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

func (s *Server) createAuctionRoute() {
	route(s, Route{
		ID: "create-auction", Method: http.MethodPost, Path: "/v1/auctions", Tag: "Auctions", Needs: auth.ManageAuctions,
		Status: http.StatusCreated, Summary: "Create an auction",
	}, s.createAuction)
}

type auctionRequest struct {
	Title         string         `json:"title" example:"A longcase clock"`
	SellerID      string         `json:"seller_id" example:"seller-1"`
	StartingPrice domain.Money   `json:"starting_price" minimum:"1" example:"1000"`
	EndsAt        domain.Instant `json:"ends_at"`

	StartsAt     domain.Instant     `json:"starts_at,omitzero" doc:"Now if left out."`
	ExternalID   string             `json:"external_id,omitzero" doc:"Your own id for it. Unique, and a filter of the list."`
	Metadata     *jsontext.Value    `json:"metadata,omitzero" doc:"Any JSON object, shown only to keys."`
	Description  string             `json:"description,omitzero"`
	Category     string             `json:"category,omitzero"`
	Images       []string           `json:"images,omitzero" doc:"http or https addresses."`
	Currency     string             `json:"currency,omitzero" doc:"An ISO 4217 code; USD if left out."`
	ReservePrice domain.Money       `json:"reserve_price,omitzero" minimum:"0" doc:"Secret. Under it the item is not sold."`
	BuyNowPrice  domain.Money       `json:"buy_now_price,omitzero" minimum:"0"`
	BuyNowUntil  domain.BuyNowUntil `json:"buy_now_until,omitzero" enum:"first_bid,reserve_met"`
	LowEstimate  domain.Money       `json:"low_estimate,omitzero" minimum:"0"`
	HighEstimate domain.Money       `json:"high_estimate,omitzero" minimum:"0"`
	Preset       domain.Preset      `json:"preset,omitzero" enum:"standard,flash,fixed,proxy" doc:"standard if left out."`
	Rules        domain.Overrides   `json:"rules,omitzero" doc:"Replaces single rules of the preset."`
}

func (r *auctionRequest) command(caller auth.Caller) (domain.Create, error) {
	rules, err := r.Preset.Rules(r.Rules)
	if err != nil {
		return domain.Create{}, err
	}
	terms := domain.Terms{
		Title: r.Title, Description: r.Description, Category: r.Category, Images: r.Images,
		SellerID: r.SellerID, ExternalID: r.ExternalID, Currency: cmp.Or(r.Currency, "USD"),
		StartingPrice: r.StartingPrice, ReservePrice: r.ReservePrice, BuyNowPrice: r.BuyNowPrice, BuyNowUntil: r.BuyNowUntil,
		Preset: cmp.Or(r.Preset, domain.PresetStandard), Rules: rules,
		Lot: domain.Lot{LowEstimate: r.LowEstimate, HighEstimate: r.HighEstimate},
	}
	if r.Metadata != nil {
		if err := r.Metadata.Compact(); err != nil {
			return domain.Create{}, explainJSON(err)
		}
		terms.Metadata = []byte(*r.Metadata)
	}
	return domain.Create{Terms: terms, StartsAt: r.StartsAt, EndsAt: r.EndsAt, Cause: caller.Cause("", "")}, terms.Validate()
}

func (s *Server) createAuction(ctx context.Context, caller auth.Caller, in *struct{ Body auctionRequest }) (view.Auction, error) {
	create, err := in.Body.command(caller)
	if err != nil {
		return view.Auction{}, err
	}
	id := newID(ctx)
	created, err := s.execute(ctx, caller, id, create)
	if errors.Is(err, domain.ErrExists) { // An earlier attempt at this request made it, and its reply was lost.
		return s.storedAuction(ctx, caller, id)
	}
	return created, err
}
