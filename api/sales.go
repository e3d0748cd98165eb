package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/localtime"
	"outcry/internal/view"
)

const salesTag = "Sales"

func (s *Server) saleRoutes() {
	route(s, Route{
		ID: "create-sale", Method: http.MethodPost, Path: "/v1/sales", Tag: salesTag, Needs: auth.ManageAuctions,
		Status: http.StatusCreated, Summary: "Start a sale, as a draft",
	}, s.createSale)
	route(s, Route{
		ID: "get-sale", Method: http.MethodGet, Path: "/v1/sales/{id}", Tag: salesTag, Needs: auth.Public,
		Summary: "Get a sale", Description: "A draft is seen only with a key.",
	}, s.getSale)
	route(s, Route{
		ID: "amend-sale", Method: http.MethodPatch, Path: "/v1/sales/{id}", Tag: salesTag, Needs: auth.ManageAuctions,
		Summary:     "Change a sale's terms",
		Description: "The seller, currency and rules are fixed once there are lots. After publishing, only the title and time zone can change.",
	}, s.amendSale)
}

// SaleOptions are the terms of a sale that have a default.
type SaleOptions struct {
	StartsAt        string                `json:"starts_at,omitzero" doc:"Written like first_close_at. By default, on publishing."`
	Preset          domain.Preset         `json:"preset,omitzero" enum:"standard,flash,fixed,proxy"`
	Rules           domain.Overrides      `json:"rules,omitzero"`
	RequireApproval *bool                 `json:"require_approval,omitzero"`
	Premium         *[]domain.PremiumTier `json:"premium,omitzero" doc:"The buyer's premium: rising tiers from 0, each on its own part of the price."`
	Why
}

type saleRequest struct {
	Title        string        `json:"title" example:"Spring sale"`
	SellerID     string        `json:"seller_id" example:"house"`
	Currency     string        `json:"currency" example:"EUR"`
	TimeZone     string        `json:"time_zone" example:"Europe/Berlin"`
	FirstCloseAt string        `json:"first_close_at" doc:"RFC 3339, or a local time in the sale's zone." example:"2031-05-04T19:00"`
	Stagger      domain.Millis `json:"stagger_ms" doc:"From one lot's close to the next." example:"30000"`
	SaleOptions
}

type salePatch struct {
	Title        *string        `json:"title,omitzero"`
	SellerID     *string        `json:"seller_id,omitzero"`
	Currency     *string        `json:"currency,omitzero"`
	TimeZone     *string        `json:"time_zone,omitzero"`
	FirstCloseAt *string        `json:"first_close_at,omitzero"`
	Stagger      *domain.Millis `json:"stagger_ms,omitzero"`
	SaleOptions
}

func (p *salePatch) apply(t domain.SaleTerms) (domain.SaleTerms, error) {
	t.Title, t.SellerID = *cmp.Or(p.Title, &t.Title), *cmp.Or(p.SellerID, &t.SellerID)
	t.Currency, t.TimeZone = *cmp.Or(p.Currency, &t.Currency), *cmp.Or(p.TimeZone, &t.TimeZone)
	t.Stagger, t.Premium = *cmp.Or(p.Stagger, &t.Stagger), *cmp.Or(p.Premium, &t.Premium)
	t.RequireApproval = *cmp.Or(p.RequireApproval, &t.RequireApproval)

	zone, err := localtime.Zone(t.TimeZone)
	if err != nil {
		return t, invalid("time_zone", err.Error())
	}
	if err := cmp.Or(
		readSaleTime(&t.FirstCloseAt, "first_close_at", p.FirstCloseAt, zone),
		readSaleTime(&t.StartsAt, "starts_at", view.OrNull(p.StartsAt), zone),
	); err != nil {
		return t, err
	}
	t.Preset = cmp.Or(p.Preset, t.Preset)
	t.Rules, err = t.Rules.Amended(view.OrNull(p.Preset), p.Rules)
	return t, err
}

func readSaleTime(into *domain.Instant, field string, text *string, zone *time.Location) error {
	if text == nil {
		return nil
	}
	t, err := localtime.Parse(*text, zone)
	if err != nil {
		return invalid(field, err.Error())
	}
	*into = domain.InstantOf(t)
	return nil
}

func (s *Server) createSale(ctx context.Context, caller auth.Caller, in *struct{ Body saleRequest }) (view.Sale, error) {
	r := &in.Body
	r.Preset = cmp.Or(r.Preset, domain.PresetStandard)
	whole := salePatch{&r.Title, &r.SellerID, &r.Currency, &r.TimeZone, &r.FirstCloseAt, &r.Stagger, r.SaleOptions}
	terms, badTerms := whole.apply(domain.SaleTerms{})
	cause, badCause := r.cause(caller)
	if err := cmp.Or(badTerms, badCause); err != nil {
		return view.Sale{}, err
	}
	id := newID(ctx)
	if _, err := s.Engine.ExecuteSale(ctx, id, domain.CreateSale{Terms: terms, Cause: cause}); err != nil && !errors.Is(err, domain.ErrExists) {
		return view.Sale{}, err
	}
	return s.getSale(ctx, caller, &ByID{ID: id})
}

func (s *Server) getSale(ctx context.Context, caller auth.Caller, in *ByID) (view.Sale, error) {
	sale, err := s.visibleSale(ctx, caller, in.ID)
	if err != nil {
		return view.Sale{}, err
	}
	return s.saleFor(ctx, caller, sale)
}

func (s *Server) amendSale(ctx context.Context, caller auth.Caller, in *withBody[salePatch]) (view.Sale, error) {
	cause, err := in.Body.cause(caller)
	if err != nil {
		return view.Sale{}, err
	}
	if err := s.changeSale(ctx, in.ID, func(sale *domain.Sale) error {
		terms, err := in.Body.apply(*sale.Terms)
		if err == nil {
			_, err = s.Engine.ExecuteSale(ctx, in.ID, domain.AmendSale{Sequence: sale.Sequence, Terms: terms, Cause: cause})
		}
		return err
	}); err != nil {
		return view.Sale{}, err
	}
	return s.getSale(ctx, caller, &in.ByID)
}

// visibleSale answers for a draft as for a sale that does not exist, unless the caller has a key.
func (s *Server) visibleSale(ctx context.Context, caller auth.Caller, id uuid.UUID) (*domain.Sale, error) {
	sale, err := s.Log.Sale(ctx, id)
	if err == nil && sale.PublishedAt == 0 && !caller.IsKey() {
		return nil, domain.ErrNoSale
	}
	return sale, err
}

// changeSale runs a version-checked change on the sale as it stands, and again if the sale changed meanwhile.
func (s *Server) changeSale(ctx context.Context, id uuid.UUID, change func(*domain.Sale) error) error {
	const attempts = 8
	for attempt := 1; ; attempt++ {
		if err := s.Log.AwaitSlices(ctx, id); err != nil { // or it would be prepared from half of another change
			return err
		}
		sale, err := s.Log.Sale(ctx, id)
		if err != nil {
			return err
		}
		if err := change(sale); !errors.Is(err, domain.ErrSaleChanged) || attempt == attempts {
			return err
		}
	}
}

// eachLot reads lots from the events, so they show every answered write. It holds few at a time,
// and leaves its connection to others in between.
func (s *Server) eachLot(ctx context.Context, ids []uuid.UUID, visit func(*domain.State)) error {
	const atOnce = 500
	for some := range slices.Chunk(ids, atOnce) {
		streams, err := s.Log.Load(ctx, some, nil)
		if err != nil {
			return err
		}
		for _, stream := range streams {
			if stream.Err != nil {
				return stream.Err
			}
			visit(stream.Auction)
		}
	}
	return nil
}

// lotsOf is eachLot for a caller that needs them all at once.
func (s *Server) lotsOf(ctx context.Context, ids []uuid.UUID) ([]*domain.State, error) {
	lots := make([]*domain.State, 0, len(ids))
	err := s.eachLot(ctx, ids, func(lot *domain.State) { lots = append(lots, lot) })
	return lots, err
}
