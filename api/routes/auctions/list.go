package auctions

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/stored"
)

type listAuctionsInput struct {
	api.Paging
	Status     domain.Status     `query:"status" enum:"draft,scheduled,live,paused,closed,settled,unsold,withdrawn,cancelled,open,ended" doc:"open is scheduled, live or paused; ended is any that follows."`
	Search     string            `query:"q" maxLength:"500" doc:"Words to find in a lot or its sale's title, or an address with the id of either."`
	Category   string            `query:"category"`
	SaleID     uuid.UUID         `query:"sale_id" format:"uuid"`
	SellerID   string            `query:"seller_id" doc:"Only for a key."`
	ExternalID string            `query:"external_id" doc:"Only for a key."`
	Awaiting   string            `query:"awaiting" enum:"operator" doc:"Only lots whose winner did not pay, and that have no open offer."`
	Order      projections.Order `query:"order" enum:"newest,ending,ended" default:"newest" doc:"ending is by close and lot number; ended is its reverse."`
	EndsAfter  api.Time          `query:"ends_after" doc:"Only those that close at or after this RFC 3339 time."`
	EndsBefore api.Time          `query:"ends_before" doc:"Only those that close before this RFC 3339 time."`
	After      uuid.UUID         `query:"after" format:"uuid" doc:"Start behind this auction, as for the next lot of a sale."`
}

func list(c *api.Call, in *listAuctionsInput) (wire.Page[view.Auction], error) {
	// A filter on a private field would give the field away.
	if err := c.Caller.Require(auth.ReadIDs); err != nil && in.SellerID+in.ExternalID != "" {
		return wire.Page[view.Auction]{}, fmt.Errorf("filter by seller_id or external_id: %w", err)
	}
	var start projections.Position
	if in.After != uuid.Nil {
		auction, err := c.VisibleAuction(c, c.Caller, in.After, 0)
		if err != nil {
			return wire.Page[view.Auction]{}, err
		}
		start = projections.PositionOf(&auction.Auction)
	}
	page, err := api.PaginateLarge(in.Paging, func(last projections.Position, limit int) ([]projections.Listed, error) {
		return c.Reader.Auctions(c, projections.AuctionQuery{
			Status: in.Status, Search: in.Search, Category: in.Category, SaleID: in.SaleID, SellerID: in.SellerID,
			ExternalID: in.ExternalID, Drafts: c.Caller.IsKey(), Order: in.Order, After: cmp.Or(last, start),
			AwaitsOperator: in.Awaiting != "", EndsAfter: in.EndsAfter.Instant, EndsBefore: in.EndsBefore.Instant,
			Limit: limit,
		})
	}, func(a projections.Listed) projections.Position { return a.Position },
		func(a projections.Listed) int { return stored.AuctionBytes(&a.Auction) })
	var entries map[uuid.UUID]domain.Bidder
	if err == nil && c.Caller.Role == auth.Bidder {
		entries, err = c.Reader.Entries(c, c.Caller.BidderID, page.Items)
	}
	return api.ShownAs(page, func(a projections.Listed) view.Auction {
		return c.ViewWithEntry(&a.Auction, entries[a.ID])
	}), err
}

type listCategoriesInput struct {
	api.Paging
	Status domain.Status `query:"status" enum:"scheduled,live,paused,closed,settled,unsold,withdrawn,cancelled,open,ended"`
	SaleID uuid.UUID     `query:"sale_id" format:"uuid"`
}

func listCategories(c *api.Call, in *listCategoriesInput) (wire.Page[string], error) {
	return api.Paginate(in.Paging, func(last string, limit int) ([]string, error) {
		query := projections.CategoryQuery{Status: in.Status, SaleID: in.SaleID, After: last, Limit: limit}
		return c.Reader.Categories(c, query)
	}, func(name string) string { return name })
}
