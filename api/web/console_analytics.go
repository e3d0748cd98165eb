package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections"
)

type analyticsPage struct {
	Totals struct {
		api.Page[projections.Summary]
		Freshness projections.Freshness `json:"freshness"`
	}
	Groups   map[string][]bar[projections.Summary] // by currency, since amounts in two cannot share a scale
	Partial  bool                                  // there are more groups than the chart holds
	Activity []bar[projections.Activity]
	Busiest  int64
	Refusals []bar[projections.Refusals]
	Sales    api.Page[view.Sale]

	By, Interval string
	selection    params
}

// columns is how many periods the chart of bids shows.
const columns = 60

var intervals = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

func analytics(v *visit) error {
	p := analyticsPage{
		By:        v.paramOr("by", "category"),
		selection: params{"sale_id": v.Param("sale_id"), "from": v.Param("from"), "until": v.Param("until")},
	}
	var refusals api.Page[projections.Refusals]
	if err := cmp.Or(
		get(v, &p.Totals, "/v1/analytics/results", p.selection),
		get(v, &refusals, "/v1/analytics/refusals", p.selection),
		get(v, &p.Sales, "/v1/sales", nil),
		p.readGroups(v), p.chooseActivity(v),
	); err != nil {
		return err
	}
	p.Refusals = barsOf(refusals.Items, func(r projections.Refusals) float64 { return float64(r.Bids) })
	return show(v, "console/analytics", p)
}

func (p analyticsPage) asking(more params) params {
	query := maps.Clone(p.selection)
	maps.Copy(query, more)
	return query
}

func (p *analyticsPage) readGroups(v *visit) error {
	var groups api.Page[projections.Summary]
	err := get(v, &groups, "/v1/analytics/results", p.asking(params{"by": p.By}))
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
	return err
}

// chooseActivity charts the interval that was asked for, or else the shortest that shows a bid.
func (p *analyticsPage) chooseActivity(v *visit) error {
	choices := []string{"minute", "hour", "day"}
	if asked := v.Param("interval"); asked != "" {
		choices = []string{asked}
	}
	for _, p.Interval = range choices {
		if err := p.readActivity(v); err != nil || p.Busiest > 0 {
			return err
		}
	}
	return nil
}

// readActivity charts the last periods before the selection's end, with those that had no bid.
func (p *analyticsPage) readActivity(v *visit) error {
	length, end := intervals[p.Interval], v.Now().Time()
	if until, err := time.Parse(time.DateOnly, p.selection["until"]); err == nil && until.Before(end) {
		end = until.Add(-time.Second)
	}
	start := end.Truncate(length).Add(-(columns - 1) * length)
	from := start
	if chosen, err := time.Parse(time.DateOnly, p.selection["from"]); err == nil && chosen.After(start) {
		from = chosen
	}
	var counted api.Page[projections.Activity]
	if err := get(v, &counted, "/v1/analytics/bids", p.asking(params{"interval": p.Interval, "from": from.Format(time.RFC3339)})); err != nil {
		return err
	}
	periods := make([]projections.Activity, columns)
	for i := range periods {
		periods[i].Start = domain.InstantOf(start.Add(time.Duration(i) * length))
	}
	for _, period := range counted.Items {
		if i := int(period.Start.Time().Sub(start) / length); i >= 0 && i < columns {
			periods[i], p.Busiest = period, max(p.Busiest, period.Accepted)
		}
	}
	p.Activity = barsOf(periods, func(a projections.Activity) float64 { return float64(a.Accepted) })
	return nil
}

// Download is the address of one of the page's questions as CSV.
func (p analyticsPage) Download(question, name, value string) string {
	return operators.Bridge + "/v1/analytics/" + question + "?" + p.asking(params{"format": "csv", name: value}).encode()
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
