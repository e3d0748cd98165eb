package lotimport

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// sheetFields gives the fields of a sheet that stand behind a term of another name.
var sheetFields = map[string][]lotsheet.Field{
	"rules":   {lotsheet.Increment},
	"ends_at": {lotsheet.RunningOrder, lotsheet.LinkGroup},
	"tax":     {lotsheet.HammerTax, lotsheet.PremiumTax},
	"details": {lotsheet.Extra},
}

// refuse notes a row's fault. It reports false if that leaves no other way to try the row.
func (p *planner) refuse(e *entry, err error) (tryAgain bool) {
	var name string
	if invalid, ok := errors.AsType[*domain.Invalid](err); ok {
		name = invalid.Field
	} else if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		name = refusal.Field
	}
	term, member, _ := strings.Cut(name, ".")
	term, _, _ = strings.Cut(term, "[")
	fields := sheetFields[term]
	if fields == nil {
		fields = []lotsheet.Field{lotsheet.Field(term)}
	}
	if slices.Contains(e.Faulty, fields[0]) {
		return false
	}
	column := p.sheet.Column(fields[max(0, slices.IndexFunc(fields, p.sheet.Has))])
	if fields[0] == lotsheet.Extra {
		column = cmp.Or(member, term)
	}
	p.faults = append(p.faults, lotsheet.Fault{Line: e.Line, Column: column, Message: err.Error()})
	e.Faulty = slices.Concat(e.Faulty, fields)
	return name != ""
}

// setAside takes the refused fields out of their rows or, failing that, the rows out of the plan.
func (p *planner) setAside(refused domain.LotErrors, changed []*entry) {
	hopeless := map[*entry]bool{}
	for _, lot := range refused {
		if e := changed[lot.Index]; !p.refuse(e, lot.Err) {
			hopeless[e] = true
		}
	}
	p.entries = slices.DeleteFunc(p.entries, func(e *entry) bool { return hopeless[e] })
}

// withStandIns gives a faulty row valid values for what every lot needs, so that the rest of it can be tried.
func (e *entry) withStandIns(lot *lotsheet.Row) *lotsheet.Row {
	row := e.Row
	for _, field := range row.Faulty {
		switch field {
		case lotsheet.LotNumber:
			row.LotNumber = fmt.Sprint("line ", row.Line, " of the sheet")
		case lotsheet.Title:
			row.Title = cmp.Or(lot.Title, "?")
		case lotsheet.StartingPrice:
			row.StartingPrice = cmp.Or(lot.StartingPrice, 1)
		default:
		}
	}
	return &row
}
