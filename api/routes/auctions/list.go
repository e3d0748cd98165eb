package auctions

import (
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
	Status     domain.Status     `query:"status" enum:"draft,scheduled,live,paused,closed,settled,unsold,withdrawn"`
	Search     string            `query:"q" maxLength:"500" doc:"Words that must all be in the title, description, category or lot number."`
	Category   string            `query:"category"`
	SaleID     uuid.UUID         `query:"sale_id" format:"uuid"`
	SellerID   string            `query:"seller_id" doc:"Only for a key."`
	ExternalID string            `query:"external_id" doc:"Only for a key."`
	Order      projections.Order `query:"order" enum:"newest,ending" default:"newest" doc:"With status=live, ending lists what closes next."`
}

func list(c *api.Call, in *listAuctionsInput) (wire.Page[view.Auction], error) {
	// A filter on a private field would give the field away.
	if err := c.Caller.Require(auth.ReadIDs); err != nil && in.SellerID+in.ExternalID != "" {
		return wire.Page[view.Auction]{}, fmt.Errorf("filter by seller_id or external_id: %w", err)
	}
	page, err := api.PaginateLarge(in.Paging, func(last projections.Position, limit int) ([]projections.Listed, error) {
		return c.Reader.Auctions(c, projections.AuctionQuery{
			Status: in.Status, Search: in.Search, Category: in.Category, SaleID: in.SaleID, SellerID: in.SellerID,
			ExternalID: in.ExternalID, Drafts: c.Caller.IsKey(), Order: in.Order, After: last, Limit: limit,
		})
	}, func(a projections.Listed) projections.Position { return a.Position },
		func(a projections.Listed) int { return stored.AuctionBytes(&a.Auction) })
	return api.ShownAs(page, func(a projections.Listed) view.Auction { return c.View(&a.Auction) }), err
}
