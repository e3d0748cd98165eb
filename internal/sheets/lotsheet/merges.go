package lotsheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A merge is a block of cells that show as one. Only its first holds the value.
type merge struct {
	first, last  place
	text, stored string
}

// findMerges reads the list that follows a worksheet's rows. The library would load every cell to give it.
func findMerges(part []byte) (merges []merge) {
	const rowsEnd = "sheetData>"
	decoder := xml.NewDecoder(bytes.NewReader(part[max(0, bytes.LastIndex(part, []byte(rowsEnd))):]))
	for token, err := decoder.RawToken(); err == nil; token, err = decoder.RawToken() {
		element, ok := token.(xml.StartElement)
		if !ok || element.Name.Local != "mergeCell" || len(element.Attr) == 0 {
			continue
		}
		first, last, _ := strings.Cut(element.Attr[0].Value, ":")
		if m := (merge{first: placeOf(first), last: placeOf(last)}); m.first.line > 0 && m.last.line > 0 {
			merges = append(merges, m)
		}
	}
	slices.SortFunc(merges, func(a, b merge) int { return cmp.Compare(a.first.line, b.first.line) })
	return merges
}

func placeOf(name string) place {
	column, line, _ := excelize.CellNameToCoordinates(name)
	return place{line, min(column, MaxColumns) - 1}
}

// bannerWidth is how many columns a section's title spans at the least.
const bannerWidth = 3

// unmerged gives each cell of a merge its value, and marks banners. Down to the header a value is only copied
// downwards, since a heading that spans two columns names one.
func unmerged(g grid, merges []merge, headerLine int) grid {
	if len(merges) == 0 {
		return g
	}
	return func(yield func(record, error) bool) {
		var over [MaxColumns]*merge
		ahead := merges
		for rec, err := range g {
			for ; len(ahead) > 0 && ahead[0].first.line <= rec.line; ahead = ahead[1:] {
				if m := ahead[0]; m.first.line == rec.line { // or else it starts in an empty row
					rec.start(&m, headerLine, over[:])
				}
			}
			if !rec.banner {
				rec = rec.filled(over[:])
			}
			if !yield(rec, err) {
				return
			}
		}
	}
}

// start takes the value of a merge that begins in this record, and lays the merge over its columns.
func (rec *record) start(m *merge, headerLine int, over []*merge) {
	m.text, m.stored = at(rec.cells, m.first.column), at(rec.stored, m.first.column)
	if rec.line <= headerLine {
		m.last = place{min(m.last.line, headerLine), m.first.column}
	}
	alone := len(rec.cells) == m.first.column+1 && cmp.Or(rec.cells[:m.first.column]...) == ""
	rec.banner = rec.banner || alone && m.last.column-m.first.column+1 >= bannerWidth
	for column := m.first.column; column <= m.last.column; column++ {
		over[column] = m
	}
}

func (rec record) filled(over []*merge) record {
	for column, m := range over {
		if m != nil && m.text != "" && rec.line <= m.last.line {
			rec.cells, rec.stored = with(rec.cells, column, m.text), with(rec.stored, column, m.stored)
		}
	}
	return rec
}

func with(cells []string, column int, text string) []string {
	cells = append(cells, make([]string, max(0, column+1-len(cells)))...)
	cells[column] = text
	return cells
}
