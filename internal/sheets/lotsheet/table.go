package lotsheet

import (
	"bytes"
	"iter"
	"slices"
	"strings"
)

// A table is a file's cells, before they have any meaning.
type table struct {
	header record
	rows   []record
	// above holds the rows before the header, and banners the titles of a worksheet's sections.
	above, banners []record
	merges         []merge
	// oddities are the cells of a workbook that are not what their stored value suggests.
	oddities map[place]oddity
}

// A place is a line, and a column counted from 0.
type place struct{ line, column int }

// record is a non-empty row of trimmed cells, without empty ones at its end.
type record struct {
	line  int
	cells []string
	// stored holds a worksheet's values before their display format is applied.
	stored []string
	// width counts the cells of a row of text, the empty ones too.
	width int
	// banner marks a row that is one cell, merged across several columns.
	banner bool
}

func newRecord(line int, cells []string) record {
	for i, c := range cells {
		cells[i] = strings.TrimSpace(c)
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return record{line: line, cells: cells}
}

// A cell is what a person sees, and what a workbook stores behind that.
type cell struct {
	text, stored string
	oddity       oddity
	place
}

func (t *table) cell(rec record, column int) cell {
	p := place{rec.line, column}
	return cell{at(rec.cells, column), at(rec.stored, column), t.oddities[p], p}
}

// texts yields a column's cells that are not empty.
func (t *table) texts(column int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, rec := range t.rows {
			if text := at(rec.cells, column); text != "" && !yield(text) {
				return
			}
		}
	}
}

func (t *table) anyText(column int, holds func(string) bool) bool {
	for text := range t.texts(column) {
		if holds(text) {
			return true
		}
	}
	return false
}

// grid is one way to see the file as rows: by a separator, or one worksheet.
// It can be ranged over more than once.
type grid iter.Seq2[record, error]

func readTable(data []byte, m mapping) (table, error) {
	switch {
	case len(data) == 0:
		return table{}, faultf(0, "the file is empty")
	case len(data) > MaxBytes:
		return table{}, faultf(0, "the file is larger than %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, m)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return table{}, faultf(0, "the file is an .xls workbook or has a password; "+
			"save it as .xlsx without one, or as CSV")
	}
	return readText(data, m)
}

// collect takes the rows around the header, leaving out repeats of it.
func (t *table) collect(g grid) error {
	size, limit := 0, int(unpackedLimit())
	for rec, err := range g {
		if err != nil {
			return err
		}
		// A workbook stores a repeated text once, so its size does not bound this.
		for _, c := range rec.cells {
			size += len(c)
		}
		switch {
		case max(len(rec.cells), len(rec.stored)) > MaxColumns:
			return faultf(rec.line, "the row has more than %d columns", MaxColumns)
		case size > limit:
			return faultf(rec.line, "the cells hold more than %d MiB of text", limit>>20)
		case rec.line < t.header.line:
			t.above = append(t.above, rec)
		case rec.line == t.header.line || slices.Equal(rec.cells, t.header.cells):
		case len(t.rows)+len(t.banners) == MaxRows:
			return faultf(rec.line, "the file has more than %d lots", MaxRows)
		case rec.banner:
			t.banners = append(t.banners, rec)
		default:
			rec.cells = slices.Clone(rec.cells) // lets go of the empty cells trimmed off
			t.rows = append(t.rows, rec)
		}
	}
	return nil
}

func at[T any](items []T, i int) (item T) {
	if i < len(items) {
		return items[i]
	}
	return item
}
