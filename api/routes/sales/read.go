package sales

import (
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections"
)

// get shows a sale with what its lots now say of it. A large sale's lots would take too long to read, so its figures
// come from the projections, and may trail briefly.
func get(c *api.Call, in *api.ByID) (view.Sale, error) {
	sale, err := visibleSale(c, in.ID)
	if err != nil {
		return view.Sale{}, err
	}
	if len(sale.Lots) > lotsSortedAfresh {
		lots, err := c.Reader.SaleLots(c, sale.ID)
		lots.Added = len(sale.Lots)
		return view.SaleOf(sale, lots, c.Caller.Audience()), err
	}
	snapshots, err := c.Live.GetMany(c, sale.Lots, "")
	var lots view.SaleLots
	for i := range snapshots {
		lots.Add(&snapshots[i].Auction)
	}
	return view.SaleOf(sale, lots, c.Caller.Audience()), err
}

// visibleSale answers for a draft as for a sale that does not exist, unless the caller has a key.
func visibleSale(c *api.Call, id uuid.UUID) (*domain.Sale, error) {
	sale, err := c.Stored.Sale(c, id)
	if err == nil && sale.PublishedAt == 0 && !c.Caller.IsKey() {
		return nil, domain.ErrNoSale
	}
	return sale, err
}

type listSalesInput struct {
	api.Paging
	SellerID string `query:"seller_id" doc:"Only for a key."`
}

func list(c *api.Call, in *listSalesInput) (wire.Page[view.Sale], error) {
	if err := c.Caller.Require(auth.ReadIDs); err != nil && in.SellerID != "" {
		return wire.Page[view.Sale]{}, err
	}
	page, err := api.Paginate(in.Paging, func(last uuid.UUID, limit int) ([]projections.ListedSale, error) {
		query := projections.SaleQuery{Drafts: c.Caller.IsKey(), SellerID: in.SellerID, After: last, Limit: limit}
		return c.Reader.Sales(c, query)
	}, func(sale projections.ListedSale) uuid.UUID { return sale.ID })
	return api.ShownAs(page, func(listed projections.ListedSale) view.Sale {
		sale := domain.Sale{ID: listed.ID, Terms: listed.Terms, PublishedAt: listed.PublishedAt}
		return view.SaleOf(&sale, listed.Figures, c.Caller.Audience())
	}), err
}
