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
)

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
