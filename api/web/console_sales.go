package web

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"math/big"
	"net/http"
	"slices"

	"outcry/api"
	saleroutes "outcry/api/routes/sales"
	"outcry/commands/lotimport"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/projections/results"
)

func sales(v *visit) error {
	var all api.Page[view.Sale]
	if err := get(v, &all, "/v1/sales", params{"cursor": v.Param("cursor")}); err != nil {
		return err
	}
	return show(v, "console/sales", all)
}

type salePage struct {
	saleLots
	Approvals api.Page[api.Approval]
	Plan      *api.Publication
	Obstacle  string // why it cannot be published
}

func sale(v *visit) (err error) {
	var p salePage
	if p.saleLots, err = readSale(v); err != nil {
		return err
	}
	if err := get(v, &p.Approvals, v.subject("sales", "approvals"), params{"limit": "1000"}); err != nil {
		return err
	}
	if p.Sale.PublishedAt == nil && p.Sale.LotCount > 0 && v.Can(auth.ManageAuctions) {
		err := call(v, &p.Plan, http.MethodPost, v.subject("sales", "publish"), params{"dry_run": "true"}, http.NoBody)
		if problem, refused := errors.AsType[*api.Problem](err); refused {
			p.Obstacle = problem.Detail
		} else if err != nil {
			return err
		}
	}
	return show(v, "console/sale", p)
}

type importPart struct {
	saleroutes.ImportReport
	Problem *api.Problem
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
	var report importPart
	query := params{"dry_run": fmt.Sprint(v.Param("step") != "apply"), "locale": v.Param("locale")}
	if err := call(v, &report.ImportReport, http.MethodPost, v.subject("sales", "import"), query, v.r.Body); err != nil && !errors.As(err, &report.Problem) {
		return err
	}
	if report.Problem != nil {
		report.Problem.Errors, report.More = firstRows(report.Problem.Errors)
	} else {
		report.Changes, report.More = firstRows(report.Changes)
	}
	return showPart(v, "console/sale", "import-report", report)
}

func firstRows[Row any](rows []Row) (first []Row, more int) {
	return rows[:min(len(rows), reportRows)], max(0, len(rows)-reportRows)
}

type resultsPage struct {
	Sale    view.Sale
	Lots    api.Page[results.Lot]
	Parties api.Page[results.Party]
	More    int
}

func saleResults(v *visit) error {
	var p resultsPage
	path, query := v.subject("sales", "results"), params{"by": v.Param("by")}
	err := get(v, &p.Sale, v.subject("sales"), nil)
	if slices.Contains([]string{"buyer", "consignor"}, query["by"]) {
		err = cmp.Or(err, get(v, &p.Parties, path, query))
		p.Parties.Items, p.More = firstRows(p.Parties.Items)
	} else {
		err = cmp.Or(err, get(v, &p.Lots, path, query))
		p.Lots.Items, p.More = firstRows(p.Lots.Items)
	}
	if err != nil {
		return err
	}
	return show(v, "console/results", p)
}
