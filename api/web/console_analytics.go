package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"outcry/api/routes/analytics"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/projections"
)

type analyticsPage struct {
	Totals   analytics.Analysis[projections.Summary]
	Groups   map[string][]bar[projections.Summary] // by currency, since amounts in two cannot share a scale
	Partial  bool                                  // there are more groups than the chart holds
	Activity []bar[projections.Activity]
	Busiest  int64
	Refusals []bar[projections.Refusals]
	Sales    saleList

	By, Interval string
	selection    params
}

// columns is how many periods the chart of bids shows.
const columns = 60

var intervals = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

func showAnalytics(v *visit) error {
	p := analyticsPage{
		By:        cmp.Or(v.Param("by"), "category"),
		selection: params{"sale_id": v.Param("sale_id"), "from": v.Param("from"), "until": v.Param("until")},
	}
	p.Totals = get[analytics.Analysis[projections.Summary]](v, "/v1/analytics/results", p.selection)
	refusals := get[wire.Page[projections.Refusals]](v, "/v1/analytics/refusals", p.selection)
	p.Refusals = barsOf(refusals.Items, func(r projections.Refusals) float64 { return float64(r.Bids) })
	p.Sales = get[saleList](v, "/v1/sales", nil)
	p.readGroups(v)
	p.chooseActivity(v)
	return show(v, "console/analytics", p)
}

func (p analyticsPage) asking(more params) params {
	query := maps.Clone(p.selection)
	maps.Copy(query, more)
	return query
}

func (p *analyticsPage) readGroups(v *visit) {
	groups := get[wire.Page[projections.Summary]](v, "/v1/analytics/results", p.asking(params{"by": p.By}))
	byCurrency := map[string][]projections.Summary{}
	for _, line := range groups.Items {
		byCurrency[line.Currency] = append(byCurrency[line.Currency], line)
	}
	p.Groups, p.Partial = map[string][]bar[projections.Summary]{}, groups.NextCursor != nil
	for currency, lines := range byCurrency {
		if p.By != "month" {
			slices.SortStableFunc(lines, func(a, b projections.Summary) int { return b.Hammer.Cmp(&a.Hammer.Int) })
		}
		p.Groups[currency] = barsOf(lines, func(s projections.Summary) float64 {
			hammer, _ := s.Hammer.Float64()
			return hammer
		})
	}
}

// chooseActivity charts the interval that was asked for, or else the shortest that shows a bid.
func (p *analyticsPage) chooseActivity(v *visit) {
	choices := []string{"minute", "hour", "day"}
	if asked := v.Param("interval"); asked != "" {
		choices = []string{asked}
	}
	for _, p.Interval = range choices {
		if p.readActivity(v); p.Busiest > 0 {
			return
		}
	}
}

// readActivity charts the last periods before the selection's end, with those that had no bid.
func (p *analyticsPage) readActivity(v *visit) {
	length, end := intervals[p.Interval], v.Now().Time()
	if until, err := time.Parse(time.DateOnly, p.selection["until"]); err == nil && until.Before(end) {
		end = until.Add(-time.Second)
	}
	start := end.Truncate(length).Add(-(columns - 1) * length)
	from := start
	if chosen, err := time.Parse(time.DateOnly, p.selection["from"]); err == nil && chosen.After(start) {
		from = chosen
	}
	query := p.asking(params{"interval": p.Interval, "from": from.Format(time.RFC3339)})
	periods := make([]projections.Activity, columns)
	for i := range periods {
		periods[i].Start = domain.InstantOf(start.Add(time.Duration(i) * length))
	}
	for _, period := range get[wire.Page[projections.Activity]](v, "/v1/analytics/bids", query).Items {
		if i := int(period.Start.Time().Sub(start) / length); i >= 0 && i < columns {
			periods[i], p.Busiest = period, max(p.Busiest, period.Accepted)
		}
	}
	p.Activity = barsOf(periods, func(a projections.Activity) float64 { return float64(a.Accepted) })
}

// Download is the address of one of the page's questions as CSV.
func (p analyticsPage) Download(question, name, value string) string {
	query := p.asking(params{"format": "csv", name: value})
	return operators.Bridge + "/v1/analytics/" + question + "?" + query.Encode()
}

// Name is what a group is called: a sale goes by its title.
func (p analyticsPage) Name(key string) string {
	for _, sale := range p.Sales.Items {
		if sale.ID.String() == key {
			return sale.Title
		}
	}
	return cmp.Or(key, "None")
}

// LastPeriod is when the last column of the chart of bids starts.
func (p analyticsPage) LastPeriod() domain.Instant { return p.Activity[columns-1].Line.Start }
