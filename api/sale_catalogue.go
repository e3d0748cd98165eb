package api

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"sort"
	"time"

	"github.com/google/uuid"
	"github.com/maypok86/otter/v2"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

const (
	// A sale with more lots than fit a page keeps its closing order for a moment, so that paging does not sort it each time.
	lotsSortedAfresh = 1000
	lotOrderLife     = 400 * time.Millisecond
	// An order lasts at least this many times as long as it took, for a sale whose lots the cache cannot hold.
	lotOrderThrift = 5
)

func (s *Server) catalogueRoutes() {
	life := func(e otter.Entry[saleVersion, lotOrder]) time.Duration {
		return max(lotOrderLife, lotOrderThrift*e.Value.took)
	}
	c := catalogue{s, otter.Must(&otter.Options[saleVersion, lotOrder]{
		MaximumSize: 16, ExpiryCalculator: otter.ExpiryWritingFunc(life),
	})}
	route(s, Route{
		ID: "list-lots", Method: http.MethodGet, Path: "/v1/sales/{id}/lots", Tag: salesTag, Needs: auth.Public,
		Summary: "List a sale's lots in closing order", Description: "Drafts are seen only with a key, in the order that publishing would give.",
	}, c.list)
}

type catalogue struct {
	*Server
	orders *otter.Cache[saleVersion, lotOrder]
}

type lotOrder struct {
	places []lotPlace
	took   time.Duration // to sort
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
	bytes  int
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
	places, err := paginateLarge(in.Paging, func(last lotPlace, limit int) ([]lotPlace, error) {
		rest := order[sort.Search(len(order), func(i int) bool { return order[i].compare(last) > 0 }):]
		return rest[:min(limit, len(rest))], nil
	}, func(p lotPlace) lotPlace { return p }, func(p lotPlace) int { return p.bytes })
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
	order, err := c.orders.Get(ctx, saleVersion{sale.ID, sale.Sequence}, otter.LoaderFunc[saleVersion, lotOrder](
		func(ctx context.Context, _ saleVersion) (lotOrder, error) {
			began := time.Now()
			places, err := c.sort(ctx, sale)
			return lotOrder{places, time.Since(began)}, err
		}))
	return order.places, err
}

// sort keeps of each lot only what its place needs, so a large sale is never in memory whole.
func (c catalogue) sort(ctx context.Context, sale *domain.Sale) ([]lotPlace, error) {
	order := make([]lotPlace, 0, len(sale.Lots))
	var drafts []*domain.State
	for ids := range slices.Chunk(sale.Lots, lotsSortedAfresh) {
		snapshots, err := c.Live.GetMany(ctx, ids, "")
		if err != nil {
			return nil, err
		}
		for i := range snapshots {
			lot := &snapshots[i].Auction
			order = append(order, lotPlace{
				int64(lot.EndsAt), lot.Terms.Lot.Number, lot.ID, lot.Public(), eventlog.AuctionBytes(lot),
			})
			if lot.Status == domain.StatusDraft {
				terms := &domain.Terms{Lot: domain.Lot{Number: lot.Terms.Lot.Number, LinkGroup: lot.Terms.Lot.LinkGroup}}
				draft := domain.Auction{ID: lot.ID, Status: lot.Status, Terms: terms}
				drafts = append(drafts, &domain.State{Auction: draft})
			}
		}
	}
	planned := sale.Schedule(drafts)
	for i := range order {
		const never = math.MaxInt64 // a withdrawn draft
		order[i].Closes = cmp.Or(order[i].Closes, int64(planned[order[i].id]), never)
	}
	slices.SortFunc(order, lotPlace.compare)
	return order, nil
}
