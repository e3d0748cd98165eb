package web

import (
	"errors"
	"fmt"
	"html/template"
	"math/big"
	"net/http"

	"outcry/api/routes/sales"
	"outcry/api/wire"
	"outcry/commands/lotimport"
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
	p.Approvals = get[wire.Page[wire.Approval]](v, v.subject("sales", "approvals"), params{"limit": "1000"})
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

type importPart struct {
	sales.ImportReport
	Problem *wire.Problem
	More    int // rows left off the page
}

// Cell writes a value of the diff.
func (p importPart) Cell(value lotimport.Value) template.HTML {
	if value.Amount != 0 {
		return money(big.NewInt(int64(value.Amount)), p.Currency)
	}
	return template.HTML(template.HTMLEscapeString(value.Words()))
}

const reportRows = 1000

// importSheet takes the file as its body, and answers with its faults or its diff.
func importSheet(v *visit) error {
	query := params{"dry_run": fmt.Sprint(v.Param("step") != "apply"), "locale": v.Param("locale")}
	imported, err := call[sales.ImportReport](v, http.MethodPost, v.subject("sales", "import"), query, v.r.Body)
	report := importPart{ImportReport: imported}
	switch {
	case err == nil:
		report.Changes, report.More = firstRows(report.Changes)
	case errors.As(err, &report.Problem):
		report.Problem.Errors, report.More = firstRows(report.Problem.Errors)
	default:
		return err
	}
	return showPart(v, "console/sale", "import-report", report)
}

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
