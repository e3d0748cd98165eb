package projections

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// Bids are counted by the minute and by the day in which they were decided. A void is
// counted when it is made, so a past minute never changes.

// These stand beside the codes of refusals.
const (
	codeAccepted domain.Code = "ACCEPTED"
	codeVoided   domain.Code = "VOIDED"
)

// A bidTotal names one count at the finest grain.
type bidTotal struct {
	scope
	minute domain.Instant
	code   domain.Code
}

func (c *changes) countBids(a *auction, r *eventlog.Record) {
	code, bids := codeAccepted, 1
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
	case *domain.BidRejected:
		code = e.Code
	case *domain.BidVoided:
		code, bids = codeVoided, len(e.BidSequences)
	default:
		return
	}
	c.bids[bidTotal{scopeOf(a.Terms), truncate(r.Time, time.Minute), code}] += int64(bids)
}

var bidColumns = append(scopeColumns(func(t bidTotal) scope { return t.scope }),
	col("minute", "timestamptz", func(t bidTotal) time.Time { return t.minute.Time() }),
	col("code", "text", func(t bidTotal) string { return string(t.code) }),
)

var addBids = fmt.Sprintf(`
	INSERT INTO bid_totals AS t (%[1]s, span, start, code, bids)
	SELECT %[2]s, span, date_bin(length, minute, 'epoch'), code, sum(bids)
	FROM (%[3]s, unnest($%[4]d::bigint[]) AS bids) changes, %[5]s,
		(VALUES ('minute', interval '1 minute'), ('day', '24 hours')) spans (span, length)
	GROUP BY 1, 2, 3, 4, 5, 6, 7
	ON CONFLICT (%[1]s, span, start, code) DO UPDATE SET bids = t.bids + excluded.bids`,
	grainNames, grainKey, bidColumns.rows(), len(bidColumns)+1, grains)

func writeBidTotals(batch *pgx.Batch, counts map[bidTotal]int64) {
	if len(counts) == 0 {
		return
	}
	totals, bids := slices.Collect(maps.Keys(counts)), make([]int64, len(counts))
	for i, total := range totals {
		bids[i] = counts[total]
	}
	batch.Queue(addBids, append(bidColumns.arrays(totals), bids)...)
}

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
	Voided   int64          `json:"voided" doc:"Bids struck out in this period, whenever they were made."`
}

// Activity returns bids over time.
func (r *Reader) Activity(ctx context.Context, q ActivityQuery) ([]Activity, error) {
	length, known := map[Interval]time.Duration{Minutely: time.Minute, Hourly: time.Hour, Daily: day}[cmp.Or(q.Interval, Daily)]
	if !known {
		return nil, &domain.Invalid{Field: "interval", Message: "must be minute, hour or day"}
	}
	f := q.bidFilter(length == day)
	if q.After != 0 {
		f.add(`start >= ?`, q.After.Add(length).Time())
	}
	// Summing by the rows' own start first lets an index in that order stop at the page's end.
	perPeriod := 1
	if length == time.Hour || length == day && !q.inDays() {
		perPeriod = int(length / time.Minute)
	}
	return askWith(ctx, r, f, scanActivity, `
		SELECT date_bin(`+f.arg(length)+`, start, 'epoch'), sum(accepted), sum(bids - accepted - voided), sum(voided) FROM (
			SELECT start, sum(bids) AS bids, coalesce(sum(bids) FILTER (WHERE code = 'ACCEPTED'), 0) AS accepted,
				coalesce(sum(bids) FILTER (WHERE code = 'VOIDED'), 0) AS voided
			FROM bid_totals`+f.where()+` GROUP BY start ORDER BY start LIMIT `+f.arg(q.Limit*perPeriod)+`
		) spans GROUP BY 1 ORDER BY 1 LIMIT `+f.arg(q.Limit))
}

func scanActivity(row pgx.CollectableRow) (a Activity, _ error) {
	var start time.Time
	err := row.Scan(&start, &a.Accepted, &a.Refused, &a.Voided)
	a.Start = domain.InstantOf(start)
	return a, err
}

func (s Selection) inDays() bool { return s.wholeSpans(day, "day") == nil }

// bidFilter reads the rows of whole days, if those will do.
func (s Selection) bidFilter(daysWillDo bool) *filter {
	f := s.filter(grainAll, "start")
	f.err = cmp.Or(f.err, s.wholeSpans(time.Minute, "minute"))
	if daysWillDo && s.inDays() {
		f.add(`span = 'day'`)
	} else {
		f.add(`span = 'minute'`)
	}
	return f
}

// Refusals counts the bids that were refused for one reason.
type Refusals struct {
	Code domain.Code `json:"code"`
	Bids int64       `json:"bids"`
}

// Refusals returns refused bids by code, the commonest first.
func (r *Reader) Refusals(ctx context.Context, s Selection) ([]Refusals, error) {
	f := s.bidFilter(true)
	f.add(`code NOT IN ('ACCEPTED', 'VOIDED')`)
	return askWith(ctx, r, f, pgx.RowToStructByPos[Refusals],
		`SELECT code, sum(bids) FROM bid_totals`+f.where()+` GROUP BY code ORDER BY 2 DESC, code`)
}
