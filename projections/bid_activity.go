package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// An Interval is the length of the periods in which bids are counted.
type Interval string

// The intervals. The empty one is Daily.
const (
	Minutely Interval = "minute"
	Hourly   Interval = "hour"
	Daily    Interval = "day"
)

// An ActivityQuery asks for a page of periods, the earliest first.
type ActivityQuery struct {
	Selection
	Interval Interval
	After    domain.Instant // the start of the last period of the page before
	Limit    int
}

// Activity is the bids of one period. One without any is left out.
type Activity struct {
	Start    domain.Instant `json:"start"`
	Accepted int64          `json:"accepted" doc:"Including those voided later."`
	Refused  int64          `json:"refused"`
	Voided   int64          `json:"voided" doc:"Bids voided in this period, whenever they were made."`
}

// Activity returns bids over time.
func (r *Reader) Activity(ctx context.Context, q ActivityQuery) ([]Activity, error) {
	interval := cmp.Or(q.Interval, Daily)
	longest, known := map[Interval]time.Duration{
		Minutely: time.Minute, Hourly: time.Hour, Daily: day + 2*time.Hour, // as the clocks go back
	}[interval]
	if !known {
		return nil, &domain.Invalid{Field: "interval", Message: "must be minute, hour or day"}
	}
	from, f := q.bidRows(interval == Daily)
	if q.After != 0 {
		f.add(`start >= ?`, q.After.Time())
	}
	rowsInPeriod := int(longest / time.Minute)
	if interval == Daily && q.inUTCDays() {
		rowsInPeriod = 1
	}
	// Summing by the rows' own start first lets an index in that order stop at the page's end. The page before
	// ended with a period that is read again.
	parts, err := askWith(ctx, r, f, scanActivity, `
		SELECT date_bin(`+f.arg(min(longest, quarterHour))+`, start, 'epoch'),
			sum(accepted), sum(bids - accepted - voided), sum(voided)
		FROM (
			SELECT start, sum(bids) AS bids, coalesce(sum(bids) FILTER (WHERE code = 'ACCEPTED'), 0) AS accepted,
				coalesce(sum(bids) FILTER (WHERE code = 'VOIDED'), 0) AS voided
			FROM `+from+f.where()+` GROUP BY start ORDER BY start LIMIT `+f.arg((q.Limit+1)*rowsInPeriod)+`
		) spans GROUP BY 1 ORDER BY 1`)
	return q.periodsOf(interval, parts), err
}

// periodsOf adds up parts, which are in order and each within one period, to a page of periods.
func (q *ActivityQuery) periodsOf(interval Interval, parts []Activity) []Activity {
	periods := []Activity{}
	for _, part := range parts {
		start := q.startOf(interval, part.Start)
		if start <= q.After {
			continue
		}
		if len(periods) == 0 || start > periods[len(periods)-1].Start {
			if len(periods) == q.Limit {
				break
			}
			periods = append(periods, Activity{Start: start})
		}
		period := &periods[len(periods)-1]
		period.Accepted += part.Accepted
		period.Refused += part.Refused
		period.Voided += part.Voided
	}
	return periods
}

func scanActivity(row pgx.CollectableRow) (a Activity, _ error) {
	var start time.Time
	err := row.Scan(&start, &a.Accepted, &a.Refused, &a.Voided)
	a.Start = domain.InstantOf(start)
	return a, err
}

func (s Selection) inUTCDays() bool { return s.isUTC() && s.wholePeriods(Daily) == nil }

// bidRows picks the coarsest rows that can answer: those of whole days, if they will do.
func (s Selection) bidRows(daysWillDo bool) (from string, f *filter) {
	f = s.filter("start")
	f.err = cmp.Or(f.err, s.wholePeriods(Minutely))
	if daysWillDo && s.inUTCDays() {
		f.add(`span = 'day'`)
	} else {
		f.add(`span = 'minute'`)
	}
	switch {
	case s.SaleID != uuid.Nil, s.SellerID != "":
		return "fine_bid_totals", f
	case s.Category != "":
		f.at(grainCategory)
	default:
		f.at(grainAll)
	}
	return "bid_totals", f
}

// Refusals counts the bids that were refused for one reason.
type Refusals struct {
	Code domain.Code `json:"code"`
	Bids int64       `json:"bids"`
}

// Refusals returns refused bids by code, the commonest first.
func (r *Reader) Refusals(ctx context.Context, s Selection) ([]Refusals, error) {
	from, f := s.bidRows(true)
	f.add(`code NOT IN ('ACCEPTED', 'VOIDED')`)
	return askWith(ctx, r, f, pgx.RowToStructByPos[Refusals],
		`SELECT code, sum(bids) FROM `+from+f.where()+` GROUP BY code ORDER BY 2 DESC, code`)
}
