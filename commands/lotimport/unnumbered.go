package lotimport

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// A row without a number or an id finds its lot by what it says, and never by where it stands. So rows can be sorted,
// added and removed, and no bid moves to another item.

// A likeness is how much a row and a lot must share. Each is tried in turn on what the one before left.
type likeness int

const (
	sameInAll likeness = iota
	sameButPrices
	sameDescription
	sameTitle
)

// alike holds the rows and the lots that share a key.
type alike struct {
	rows []*entry
	lots []*domain.State
}

func (p *planner) matchUnnumbered() {
	// A row with a new external id can only be about a lot that has none.
	withID := func(e *entry) bool { return e.ExternalID != "" }
	p.matchAlike(withID, func(lot *domain.State) bool { return lot.Terms.ExternalID == "" })
	p.matchAlike(func(e *entry) bool { return !withID(e) }, func(*domain.State) bool { return true })
	p.number()
}

func (p *planner) matchAlike(isRow func(*entry) bool, isLot func(*domain.State) bool) {
	for like := sameInAll; like < sameTitle; like++ {
		for _, group := range p.groups(like, isRow, isLot) {
			evenly := len(group.rows) == len(group.lots) && (like == sameButPrices || len(group.rows) == 1)
			for i := 0; (like == sameInAll || evenly) && i < min(len(group.rows), len(group.lots)); i++ {
				p.pairByText(group.rows[i], group.lots[i])
			}
		}
	}
	groups := p.groups(sameTitle, isRow, isLot)
	// A title alone is enough only if this is the list that was imported before, and not one more with a Box of books.
	sameList := len(p.matched) > 0 || len(groups) == len(p.Lots)
	for _, group := range groups {
		if len(group.rows) == 1 && len(group.lots) == 1 && sameList {
			p.pairByText(group.rows[0], group.lots[0])
			continue
		}
		for _, e := range group.rows {
			p.askForNumber(e, group.lots[0], "the same title")
		}
	}
}

// pairByText never changes whose a lot is: two consignors may each bring a gold sovereign.
func (p *planner) pairByText(e *entry, lot *domain.State) {
	has := lot.TermsWithHidden().Lot.ConsignorID
	if p.sheet.Has(lotsheet.ConsignorID) && e.ConsignorID != has &&
		!lotsheet.Says(p.sheet.Written(&e.Row, lotsheet.ConsignorID), has) {
		p.askForNumber(e, lot, "the same title but not the same consignor")
		return
	}
	p.pair(e, lot)
}

func (p *planner) askForNumber(e *entry, lot *domain.State, shared string) {
	p.refuse(e, invalid(lotsheet.LotNumber, fmt.Sprintf("is needed, to tell whether this is lot %q, which has %s, "+
		"or another; number the rows, or edit an export of the sale", numberOf(lot), shared)))
}

// groups returns those that have both rows and lots.
func (p *planner) groups(like likeness, isRow func(*entry) bool, isLot func(*domain.State) bool) (both []*alike) {
	byKey, fields := map[string]*alike{}, p.compared(like)
	for _, lot := range p.unmatchedLots() {
		if isLot(lot) {
			key := p.key(new(p.rowOf(lot)), fields, like)
			byKey[key] = cmp.Or(byKey[key], new(alike))
			byKey[key].lots = append(byKey[key].lots, lot)
		}
	}
	if len(byKey) == 0 {
		return nil
	}
	for _, e := range p.unmatchedRows() {
		if group := byKey[p.key(&e.Row, fields, like)]; group != nil && isRow(e) {
			if group.rows = append(group.rows, e); len(group.rows) == 1 {
				both = append(both, group)
			}
		}
	}
	return both
}

// compared lists the sheet's fields that a likeness takes in, besides the title.
func (p *planner) compared(like likeness) (fields []lotsheet.Field) {
	if like <= sameDescription {
		fields = append(fields, lotsheet.Description)
	}
	if like <= sameButPrices {
		fields = append(fields, lotsheet.Category, lotsheet.ConsignorID, lotsheet.Images)
	}
	if like == sameInAll {
		fields = append(fields, lotsheet.Prices...)
	}
	defaulted := slices.ContainsFunc(p.entries, func(e *entry) bool { return e.StartingPrice == 0 })
	return slices.DeleteFunc(fields, func(f lotsheet.Field) bool {
		return !p.sheet.Has(f) || f == lotsheet.StartingPrice && defaulted
	})
}

func (p *planner) key(row *lotsheet.Row, fields []lotsheet.Field, like likeness) string {
	parts := []string{row.Title}
	if row.Title == "" || !p.sheet.Has(lotsheet.Title) {
		parts[0] = lotsheet.TitleFrom(row.Description)
	}
	for _, field := range fields {
		parts = append(parts, row.Cell(field, p.Sale.Terms.Currency).String())
	}
	for i := 0; like <= sameButPrices && i < len(p.sheet.Extra); i++ {
		parts = append(parts, row.Extra[p.sheet.Extra[i].Heading])
	}
	return strings.ToLower(strings.Join(parts, "\x00"))
}

// rowOf returns the row that the sheet would have for a lot.
func (p *planner) rowOf(lot *domain.State) lotsheet.Row {
	terms := lot.TermsWithHidden() // or the row of a lot that was taken down would list it again
	row := lotsheet.RowOf(terms, p.Sale.Terms)
	row.Extra = make(map[string]string, len(p.sheet.Extra))
	for _, column := range p.sheet.Extra {
		details, extra := terms.Lot.Details, terms.Lot.Extra
		row.Extra[column.Heading] = cmp.Or(extra[nameIn(extra, column)], details[nameIn(details, column)])
	}
	return row
}

// number gives the new lots the numbers after the sale's highest, in the order of their rows.
func (p *planner) number() {
	first := domain.NextLotNumber(p.Lots)
	next := first
	for _, e := range p.entries {
		if e.lot != nil {
			e.LotNumber = numberOf(e.lot)
		} else {
			e.LotNumber, next = strconv.FormatInt(next, 10), next+1
		}
	}
	if next > first {
		p.notes = append(p.notes, fmt.Sprintf("The file has no lot numbers, so new lots are numbered from %d.", first))
	}
}
