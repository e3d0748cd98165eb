package web

import (
	"errors"
	"net/http"

	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections/results"
)

func listSales(v *visit) error {
	return show(v, "console/sales", get[saleList](v, "/v1/sales", params{"cursor": v.Param("cursor")}))
}

type salePage struct {
	saleLots
	Approvals wire.Page[wire.Approval]
	Plan      *wire.Publication
	Obstacle  *wire.Problem // why it cannot be published
}

func sale(v *visit) error {
	p := salePage{saleLots: readSale(v)}
	if v.Can(auth.ReadApprovals) {
		p.Approvals = get[wire.Page[wire.Approval]](v, v.subject("sales", "approvals"), params{"limit": "1000"})
	}
	if p.Sale.PublishedAt == nil && p.Sale.LotCount > 0 && v.Can(auth.ManageAuctions) {
		var err error
		path := v.subject("sales", "publish")
		p.Plan, err = call[*wire.Publication](v, http.MethodPost, path, params{"dry_run": "true"}, http.NoBody)
		if err != nil && !errors.As(err, &p.Obstacle) {
			return err
		}
	}
	return show(v, "console/sale", p)
}

const reportRows = 1000

func firstRows[Row any](rows []Row) (first []Row, more int) {
	return rows[:min(len(rows), reportRows)], max(0, len(rows)-reportRows)
}

type resultsPage struct {
	Sale    view.Sale
	Lots    []results.Lot
	Parties []results.Party
	More    int
}

func saleResults(v *visit) error {
	p := resultsPage{Sale: get[view.Sale](v, v.subject("sales"), nil)}
	path, by := v.subject("sales", "results"), v.Param("by")
	if by == "buyer" || by == "consignor" {
		p.Parties, p.More = firstRows(get[wire.Page[results.Party]](v, path, params{"by": by}).Items)
	} else {
		p.Lots, p.More = firstRows(get[wire.Page[results.Lot]](v, path, params{"by": by}).Items)
	}
	return show(v, "console/results", p)
}
