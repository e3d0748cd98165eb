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

	selection params
	titles    *saleTitles
}

// A ranking is of one currency, since amounts in two cannot share a scale.
type ranking struct {
	Cursor string // the parameter that holds its place
	Groups int
	wire.Page[bar[namedSummary]]
}

type namedSummary struct {
	projections.Summary
	Name string
}

func showAnalytics(v *visit) error {
	p := analyticsPage{By: cmp.Or(v.Param("by"), "category"), selection: params{}, titles: &saleTitles{visit: v}}
	for _, filter := range []string{"sale_id", "seller_id", "category", "from", "until"} {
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
	for _, total := range p.Totals.Items {
		p.Rankings = append(p.Rankings, p.rank(v, total.Currency))
	}
	p.Bids = chartBids(v, p.selection)
	v.keepFaults()
	return show(v, "console/analytics", p)
}

func (p analyticsPage) rank(v *visit, currency string) ranking {
	question := with(p.selection, params{"by": p.By, "currency": currency})
	lines := getAll[projections.Summary](v, "/v1/analytics/results", question)
	if p.By != "month" {
		slices.SortStableFunc(lines, func(a, b projections.Summary) int { return b.Hammer.Cmp(&a.Hammer.Int) })
	}
	named := make([]namedSummary, len(lines))
	for i, line := range lines {
		named[i] = namedSummary{line, cmp.Or(line.Key, "None")}
	}
	r := ranking{Cursor: currency + "_cursor", Groups: len(lines)}
	r.Page = pageOf(v, r.Cursor, barsOf(named, func(s namedSummary) float64 {
		hammer, _ := s.Hammer.Float64()
		return hammer
	}), 15)
	for i := range r.Items {
		if line := &r.Items[i].Line; p.By == "sale" {
			id, _ := uuid.Parse(line.Key)
			line.Name, _ = p.titles.Of(&id) // The visit keeps any failure.
		}
	}
	return r
}

// Download is the address of one of the page's questions as CSV.
func (p analyticsPage) Download(question string, more params) string {
	query := with(p.selection, more)
	query["format"] = "csv"
	return operators.Bridge + "/v1/analytics/" + question + "?" + query.Encode()
}

// Grouping is the question that the rankings answer.
func (p analyticsPage) Grouping() params { return params{"by": p.By} }
