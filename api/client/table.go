package client

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Table is rows for a terminal. A header is just its first row.
type Table [][]string

func (t *Table) Add(cells ...string) { *t = append(*t, cells) }

// Columns keeps the columns with these headings, in this order.
func (t Table) Columns(headings ...string) Table {
	var kept Table
	columns := t.Transposed()
	for _, heading := range headings {
		if i := slices.IndexFunc(columns, func(column []string) bool { return column[0] == heading }); i >= 0 {
			kept.Add(columns[i]...)
		}
	}
	return kept.Transposed()
}

// Transposed turns rows of equal length into columns.
func (t Table) Transposed() Table {
	var turned Table
	for _, row := range t {
		for i, cell := range row {
			if i == len(turned) {
				turned.Add()
			}
			turned[i] = append(turned[i], cell)
		}
	}
	return turned
}

// Print writes the table in aligned columns.
func (t Table) Print(w io.Writer) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = Printable(cell)
		}
		if _, err := fmt.Fprintln(aligned, strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return aligned.Flush()
}

// Printable blanks the characters with which users' text could steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}
