package projections

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/outbox"
)

// A scope is what analytics group auctions by.
type scope struct {
	sellerID string
	saleID   uuid.UUID
	category string
}

func scopeOf(t *domain.Terms) scope { return scope{t.SellerID, t.Lot.SaleID, t.Category} }

func scopeColumns[Row any](of func(Row) scope) columns[Row] {
	return columns[Row]{
		col("seller_id", "text", func(r Row) string { return of(r).sellerID }),
		col("sale_id", "uuid", func(r Row) [16]byte { return of(r).saleID }),
		col("category", "text", func(r Row) string { return of(r).category }),
	}
}

// The grains of a rollup. Every figure is added to one row of each.
const (
	grainAll = iota
	grainCategory
	grainFine // by seller, sale and category
)

const (
	grains     = `(VALUES (0), (1), (2)) grains (grain)`
	grainNames = `grain, seller_id, sale_id, category`
	grainKey   = `grain, CASE WHEN grain = 2 THEN seller_id ELSE '' END,
		CASE WHEN grain = 2 THEN sale_id ELSE '00000000-0000-0000-0000-000000000000' END, CASE WHEN grain > 0 THEN category ELSE '' END`
)

// A Selection says which auctions an answer covers, and when. A zero field does not filter.
type Selection struct {
	SaleID             uuid.UUID
	SellerID, Category string
	From, Until        domain.Instant // Until is exclusive
}

// filter picks the coarsest grain that can answer, and no coarser than the one given.
// It spells the grain out, so that partial indexes apply.
func (s Selection) filter(grain int, timeColumn string) *filter {
	f := new(filter)
	f.text("seller_id", `seller_id = ?`, s.SellerID)
	f.text("category", `category = ?`, s.Category)
	switch {
	case s.SaleID != uuid.Nil:
		f.add(`grain = 2 AND sale_id = ? AND `+inASale, s.SaleID)
	case s.SellerID != "" || grain == grainFine:
		f.add(`grain = 2`)
	case s.Category != "" || grain == grainCategory:
		f.add(`grain = 1 AND seller_id = '' AND sale_id = ?`, uuid.Nil)
	default:
		f.add(`grain = 0 AND seller_id = '' AND sale_id = ? AND category = ''`, uuid.Nil)
	}
	if s.From != 0 {
		f.add(timeColumn+` >= ?`, s.From.Time())
	}
	if s.Until != 0 {
		f.add(timeColumn+` < ?`, s.Until.Time())
	}
	return f
}

// wholeSpans refuses a bound that would cut through a row of the rollup.
func (s Selection) wholeSpans(span time.Duration, name string) error {
	for _, bound := range []Figure[domain.Instant]{{"from", &s.From}, {"until", &s.Until}} {
		if truncate(*bound.Value, span) != *bound.Value {
			return &domain.Invalid{Field: bound.Name, Message: fmt.Sprintf("must be the start of a %s in UTC", name)}
		}
	}
	if s.Until != 0 && s.Until <= s.From {
		return &domain.Invalid{Field: "until", Message: "must be after from"}
	}
	return nil
}

// Freshness says how recent the tables are.
type Freshness struct {
	Commit int64          `json:"commit" doc:"The last commit that the answer is sure to include."`
	AsOf   domain.Instant `json:"as_of" doc:"It includes everything that was answered before this."`
	Lag    domain.Millis  `json:"lag_ms" doc:"How long before the question that was."`
}

// Freshness is to be asked before the question that it goes with.
func (r *Reader) Freshness(ctx context.Context, now domain.Instant) (Freshness, error) {
	lags, err := outbox.Lags(ctx, r.pool)
	for _, lag := range lags {
		if lag.Consumer == ConsumerName {
			return Freshness{lag.Position, now.Add(-lag.Age), domain.Millis(lag.Age.Milliseconds())}, nil
		}
	}
	return Freshness{}, err
}
