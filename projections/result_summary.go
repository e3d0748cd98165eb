package projections

import (
	"math/big"

	"github.com/jackc/pgx/v5"
)

// A SummaryKey names a line.
type SummaryKey struct {
	Key      string `json:"key" doc:"The id, the category, or the period's first day. Empty in a total."`
	Currency string `json:"currency"`
}

// A Summary is the results of one group of auctions in one currency. Only keys may see it.
type Summary struct {
	SummaryKey
	Counts
	Offered   int64 `json:"offered" doc:"sold + no_bids + under_reserve + unpaid: lots that closed."`
	Occasions int64 `json:"occasions,omitzero" doc:"By buyer: the sales and standalone auctions that they bought in."`
	Amounts[Total]
	Rates

	rank *Total
}

// Place returns what asks for the lines after this one.
func (s Summary) Place() SummaryPlace { return SummaryPlace{s.SummaryKey, s.rank} }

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

func scanSummary(row pgx.CollectableRow) (s Summary, _ error) {
	into := []any{&s.Key, &s.Currency, &s.rank, &s.Occasions}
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
