package web

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"math/big"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/results"
	"outcry/internal/view"
)

const uploadTimeout = 5 * time.Minute

func sales(v *visit) error {
	var all api.Page[view.Sale]
	if err := get(v, &all, "/v1/sales", params{"cursor": v.Param("cursor")}); err != nil {
		return err
	}
	return show(v, "console/sales", all)
}

type salePage struct {
	saleLots
	Approvals api.Page[struct {
		BidderID string       `json:"bidder_id"`
		Limit    domain.Money `json:"limit"`
	}]
	Plan *struct {
		Lots        int            `json:"lots"`
		LastCloseAt domain.Instant `json:"last_close_at"`
	}
	Obstacle string // why it cannot be published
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
		err := call(v, &p.Plan, http.MethodPost, v.subject("sales", "publish"), params{"dry_run": "true"}, nil)
		if problem, refused := errors.AsType[*api.Problem](err); refused {
			p.Obstacle = problem.Detail
		} else if err != nil {
			return err
		}
	}
	return show(v, "console/sale", p)
}

type importReport struct {
	Problem *api.Problem `json:"-"`

	DryRun       bool     `json:"dry_run"`
	Currency     string   `json:"currency"`
	Added        int      `json:"added"`
	Changed      int      `json:"changed"`
	Unchanged    int      `json:"unchanged"`
	Absent       int      `json:"absent"`
	ExtraColumns []string `json:"extra_columns"`
	Changes      []struct {
		Line      int    `json:"line"`
		LotNumber string `json:"lot_number"`
		Action    string `json:"action"`
		Fields    []struct {
			Field string         `json:"field"`
			From  jsontext.Value `json:"from"`
			To    jsontext.Value `json:"to"`
		} `json:"fields"`
	} `json:"changes"`
	More int `json:"-"` // rows left off the page
}

// Cell writes a value of the diff. The only numbers in a sheet are amounts.
func (r importReport) Cell(value jsontext.Value) template.HTML {
	if minor, isAmount := new(big.Int).SetString(string(value), 10); isAmount {
		return money(minor, r.Currency)
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	return template.HTML(template.HTMLEscapeString(text))
}

const reportRows = 1000

// importSheet takes the file as its body, and answers with its faults or its diff.
func importSheet(v *visit) error {
	control := http.NewResponseController(v.w)
	_ = control.SetReadDeadline(time.Now().Add(uploadTimeout)) // A closed connection fails the read.
	_ = control.SetWriteDeadline(time.Now().Add(2 * uploadTimeout))

	var report importReport
	query := params{"dry_run": fmt.Sprint(v.Param("step") != "apply"), "locale": v.Param("locale")}
	if err := call(v, &report, http.MethodPost, v.subject("sales", "import"), query, v.r.Body); err != nil && !errors.As(err, &report.Problem) {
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
