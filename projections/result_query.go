package projections

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
)

// A Grouping says what each line of a summary is about, besides its currency.
type Grouping string

// The groupings. The empty one is InTotal.
const (
	InTotal     Grouping = "total"
	BySale      Grouping = "sale"
	BySeller    Grouping = "seller"
	ByConsignor Grouping = "consignor" // the seller, of an auction without one
	ByBuyer     Grouping = "buyer"     // of sold lots alone
	ByCategory  Grouping = "category"
	ByDay       Grouping = "day"
	ByWeek      Grouping = "week" // from Monday
	ByMonth     Grouping = "month"
	ByYear      Grouping = "year"
)

// A Ranking names the figure by which each currency's lines are put in order, the largest first.
type Ranking string

const (
	Unranked    Ranking = "key" // as is the empty one: lines are in the order of their keys
	ByOccasions Ranking = "occasions"
)

var rankedSums = []Ranking{"hammer", "total", "premium", "commission", "sold", "lots"}

// A SummaryQuery asks for a page of results. An auction counts on the day when it closed or was withdrawn, and while it
// is open on the day when it is due to close.
type SummaryQuery struct {
	Selection
	ConsignorID, BuyerID string
	By                   Grouping
	Repeat               bool // only buyers with more than one occasion
	Sort                 Ranking
	After                SummaryPlace
	Limit                int
}

// A SummaryPlace is where a line stands in its list.
type SummaryPlace struct {
	SummaryKey
	Rank *Total `json:"rank,omitzero"` // the figure that the list is ranked by, if it is
}

// occasions counts a group's sales, and its standalone auctions that sold.
const occasions = `count(DISTINCT sale_id) FILTER (WHERE ` + inASale + `)
	+ coalesce(sum(sold) FILTER (WHERE NOT ` + inASale + `), 0)`

// Summaries returns a page of results.
func (r *Reader) Summaries(ctx context.Context, q SummaryQuery) ([]Summary, error) {
	f := q.rows()
	key, keyErr := q.key(f)
	rank, rankErr := q.rank()
	if err := cmp.Or(keyErr, rankErr, q.validate()); err != nil {
		return nil, err
	}
	buyersOccasions := `0`
	if q.By == ByBuyer {
		buyersOccasions = occasions
	}
	having, order := []string{`true`}, key+`, currency`
	if q.Repeat {
		having = append(having, occasions+` > 1`)
	}
	if rank != "" {
		order = `currency, -(` + rank + `), ` + key
	}
	switch after := q.After; {
	case after.Rank != nil:
		having = append(having, fmt.Sprintf(`(%s) > (%s, -%s::text::numeric, %s)`,
			order, f.arg(after.Currency), f.arg(after.Rank.String()), f.arg(after.Key)))
	case after.Currency != "":
		f.add(key+` >= ? AND (`+order+`) > (?, ?)`, after.Key, after.Key, after.Currency)
	}
	return askWith(ctx, r, f, scanSummary, `
		SELECT (`+key+`)::text, currency, `+cmp.Or(rank, `NULL::numeric`)+`, `+buyersOccasions+`, `+
		figureColumns.List("sum(%s)")+`
		FROM result_totals`+f.where()+` GROUP BY `+key+`, currency HAVING `+strings.Join(having, ` AND `)+`
		ORDER BY `+order+` LIMIT `+f.arg(q.Limit))
}

// rows returns the conditions on the rows that are summed.
func (q *SummaryQuery) rows() *filter {
	f := q.filter("day")
	f.at(q.grain())
	f.text("consignor_id", `consignor_id = ?`, q.ConsignorID)
	f.text("buyer_id", `buyer_id = ?`, q.BuyerID)
	if q.By == BySale {
		f.add(inASale)
	}
	if q.By == ByBuyer {
		f.add(`buyer_id <> ''`)
	}
	return f
}

// grain returns the coarsest that can answer.
func (q *SummaryQuery) grain() grain {
	sale := q.By == BySale || q.SaleID != uuid.Nil
	seller := q.By == BySeller || q.SellerID != ""
	category := q.By == ByCategory || q.Category != ""
	party := q.By == ByConsignor || q.By == ByBuyer || q.ConsignorID != "" || q.BuyerID != ""
	days := q.From != 0 || q.Until != 0 || q.By.isPeriod()
	localDays := days && !q.isUTC()
	switch {
	case party, localDays && (sale || seller || category):
		return grainFinest
	case localDays:
		return grainQuarters
	case (sale || seller) && !days:
		return grainFineEver
	case sale, seller && category:
		return grainFine
	case seller:
		return grainSeller
	case category:
		return grainCategory
	}
	return grainAll
}

func (g Grouping) isPeriod() bool { return g == ByDay || g == ByWeek || g == ByMonth || g == ByYear }

// key returns the SQL for what is grouped by.
func (q *SummaryQuery) key(f *filter) (string, error) {
	if q.By.isPeriod() {
		return `to_char(date_trunc('` + string(q.By) + `', ` + q.wallClock(f, "day") + `), 'YYYY-MM-DD')`, nil
	}
	keys := map[Grouping]string{
		InTotal: `''::text`, BySale: `sale_id`, BySeller: `seller_id`, ByConsignor: `consignor_id`, ByBuyer: `buyer_id`,
		ByCategory: `category`,
	}
	if sql, known := keys[cmp.Or(q.By, InTotal)]; known {
		return sql, nil
	}
	return "", &domain.Invalid{
		Field: "by", Message: "must be total, sale, seller, consignor, buyer, category, day, week, month or year",
	}
}

// rank returns the SQL for what is ranked by, or "".
func (q *SummaryQuery) rank() (string, error) {
	switch {
	case cmp.Or(q.Sort, Unranked) == Unranked:
		return "", nil
	case slices.Contains(rankedSums, q.Sort):
		return `sum(` + string(q.Sort) + `)`, nil
	case q.Sort == ByOccasions && q.By == ByBuyer:
		return occasions, nil
	}
	return "", &domain.Invalid{
		Field: "sort", Message: "must be key, hammer, total, premium, commission, sold, lots or, by buyer, occasions",
	}
}

func (q *SummaryQuery) validate() error {
	if q.Repeat && q.By != ByBuyer {
		return &domain.Invalid{Field: "repeat", Message: "needs by=buyer"}
	}
	if q.After != (SummaryPlace{}) {
		id, _ := uuid.Parse(q.After.Key)
		ranked := cmp.Or(q.Sort, Unranked) != Unranked
		if q.By == BySale && id.String() != q.After.Key || ranked != (q.After.Rank != nil) {
			return &domain.Invalid{Field: "cursor", Message: "is not one that this list gave out"}
		}
	}
	return cmp.Or(
		q.wholePeriods(Daily), domain.ValidateText("cursor", q.After.Key+q.After.Currency, domain.MaxTitleLength),
	)
}
