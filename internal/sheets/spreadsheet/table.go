// Package spreadsheet writes tables as CSV and xlsx. Every cell is declared as
// text or as a number, and text is written so that no spreadsheet program will
// run it as a formula.
package spreadsheet

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"outcry/domain"
)

// Media types of the two formats.
const (
	CSVType  = "text/csv; charset=utf-8"
	XLSXType = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

// Table is a header and its rows. Name titles the worksheet in a workbook.
type Table struct {
	Name   string
	Header []string
	Rows   [][]Cell
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// Cell is one value. The zero Cell is empty.
type Cell struct {
	value  string
	number bool
}

// String returns the value without any escaping.
func (c Cell) String() string { return c.value }

// Text is a cell that stays text whatever it holds.
func Text(s string) Cell { return Cell{value: s} }

// Int is a whole number.
func Int[N ~int | ~int32 | ~int64](n N) Cell {
	return Cell{value: strconv.FormatInt(int64(n), 10), number: true}
}

// Float is a number written with the fewest digits that identify it.
func Float(f float64) Cell {
	return Cell{value: strconv.FormatFloat(f, 'f', -1, 64), number: true}
}

// Money is a count of minor units, written exactly in major units: 12550 EUR
// is 125.50. A currency that ISO 4217 does not list keeps its minor units.
func Money[N ~int64](minor N, currencyCode string) Cell {
	return BigMoney(big.NewInt(int64(minor)), currencyCode)
}

// BigMoney is Money for a sum of any size.
func BigMoney(minor *big.Int, currencyCode string) Cell {
	return Cell{value: domain.MajorUnits(minor, currencyCode), number: true}
}

// allRows starts with the header.
func (t *Table) allRows() [][]Cell {
	header := make([]Cell, len(t.Header))
	for i, name := range t.Header {
		header[i] = Text(name)
	}
	return append([][]Cell{header}, t.Rows...)
}

// Saved returns the part of a text that survives in either format. Two texts that differ in no more than a file can
// hold give the same: line ends, control characters, escapes, outer spaces, and whatever is past a cell's limit.
func Saved(text string) string {
	if units := utf16.Encode([]rune(text)); len(units) > excelize.TotalCellChars {
		text = string(utf16.Decode(units[:excelize.TotalCellChars]))
	}
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r >= unicode.ReplacementChar && r <= 0xFFFF {
			return -1
		}
		return r
	}, lineEnds.Replace(text)))
	return strings.TrimSpace(Unescape(text))
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
