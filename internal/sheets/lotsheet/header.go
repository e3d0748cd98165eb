package lotsheet

import (
	"cmp"
	"maps"
	"slices"
)

// headerSearchRows is how many rows of titles and notes may precede the header.
const headerSearchRows = 50

// A header is a row that may name the columns.
type header struct {
	record
	likeness
	fields int
}

// likeness says how surely a row heads a list of lots.
type likeness int

const (
	namesNothing likeness = iota
	namesLots             // by some number, title or description
	namesNumbers          // it has a plain lot number, and no other field
	namesPrices           // it names lots, and has a price
	namesAll              // it has a plain lot number, and more
)

// identifying are the fields of which a sheet needs one, or its rows would be about nothing.
var identifying = []Field{LotNumber, ExternalID, OutcryID, Title, Description}

func judge(rec record, m mapping) header {
	found, numbered := map[Field]bool{}, false
	for _, heading := range rec.cells[:min(len(rec.cells), MaxColumns)] {
		_, f := recognise(heading)
		if chosen, mapped := m.byHeading(heading); mapped && chosen.isField() {
			f = form{field: chosen.field}
		}
		if f.field != "" {
			found[f.field], numbered = true, numbered || f.field == LotNumber && f.rank == 0
		}
	}
	h, fields := header{record: rec, fields: len(found)}, slices.Collect(maps.Keys(found))
	switch {
	case !slices.ContainsFunc(identifying, func(f Field) bool { return found[f] }):
	case numbered && len(found) > 1:
		h.likeness = namesAll
	case numbered:
		h.likeness = namesNumbers
	case slices.ContainsFunc(fields, Field.IsAmount):
		h.likeness = namesPrices
	default:
		h.likeness = namesLots
	}
	return h
}

// compare falls back on the wider row, so that a sheet with unknown headings still has columns to map.
func (h header) compare(other header) int {
	if order := cmp.Or(cmp.Compare(h.likeness, other.likeness), cmp.Compare(h.fields, other.fields)); order != 0 {
		return order
	}
	if h.fields > 0 {
		return 0
	}
	return cmp.Compare(len(h.cells), len(other.cells))
}

// findHeader returns the first of the early rows that are most like a header.
func findHeader(g grid, m mapping) (best header, _ error) {
	seen := 0
	for rec, err := range g {
		if err != nil {
			return best, err
		}
		if h := judge(rec, m); h.compare(best) > 0 {
			best = h
		}
		if seen++; seen > headerSearchRows {
			break
		}
	}
	return best, nil
}
