package projections

import (
	"cmp"
	"context"
	"math/big"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// A Grouping says what each line of a summary is about, besides its currency.
type Grouping string

// The groupings. The empty one is InTotal.
const (
	InTotal    Grouping = "total"
	BySale     Grouping = "sale"
	BySeller   Grouping = "seller"
	ByCategory Grouping = "category"
	ByDay      Grouping = "day"
	ByWeek     Grouping = "week" // from Monday
	ByMonth    Grouping = "month"
	ByYear     Grouping = "year"
)

// A SummaryQuery asks for a page of results. An auction counts on the day, in UTC, when it
// closed or was withdrawn, and while it is open on the day when it is due to close.
type SummaryQuery struct {
	Selection
	Currency string // empty for all
	By       Grouping
	After    SummaryKey
	Limit    int
}

// A SummaryKey names a line. Lines are in its order.
type SummaryKey struct {
	Key      string `json:"key" doc:"The sale's or seller's id, the category, or the period's first day. Empty in a total."`
	Currency string `json:"currency"`
}

// A Summary is the results of one group of auctions in one currency. It holds no secret.
type Summary struct {
	SummaryKey
	Counts
	Offered int64 `json:"offered" doc:"sold + no_bids + under_reserve + unpaid: lots that closed."`
	Amounts[Total]
	Rates
}

// A Total is a sum of money, which can exceed an int64.
type Total struct{ big.Int }

// MarshalJSON writes a number.
func (t Total) MarshalJSON() ([]byte, error) { return t.Int.MarshalJSON() }

// Scan reads a numeric.
func (t *Total) Scan(src any) error {
	text, _ := src.(string)
	return t.UnmarshalText([]byte(text))
}

// Rates are ratios of the other figures, each nil when it would divide by zero.
type Rates struct {
	SellThrough      *float64 `json:"sell_through" doc:"sold / offered"`
	HammerToEstimate *float64 `json:"hammer_to_estimate" doc:"estimated_hammer / the mean of low_estimate and high_estimate"`
	BidsPerLot       *float64 `json:"bids_per_lot" doc:"bids / offered"`
	BiddersPerLot    *float64 `json:"bidders_per_lot" doc:"bidders / offered"`
	LastMinuteShare  *float64 `json:"last_minute_share" doc:"last_minute_bids / bids"`
	PaymentRate      *float64 `json:"payment_rate" doc:"winners_paid / winners_asked"`
	SecondChanceRate *float64 `json:"second_chance_rate" doc:"second_chances_paid / second_chances"`
}

func (r *Rates) Figures() []Figure[float64] {
	return []Figure[float64]{
		{"sell_through", r.SellThrough}, {"hammer_to_estimate", r.HammerToEstimate}, {"bids_per_lot", r.BidsPerLot},
		{"bidders_per_lot", r.BiddersPerLot}, {"last_minute_share", r.LastMinuteShare}, {"payment_rate", r.PaymentRate},
		{"second_chance_rate", r.SecondChanceRate},
	}
}

// Summaries returns a page of results.
func (r *Reader) Summaries(ctx context.Context, q SummaryQuery) ([]Summary, error) {
	key, err := q.By.key()
	if err := cmp.Or(err, q.wholeSpans(day, "day"), q.After.validate(q.By)); err != nil {
		return nil, err
	}
	f := q.filter("day")
	f.at(q.grain())
	f.text("currency", `currency = ?`, q.Currency)
	if q.By == BySale {
		f.add(inASale)
	}
	if q.After.Currency != "" {
		f.add(key+` >= ? AND (`+key+`, currency) > (?, ?)`, q.After.Key, q.After.Key, q.After.Currency)
	}
	groups := key + `, currency`
	return askWith(ctx, r, f, scanSummary, `SELECT (`+key+`)::text, currency, `+figureColumns.List("sum(%s)")+
		` FROM result_totals`+f.where()+` GROUP BY `+groups+` ORDER BY `+groups+` LIMIT `+f.arg(q.Limit))
}

// grain returns the coarsest that can answer.
func (q *SummaryQuery) grain() grain {
	sale := q.By == BySale || q.SaleID != uuid.Nil
	seller := q.By == BySeller || q.SellerID != ""
	category := q.By == ByCategory || q.Category != ""
	days := q.From != 0 || q.Until != 0 || q.By.isPeriod()
	switch {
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
func (g Grouping) key() (string, error) {
	if g.isPeriod() {
		return `to_char(date_trunc('` + string(g) + `', day AT TIME ZONE 'UTC'), 'YYYY-MM-DD')`, nil
	}
	keys := map[Grouping]string{InTotal: `''::text`, BySale: `sale_id`, BySeller: `seller_id`, ByCategory: `category`}
	if sql, known := keys[cmp.Or(g, InTotal)]; known {
		return sql, nil
	}
	return "", &domain.Invalid{Field: "by", Message: "must be total, sale, seller, category, day, week, month or year"}
}

func (k SummaryKey) validate(by Grouping) error {
	if id, _ := uuid.Parse(k.Key); by == BySale && k.Currency != "" && id.String() != k.Key {
		return &domain.Invalid{Field: "cursor", Message: "is not one that this list gave out"}
	}
	return domain.ValidateText("cursor", k.Key+k.Currency, domain.MaxTitleLength)
}

func scanSummary(row pgx.CollectableRow) (s Summary, _ error) {
	into := []any{&s.Key, &s.Currency}
	for _, count := range s.Counts.Figures() {
		into = append(into, count.Value)
	}
	for _, amount := range s.Amounts.Figures() {
		into = append(into, amount.Value)
	}
	if err := row.Scan(into...); err != nil {
		return s, err
	}
	s.Offered = s.Sold + s.NoBids + s.UnderReserve + s.Unpaid
	hammer, _ := s.EstimatedHammer.Float64()
	estimates, _ := new(big.Int).Add(&s.LowEstimate.Int, &s.HighEstimate.Int).Float64()
	s.Rates = Rates{
		SellThrough: ratio(s.Sold, s.Offered), HammerToEstimate: ratio(hammer, estimates/2),
		BidsPerLot: ratio(s.Bids, s.Offered), BiddersPerLot: ratio(s.Bidders, s.Offered),
		LastMinuteShare: ratio(s.LastMinuteBids, s.Bids), PaymentRate: ratio(s.WinnersPaid, s.WinnersAsked),
		SecondChanceRate: ratio(s.SecondChancesPaid, s.SecondChances),
	}
	return s, nil
}

func ratio[N int64 | float64](part, whole N) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
