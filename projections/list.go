package projections

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

var auctionsTable = newTable("auctions", 1, idColumn,
	col("sale_id", "uuid", func(a *auction) [16]byte { return a.Terms.Lot.SaleID }),
	col("ends_at", "timestamptz", func(a *auction) time.Time { return a.EndsAt.Time() }),
	col("published", "boolean", (*auction).Public),
	col("status", "text", func(a *auction) string { return string(a.Status) }),
	col("seller_id", "text", func(a *auction) string { return a.Terms.SellerID }),
	col("external_id", "text", func(a *auction) string { return a.Terms.ExternalID }),
	col("category", "text", func(a *auction) string { return a.Terms.Category }),
	col("lot_order", "text", func(a *auction) string { return lotOrder(a.Terms.Lot.Number) }),
	col("won_by", "text", func(a *auction) string { return a.whoHas(view.Won) }),
	col("offered_to", "text", func(a *auction) string { return a.whoHas(view.Offered) }),
	col("struck_id", "text", func(a *auction) string { return a.StruckID }),
	col("result", "text", func(a *auction) string { return string(a.ending()) }),
	col("hammer", "bigint", func(a *auction) int64 { return int64(a.hammer()) }),
	col("ended_at", "timestamptz", func(a *auction) time.Time { return a.endedAt().Time() }),
	col("state", "jsonb", (*auction).rest),
)

// An Order is a way to sort a list of auctions.
type Order string

// The orders. The empty one is ByNewest.
const (
	ByNewest Order = "newest"
	ByEnding Order = "ending" // the soonest first; within a sale, then by lot number
)

// An AuctionQuery asks for a page of auctions. A zero field does not filter.
type AuctionQuery struct {
	Status                         domain.Status
	SellerID, ExternalID, Category string
	SaleID                         uuid.UUID
	Search                         string // words that must all be in the title, description, category or lot number
	Drafts                         bool   // include what has not been published
	Order                          Order
	After                          Position
	Limit                          int
}

// A Position is an auction's place in a list. It holds nothing secret.
type Position struct {
	ID     uuid.UUID      `json:"id"`
	EndsAt domain.Instant `json:"ends_at,omitzero"`
	Lot    string         `json:"lot,omitzero"`
}

// Listed is an auction in a list.
type Listed struct {
	domain.Auction
	Position Position
}

// Auctions returns a page of auctions.
func (r *Reader) Auctions(ctx context.Context, q AuctionQuery) ([]Listed, error) {
	f := q.filter()
	order := q.sort(f)
	if strings.TrimSpace(q.Search) != "" {
		if err := r.search(ctx, f, order, searchQuery(q.Search), q.Limit); err != nil {
			return nil, err
		}
	}
	found, err := askWith(ctx, r, f, scanAuction,
		`WITH a AS (SELECT id, ends_at, lot_order, state FROM auctions a`+f.where()+order+` LIMIT `+f.arg(q.Limit)+`)`+withState+order)
	page := make([]Listed, len(found))
	for i, a := range found {
		page[i] = Listed{a.Auction, Position{a.ID, a.EndsAt, a.Terms.Lot.Number}}
	}
	return page, err
}

func (q *AuctionQuery) filter() *filter {
	f := new(filter)
	f.text("status", `status = ?`, string(q.Status))
	f.text("seller_id", `seller_id = ?`, q.SellerID)
	f.text("external_id", `external_id = ? AND external_id <> ''`, q.ExternalID)
	f.text("category", `category = ? AND category <> ''`, q.Category)
	if q.SaleID != uuid.Nil {
		f.add(`sale_id = ? AND `+inASale, q.SaleID)
	}
	if !q.Drafts {
		f.add(`published`)
	}
	return f
}

// sort returns the ORDER BY clause, and adds the condition that starts the page.
func (q *AuctionQuery) sort(f *filter) string {
	after, order := q.After, ` ORDER BY a.id DESC`
	start, values := `id < ?`, []any{after.ID}
	switch {
	case q.Order == ByEnding && q.SaleID != uuid.Nil:
		order = ` ORDER BY a.ends_at, a.lot_order, a.id`
		start, values = `(ends_at, lot_order, id) > (?, ?, ?)`, []any{after.EndsAt.Time(), lotOrder(after.Lot), after.ID}
	case q.Order == ByEnding:
		order = ` ORDER BY a.ends_at, a.id`
		start, values = `(ends_at, id) > (?, ?)`, []any{after.EndsAt.Time(), after.ID}
	}
	if err := domain.ValidateText("cursor", after.Lot, domain.MaxLabelLength); err != nil {
		f.err = err
	}
	if after.ID != uuid.Nil {
		f.add(start, values...)
	}
	return order
}

// lotOrder returns text whose bytes sort as domain.CompareLotNumbers sorts lot numbers.
// Each run of digits is led by its length, and every run ends with the lowest byte.
func lotOrder(number string) string {
	isDigit := func(r rune) bool { return r < unicode.MaxASCII && unicode.IsDigit(r) }
	var order strings.Builder
	for rest := domain.LotKey(number); rest != ""; order.WriteByte(1) {
		digits := isDigit(rune(rest[0]))
		length := strings.IndexFunc(rest, func(r rune) bool { return isDigit(r) != digits })
		if length < 0 {
			length = len(rest)
		}
		run := rest[:length]
		if rest = rest[length:]; digits {
			run = strings.TrimLeft(run, "0")
			order.WriteString("0" + string(rune('0'+len(run))))
		}
		order.WriteString(run)
	}
	return order.String()
}
