package web

import (
	"outcry/api/wire"
	"outcry/internal/view"
	"outcry/projections/results"
)

type resultsPage struct {
	Sale    view.Sale
	Totals  *results.Sums // nil if they are too large to add up
	Lots    wire.Page[results.Lot]
	Parties wire.Page[results.Party]
}

func saleResults(v *visit) error {
	p := resultsPage{Sale: get[view.Sale](v, v.subject("sales"), nil)}
	path := v.subject("sales", "results")
	query := params{"by": v.Param("by"), "limit": "100", "cursor": v.Param("cursor")}
	if query["by"] == "" {
		found := get[wire.SaleResults[results.Lot]](v, path, query)
		p.Totals, p.Lots = found.Totals, found.Page
	} else {
		found := get[wire.SaleResults[results.Party]](v, path, query)
		p.Totals, p.Parties = found.Totals, found.Page
	}
	return show(v, "console/results", p)
}
