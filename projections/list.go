package projections

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/view"
)

var auctionsTable = newTable("auctions", idColumn,
	bulk.UUID("sale_id", func(a *auction) uuid.UUID { return a.Terms.Lot.SaleID }),
	bulk.Timestamp("ends_at", func(a *auction) domain.Instant { return a.EndsAt }),
	bulk.Boolean("published", (*auction).Public),
	bulk.Text("status", func(a *auction) domain.Status { return a.Status }),
	bulk.Text("seller_id", func(a *auction) string { return a.Terms.SellerID }),
	bulk.Text("external_id", func(a *auction) string { return a.Terms.ExternalID }),
	bulk.Text("category", func(a *auction) string { return a.Terms.Category }),
	bulk.Text("lot_order", func(a *auction) string { return lotOrder(a.Terms.Lot.Place()) }),
	bulk.Text("won_by", func(a *auction) string { return a.whoHas(view.Won) }),
	bulk.Text("offered_to", func(a *auction) string { return a.whoHas(view.Offered) }),
	bulk.Text("struck_id", func(a *auction) string { return a.StruckID }),
	bulk.Boolean("awaits_operator", (*auction).AwaitsOperator),
	bulk.Text("result", (*auction).ending),
	bulk.Text("currency", func(a *auction) string { return a.Terms.Currency }),
	bulk.Bigint("hammer", func(a *auction) domain.Money { return a.proceeds().Hammer }),
	bulk.Bigint("premium", func(a *auction) domain.Money { return a.proceeds().Premium }),
	bulk.Bigint("tax", func(a *auction) domain.Money { return a.proceeds().Tax }),
	bulk.Bigint("commission", func(a *auction) domain.Money { return a.proceeds().commission }),
	bulk.Timestamp("ended_at", (*auction).endedAt),
	bulk.Parsed("state", "jsonb", (*auction).rest),
)

// An Order is a way to sort a list of auctions.
type Order string

// The orders. The empty one is ByNewest.
const (
	ByNewest Order = "newest"
	ByEnding Order = "ending" // the soonest first, then in running order
	ByEnded  Order = "ended"  // the reverse of ByEnding
)

// In a query, these stand for several statuses.
const (
	AnyOpen  domain.Status = "open"
	AnyEnded domain.Status = "ended"
)

// An AuctionQuery asks for a page of auctions. A zero field does not filter.
type AuctionQuery struct {
	Status                         domain.Status
	SellerID, ExternalID, Category string
	SaleID                         uuid.UUID
	Search                         string // words, or an address with an id
	Drafts                         bool   // include what has not been published
	EndsAfter, EndsBefore          domain.Instant
	AwaitsOperator                 bool
	Order                          Order
	After                          Position
	Limit                          int
}

// A Position is an auction's place in a list. It holds nothing secret.
type Position struct {
	ID      uuid.UUID      `json:"id"`
	EndsAt  domain.Instant `json:"ends_at,omitzero"`
	Lot     string         `json:"lot,omitzero"`
	Reading int            `json:"reading,omitzero"` // which way of understanding a search gave the list, from 1
}

func PositionOf(a *domain.Auction) Position {
	return Position{ID: a.ID, EndsAt: a.EndsAt, Lot: a.Terms.Lot.Place()}
}

type Listed struct {
	domain.Auction
	Position Position
}

func (r *Reader) Auctions(ctx context.Context, q AuctionQuery) ([]Listed, error) {
	if err := cmp.Or(
		domain.ValidateText("seller_id", q.SellerID, domain.MaxTitleLength),
		domain.ValidateText("external_id", q.ExternalID, domain.MaxTitleLength),
		domain.ValidateText("category", q.Category, domain.MaxTitleLength),
		domain.ValidateText("cursor", q.After.Lot, domain.MaxLabelLength),
	); err != nil {
		return nil, err
	}
	l := listing{AuctionQuery: q, after: q.After.place()}
	if strings.TrimSpace(q.Search) != "" {
		return r.searchPage(ctx, l)
	}
	return l.page(ctx, r.pool)
}

func (l listing) page(ctx context.Context, db batcher) ([]Listed, error) {
	f, rows := l.rows(l.Limit)
	found, err := askByIndex(ctx, db, f, scanAuction, `WITH a AS (`+rows+`)`+withState+l.Order.orderBy())
	page := make([]Listed, len(found))
	for i, a := range found {
		page[i] = Listed{a.Auction, PositionOf(&a.Auction)}
	}
	return page, err
}

// lotOrder returns text whose bytes sort as domain.CompareLotNumbers sorts lot numbers.
// Each run of digits is led by its length, and every run ends with the lowest byte.
func lotOrder(number string) string {
	var order strings.Builder
	for rest := domain.LotKey(number); rest != ""; order.WriteByte(1) {
		var run string
		if run, rest = domain.LeadingRun(rest); '0' <= run[0] && run[0] <= '9' {
			run = strings.TrimLeft(run, "0")
			order.WriteString("0" + string(rune('0'+len(run))))
		}
		order.WriteString(run)
	}
	return order.String()
}
