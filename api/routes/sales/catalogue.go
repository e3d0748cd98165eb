package sales

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/lru"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/stored"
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
	Search   string `query:"q" maxLength:"500" doc:"Words that must all be in the title."`
}

func list(c *api.Call, in *listSalesInput) (wire.Page[view.Sale], error) {
	if err := c.Caller.Require(auth.ReadIDs); err != nil && in.SellerID != "" {
		return wire.Page[view.Sale]{}, err
	}
	page, err := api.Paginate(in.Paging, func(last uuid.UUID, limit int) ([]projections.ListedSale, error) {
		query := projections.SaleQuery{
			Drafts: c.Caller.IsKey(), SellerID: in.SellerID, Search: in.Search, After: last, Limit: limit,
		}
		return c.Reader.Sales(c, query)
	}, func(sale projections.ListedSale) uuid.UUID { return sale.ID })
	return api.ShownAs(page, func(listed projections.ListedSale) view.Sale {
		sale := domain.Sale{ID: listed.ID, Terms: listed.Terms, PublishedAt: listed.PublishedAt}
		return view.SaleOf(&sale, listed.Figures, c.Caller.Audience())
	}), err
}

const (
	// A sale with more lots than fit a page keeps its closing order for a moment, so that paging does not sort it
	// each time.
	lotsSortedAfresh = 1000
	lotOrderLife     = 400 * time.Millisecond
	// An order lasts at least this many times as long as it took, for a sale whose lots the cache cannot hold.
	lotOrderThrift = 5
	lotOrdersKept  = 16
)

// A catalogue lists sales' lots in closing order.
type catalogue struct {
	mu     sync.Mutex
	orders *lru.Cache[uuid.UUID, *lotOrder] // by sale, each of size 1
}

func newCatalogue() *catalogue {
	return &catalogue{orders: lru.New[uuid.UUID, *lotOrder](lotOrdersKept)}
}

type lotOrder struct {
	mu       sync.Mutex // held while sorting, so that readers who come together share one sort
	places   []lotPlace
	sequence int64 // of the sale that was sorted
	expires  time.Time
}

// lotPlace is a lot's place in the closing order.
type lotPlace struct {
	Closes int64  `json:"closes"`
	Number string `json:"number"` // or its running order: see domain.Lot.Place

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

func (k *catalogue) list(c *api.Call, in *api.PagedByID) (page wire.Page[view.Auction], _ error) {
	sale, err := visibleSale(c, in.ID)
	if err != nil {
		return page, err
	}
	order, err := k.order(c, sale)
	if err != nil {
		return page, err
	}
	if !c.Caller.IsKey() && slices.ContainsFunc(order, lotPlace.hidden) {
		order = slices.DeleteFunc(slices.Clone(order), lotPlace.hidden)
	}
	places, err := api.PaginateLarge(in.Paging, func(last lotPlace, limit int) ([]lotPlace, error) {
		rest := order[sort.Search(len(order), func(i int) bool { return order[i].compare(last) > 0 }):]
		return rest[:min(limit, len(rest))], nil
	}, func(p lotPlace) lotPlace { return p }, func(p lotPlace) int { return p.bytes })
	if err != nil {
		return page, err
	}
	ids := api.ShownAs(places, func(p lotPlace) uuid.UUID { return p.id }).Items
	lots, err := c.Live.GetMany(c, ids, c.Caller.BidderID)
	for _, lot := range lots {
		page.Items = append(page.Items, c.ViewWithEntry(&lot.Auction, lot.Bidder))
	}
	page.NextCursor = places.NextCursor
	return page, err
}

func (k *catalogue) order(c *api.Call, sale *domain.Sale) ([]lotPlace, error) {
	if len(sale.Lots) <= lotsSortedAfresh {
		return sortLots(c, sale)
	}
	k.mu.Lock()
	order, _ := k.orders.Get(sale.ID)
	order = cmp.Or(order, new(lotOrder))
	k.orders.Put(sale.ID, order, 1)
	k.orders.Trim(nil)
	k.mu.Unlock()

	order.mu.Lock()
	defer order.mu.Unlock()
	if began := time.Now(); order.sequence < sale.Sequence || began.After(order.expires) {
		places, err := sortLots(c, sale)
		if err != nil {
			return nil, err
		}
		life := max(lotOrderLife, lotOrderThrift*time.Since(began))
		order.places, order.sequence, order.expires = places, sale.Sequence, time.Now().Add(life)
	}
	return order.places, nil
}

// sortLots keeps of each lot only what its place needs, so a large sale is never in memory whole.
func sortLots(c *api.Call, sale *domain.Sale) ([]lotPlace, error) {
	order := make([]lotPlace, 0, len(sale.Lots))
	var drafts []*domain.State
	for ids := range slices.Chunk(sale.Lots, lotsSortedAfresh) {
		snapshots, err := c.Live.GetMany(c, ids, "")
		if err != nil {
			return nil, err
		}
		for i := range snapshots {
			lot := &snapshots[i].Auction
			order = append(order, lotPlace{
				int64(lot.EndsAt), lot.Terms.Lot.Place(), lot.ID, lot.Public(), stored.AuctionBytes(lot),
			})
			if lot.Status == domain.StatusDraft {
				place := domain.Lot{Number: lot.Terms.Lot.Place(), LinkGroup: lot.Terms.Lot.LinkGroup}
				draft := domain.Auction{ID: lot.ID, Status: lot.Status, Terms: &domain.Terms{Lot: place}}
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
