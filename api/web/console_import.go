package web

import (
	"errors"
	"fmt"
	"html/template"
	"math/big"
	"net/http"
	"slices"
	"strings"

	"outcry/api/routes/sales"
	"outcry/api/wire"
	"outcry/commands/lotimport"
	"outcry/internal/sheets/lotsheet"
)

type importPart struct {
	sales.ImportReport
	Problem *wire.Problem
	More    int // rows left off the page
}

// importSheet takes the file as its body, and answers with its columns, and its faults or its diff. It saves only
// with a preview's token.
func importSheet(v *visit) error {
	query := params{"dry_run": fmt.Sprint(v.Param("preview") == "")}
	for _, name := range []string{"preview", "locale", "map", "default_start", "image_base_url"} {
		query[name] = v.Param(name)
	}
	imported, err := call[sales.ImportReport](v, http.MethodPost, v.subject("sales", "import"), query, v.r.Body)
	report := importPart{ImportReport: imported}
	switch {
	case err == nil:
		report.Changes, report.More = firstRows(report.Changes)
	case errors.As(err, &report.Problem):
		report.Columns = report.Problem.Columns
		report.Problem.Errors, report.More = firstRows(report.Problem.Errors)
	default:
		return err
	}
	return showPart(v, "console/sale", "import-report", report)
}

// Cell writes a value of the diff.
func (p importPart) Cell(change lotimport.FieldChange, value lotimport.Value) template.HTML {
	if value.Amount != 0 && change.IsMoney() {
		return money(big.NewInt(int64(value.Amount)), p.Currency)
	}
	return template.HTML(template.HTMLEscapeString(value.Words()))
}

// Say puts the names that a message has for the import's options in the words of this screen.
func (importPart) Say(message string) string { return sentence(screenWords.Replace(message)) }

var screenWords = strings.NewReplacer(
	"default_start", "“Missing starting prices”", "image_base_url", "“Address of the images”",
	"name its field with map, map it to extra to keep it as a note, or ignore it", "choose how to read it",
	"use map to give one another field, or ignore it", "choose how to read each",
	"use map if", "choose how to read them if", "with map", "choose how to read it",
	"map it to extra", "keep it as a note",
)

type pickerGroup struct {
	Label   string
	Options []pickerOption
}

type pickerOption struct {
	Value, Label string
	Selected     bool
}

var fieldLabels = map[lotsheet.Field]string{
	"estimates": "Both estimates", "lot_suffix": "Letter after the lot number", "bids_for": "Bids are for each or all",
	lotsheet.Premium: "Buyer's premium", lotsheet.Commission: "Seller's commission",
	lotsheet.HammerTax: "Tax on the hammer", lotsheet.PremiumTax: "Tax on the premium",
	lotsheet.ConsignorID: "Consignor", lotsheet.ExternalID: "Stock number", lotsheet.OutcryID: "Id from an export",
}

// Picker lists the ways to read a column.
func (importPart) Picker(column wire.SheetColumn) []pickerGroup {
	var fields, totals []pickerOption
	readAs := lotsheet.Field(column.Field)
	for _, field := range lotsheet.Fields() {
		label, labelled := fieldLabels[field]
		if !labelled {
			label = words(string(field))
		}
		option := pickerOption{string(field), label, readAs == field && !column.Total}
		if field.IsAmount() {
			total := pickerOption{option.Value + "_total", label + ", in total", readAs == field && column.Total}
			if totals = append(totals, total); column.Total { // or its heading would make it a total again
				option.Value += "_each"
			}
		}
		fields = append(fields, option)
	}
	return []pickerGroup{
		{"Set aside", []pickerOption{
			{"extra", "Keep as a note", readAs == lotsheet.Extra},
			{"public", "Show to bidders", false}, {"private", "Hide from bidders", false},
			{"ignore", "Leave out", readAs == lotsheet.Ignored},
		}},
		{"Read as", fields}, {"For the whole quantity", totals},
	}
}

// Undecided reports whether a column waits for a choice.
func (p importPart) Undecided() bool {
	waits := func(c wire.SheetColumn) bool { return c.Field == string(lotsheet.Undecided) }
	return slices.ContainsFunc(p.Columns, waits)
}
