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
	"outcry/internal/platform/lru"
	"outcry/internal/view"
	"outcry/projections/stored"
)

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
				int64(lot.EndsAt), lot.Terms.Lot.Number, lot.ID, lot.Public(), stored.AuctionBytes(lot),
			})
			if lot.Status == domain.StatusDraft {
				place := domain.Lot{Number: lot.Terms.Lot.Number, LinkGroup: lot.Terms.Lot.LinkGroup}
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
