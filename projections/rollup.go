package projections

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/outbox"
)

// A scope is what analytics group auctions by.
type scope struct {
	sellerID string
	saleID   uuid.UUID
	category string
}

func scopeOf(t *domain.Terms) scope { return scope{t.SellerID, t.Lot.SaleID, t.Category} }

func scopeColumns[Row any](of func(Row) scope) bulk.Columns[Row] {
	return bulk.Columns[Row]{
		bulk.Text("seller_id", func(r Row) string { return of(r).sellerID }),
		bulk.UUID("sale_id", func(r Row) uuid.UUID { return of(r).saleID }),
		bulk.Text("category", func(r Row) string { return of(r).category }),
	}
}

// A grain says what the rows of a rollup tell apart. A figure is added to one row of each.
type grain int32

const (
	grainAll grain = iota
	grainCategory
	grainFine     // by seller, sale and category
	grainSeller   // only for results
	grainFineEver // only for results: grainFine, but not by day
	grainQuarters // only for results: grainAll, by the quarter of an hour
	grainFinest   // only for results: grainFine, by consignor, buyer and quarter of an hour
)

// A Selection says which auctions an answer covers, and when. A zero field does not filter.
type Selection struct {
	SaleID                       uuid.UUID
	SellerID, Category, Currency string
	From, Until                  domain.Instant // Until is exclusive
	Calendar
}

// filter returns the conditions of the selection.
func (s Selection) filter(timeColumn string) *filter {
	f := new(filter)
	f.text("seller_id", `seller_id = ?`, s.SellerID)
	f.text("category", `category = ?`, s.Category)
	f.text("currency", `currency = ?`, s.Currency)
	if s.SaleID != uuid.Nil {
		f.add(`sale_id = ? AND `+inASale, s.SaleID)
	}
	if s.From != 0 {
		f.add(timeColumn+` >= ?`, s.From.Time())
	}
	if s.Until != 0 {
		f.add(timeColumn+` < ?`, s.Until.Time())
	}
	return f
}

// at also names the columns that a grain leaves empty, so that the primary key leads past them.
func (f *filter) at(g grain) {
	f.add(fmt.Sprint(`grain = `, g))
	if g == grainAll || g == grainQuarters || g == grainCategory {
		f.add(`seller_id = '' AND sale_id = ?`, uuid.Nil)
	}
	if g == grainAll || g == grainQuarters {
		f.add(`category = ''`)
	}
}

// wholePeriods refuses a bound that would cut through a period.
func (s Selection) wholePeriods(interval Interval) error {
	for _, bound := range []Figure[domain.Instant]{{"from", &s.From}, {"until", &s.Until}} {
		if t := *bound.Value; t != 0 && s.startOf(interval, t) != t {
			message := fmt.Sprintf("must be the start of a %s in %s", interval, s.zone())
			return &domain.Invalid{Field: bound.Name, Message: message}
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
