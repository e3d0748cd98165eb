package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/projections"
)

func (s *Server) listAuctionsRoute() {
	route(s, Route{
		ID: "list-auctions", Method: http.MethodGet, Path: "/v1/auctions", Tag: "Auctions", Needs: auth.Public,
		Summary: "List and search auctions", Description: "Drafts are listed only for a key.",
	}, s.listAuctions)
}

type listAuctionsInput struct {
	Paging
	Status     domain.Status     `query:"status" enum:"draft,scheduled,live,paused,closed,settled,unsold,withdrawn"`
	Search     string            `query:"q" maxLength:"500" doc:"Words that must all be in the title, description, category or lot number."`
	Category   string            `query:"category"`
	SaleID     uuid.UUID         `query:"sale_id" format:"uuid"`
	SellerID   string            `query:"seller_id" doc:"Only for a key."`
	ExternalID string            `query:"external_id" doc:"Only for a key."`
	Order      projections.Order `query:"order" enum:"newest,ending" default:"newest" doc:"With status=live, ending lists what closes next."`
}

func (s *Server) listAuctions(ctx context.Context, caller auth.Caller, in *listAuctionsInput) (Page[view.Auction], error) {
	// A filter on a private field would give the field away.
	if err := caller.Require(auth.ReadIDs); err != nil && in.SellerID+in.ExternalID != "" {
		return Page[view.Auction]{}, fmt.Errorf("filter by seller_id or external_id: %w", err)
	}
	page, err := paginateLarge(in.Paging, func(last projections.Position, limit int) ([]projections.Listed, error) {
		return s.Reader.Auctions(ctx, projections.AuctionQuery{
			Status: in.Status, Search: in.Search, Category: in.Category, SaleID: in.SaleID, SellerID: in.SellerID, ExternalID: in.ExternalID,
			Drafts: caller.IsKey(), Order: in.Order, After: last, Limit: limit,
		})
	}, func(a projections.Listed) projections.Position { return a.Position },
		func(a projections.Listed) int { return eventlog.AuctionBytes(&a.Auction) })
	now := s.Clock.Now()
	return shownAs(page, func(a projections.Listed) view.Auction { return view.Of(&a.Auction, caller.Audience(), now) }), err
}
