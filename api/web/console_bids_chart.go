package web

import (
	"cmp"
	"time"

	"outcry/domain"
	"outcry/projections"
)

// mostColumns is how many periods the chart of bids holds.
const mostColumns = 120

var intervals = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

// A bidsChart runs from the first bid of a selection to its last, or as far back from the last as it has room for.
type bidsChart struct {
	Interval string
	Columns  []bar[projections.Activity]
	Busiest  int64
	Cut      bool   // there were earlier bids
	Question params // for the same span as CSV
}

// chartBids uses the interval that was asked for, or else the shortest at which every bid fits.
func chartBids(v *visit, selection params) (c bidsChart) {
	ask := func(interval string, from, until domain.Instant) []projections.Activity {
		if c.Question = with(selection, params{"interval": interval}); from != 0 {
			c.Question["from"] = from.String()
		}
		if until != 0 {
			c.Question["until"] = until.String()
		}
		return getAll[projections.Activity](v, "/v1/analytics/bids", c.Question)
	}
	periods := ask("day", 0, 0)
	if len(periods) == 0 {
		return c
	}
	// Each step looks within the first and the last period of the one before, so no question is a large one.
	first, last, wanted := periods[0].Start, periods[len(periods)-1].Start, v.Param("interval")
	c.Interval = "day"
	for _, finer := range []string{"hour", "minute"} {
		longest := intervals[c.Interval] + time.Hour // as a day is when the clocks go back
		opening, closing := ask(finer, first, first.Add(longest)), ask(finer, last, 0)
		if len(opening) == 0 || len(closing) == 0 || c.Interval == wanted {
			break
		}
		from, to := opening[0].Start, closing[len(closing)-1].Start
		if wanted == "" && to.Time().Sub(from.Time()) >= mostColumns*intervals[finer] {
			break
		}
		c.Interval, first, last = finer, from, to
	}
	length := intervals[c.Interval]
	start := max(first, last.Add(-(mostColumns-1)*length))
	column := func(t domain.Instant) int { return int(t.Time().Sub(start.Time()).Round(length) / length) }
	columns := make([]projections.Activity, column(last)+1)
	for _, period := range ask(c.Interval, start, 0) {
		if i := column(period.Start); i >= 0 && i < len(columns) {
			columns[i], c.Busiest = period, max(c.Busiest, period.Accepted)
		}
	}
	columns[0].Start = cmp.Or(columns[0].Start, start)
	c.Columns = barsOf(columns, func(a projections.Activity) float64 { return float64(a.Accepted) })
	c.Cut = start > first
	return c
}

// First and Last are when the outer columns start.
func (c bidsChart) First() domain.Instant { return c.Columns[0].Line.Start }
func (c bidsChart) Last() domain.Instant  { return c.Columns[len(c.Columns)-1].Line.Start }
