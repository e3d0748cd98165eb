package web

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/routes/analytics"
	"outcry/api/wire"
	"outcry/internal/view"
	"outcry/projections"
)

type analyticsPage struct {
	Totals   analytics.Analysis[projections.Summary]
	Rankings []ranking
	Bids     bidsChart
	Refusals []bar[projections.Refusals]
	Sales    saleList // the newest, and the one that is chosen
	By       string
	Grouping params // the question that the rankings answer

	selection params
	titles    *saleTitles
}

// A ranking is of one currency, since amounts in two cannot share a scale.
type ranking struct {
	Cursor string // the parameter that holds its place
	wire.Page[bar[namedSummary]]
}

type namedSummary struct {
	projections.Summary
	Name string
}

func showAnalytics(v *visit) error {
	p := analyticsPage{By: cmp.Or(v.Param("by"), "category"), selection: params{}, titles: &saleTitles{visit: v}}
	for _, filter := range []string{"sale_id", "seller_id", "category", "currency", "from", "until", "time_zone"} {
		p.selection[filter] = v.Param(filter)
	}
	p.Sales = get[saleList](v, "/v1/sales", nil)
	chosen, _ := uuid.Parse(v.Param("sale_id"))
	if chosen != uuid.Nil && !slices.ContainsFunc(p.Sales.Items, func(s view.Sale) bool { return s.ID == chosen }) {
		p.Sales.Items = append(p.Sales.Items, get[view.Sale](v, client.Path("sales", chosen.String()), nil))
	}
	everyCurrency := with(p.selection, params{"limit": "1000"})
	p.Totals = get[analytics.Analysis[projections.Summary]](v, "/v1/analytics/results", everyCurrency)
	refusals := getAll[projections.Refusals](v, "/v1/analytics/refusals", p.selection)
	p.Refusals = barsOf(refusals, func(r projections.Refusals) float64 { return float64(r.Bids) })
	switch p.Grouping = (params{"by": p.By, "sort": "hammer"}); p.By {
	case "month":
		p.Grouping = params{"by": "month"}
	case "repeat":
		p.Grouping = params{"by": "buyer", "sort": "occasions", "repeat": "true"}
	}
	for _, total := range p.Totals.Items {
		p.Rankings = append(p.Rankings, p.rank(v, total.Currency))
	}
	p.Bids = chartBids(v, p.selection)
	v.keepFaults()
	return show(v, "console/analytics", p)
}

func (p analyticsPage) rank(v *visit, currency string) ranking {
	r := ranking{Cursor: currency + "_cursor"}
	question := with(p.Grouping, params{"currency": currency, "limit": "15", "cursor": v.Param(r.Cursor)})
	lines := get[wire.Page[projections.Summary]](v, "/v1/analytics/results", with(p.selection, question))
	named := make([]namedSummary, len(lines.Items))
	for i, line := range lines.Items {
		named[i] = namedSummary{line, cmp.Or(line.Key, "None")}
		if id, err := uuid.Parse(line.Key); err == nil && p.By == "sale" {
			named[i].Name, _ = p.titles.Of(&id) // The visit keeps any failure.
		}
	}
	r.NextCursor, r.Items = lines.NextCursor, barsOf(named, func(s namedSummary) float64 {
		hammer, _ := s.Hammer.Float64()
		return hammer
	})
	return r
}

// Download is the address of one of the page's questions as CSV.
func (p analyticsPage) Download(question string, more params) string {
	query := with(p.selection, more)
	query["format"] = "csv"
	return operators.Bridge + "/v1/analytics/" + question + "?" + query.Encode()
}
