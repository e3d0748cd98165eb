package api

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

const (
	// A sale with more lots than fit a page keeps its closing order for a moment, so that paging does not sort it each time.
	lotsSortedAfresh = 1000
	lotOrderLife     = 400 * time.Millisecond
)

func (s *Server) catalogueRoutes() {
	c := catalogue{s, otter.Must(&otter.Options[saleVersion, []lotPlace]{
		MaximumSize: 16, ExpiryCalculator: otter.ExpiryWriting[saleVersion, []lotPlace](lotOrderLife),
	})}
	route(s, Route{
		ID: "list-lots", Method: http.MethodGet, Path: "/v1/sales/{id}/lots", Tag: salesTag, Needs: auth.Public,
		Summary: "List a sale's lots in closing order", Description: "Drafts are seen only with a key, in the order that publishing would give.",
	}, c.list)
}

type catalogue struct {
	*Server
	orders *otter.Cache[saleVersion, []lotPlace]
}

type saleVersion struct {
	id       uuid.UUID
	sequence int64
}

// lotPlace is a lot's place in the closing order.
type lotPlace struct {
	Closes int64  `json:"closes"`
	Number string `json:"number"`

	id     uuid.UUID
	public bool
}

func (a lotPlace) hidden() bool { return !a.public }

func (a lotPlace) compare(b lotPlace) int {
	if a.Closes != b.Closes {
		return cmp.Compare(a.Closes, b.Closes)
	}
	return domain.CompareLotNumbers(a.Number, b.Number)
}

func (c catalogue) list(ctx context.Context, caller auth.Caller, in *pagedByID) (page Page[view.Auction], _ error) {
	sale, err := c.visibleSale(ctx, caller, in.ID)
	if err != nil {
		return page, err
	}
	order, err := c.order(ctx, sale)
	if err != nil {
		return page, err
	}
	if !caller.IsKey() && slices.ContainsFunc(order, lotPlace.hidden) {
		order = slices.DeleteFunc(slices.Clone(order), lotPlace.hidden)
	}
	places, err := paginateSorted(in.Paging, order, func(p lotPlace) lotPlace { return p }, lotPlace.compare)
	if err != nil {
		return page, err
	}
	lots, err := c.Live.GetMany(ctx, shownAs(places, func(p lotPlace) uuid.UUID { return p.id }).Items, caller.BidderID)
	for _, lot := range lots {
		page.Items = append(page.Items, c.auctionFor(caller, &lot.Auction, lot.Bidder))
	}
	page.NextCursor = places.NextCursor
	return page, err
}

func (c catalogue) order(ctx context.Context, sale *domain.Sale) ([]lotPlace, error) {
	if len(sale.Lots) <= lotsSortedAfresh {
		return c.sort(ctx, sale)
	}
	return c.orders.Get(ctx, saleVersion{sale.ID, sale.Sequence}, otter.LoaderFunc[saleVersion, []lotPlace](
		func(ctx context.Context, _ saleVersion) ([]lotPlace, error) { return c.sort(ctx, sale) }))
}

func (c catalogue) sort(ctx context.Context, sale *domain.Sale) ([]lotPlace, error) {
	snapshots, err := c.Live.GetMany(ctx, sale.Lots, "")
	if err != nil {
		return nil, err
	}
	var drafts []*domain.State
	for _, lot := range snapshots {
		if lot.Status == domain.StatusDraft {
			drafts = append(drafts, &domain.State{Auction: lot.Auction})
		}
	}
	planned := sale.Schedule(drafts)
	order := make([]lotPlace, len(snapshots))
	for i := range snapshots {
		lot := &snapshots[i].Auction
		const never = math.MaxInt64 // a withdrawn draft
		order[i] = lotPlace{int64(cmp.Or(lot.EndsAt, planned[lot.ID], never)), lot.Terms.Lot.Number, lot.ID, lot.Public()}
	}
	slices.SortFunc(order, lotPlace.compare)
	return order, nil
}
