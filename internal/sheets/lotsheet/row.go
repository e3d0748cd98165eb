package lotsheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"outcry/internal/sheets/spreadsheet"
)

// readRow reports false for a row that has nothing but what is passed over, such as a counter.
func (r *reader) readRow(rec record) (row Row, isLot bool) {
	row.Line = rec.line
	for i := range r.Columns {
		column, c := &r.Columns[i], r.cell(rec, i)
		switch {
		case c.text == "" && c.stored == "":
		case i >= len(r.header.cells) && rec.width > r.header.width && !column.chosen:
			// A row that is wider than the header may have been shifted by a separator in one of its cells.
			isLot, r.Faults = true, append(r.Faults, Fault{Line: row.Line, Column: column.position(),
				Message: excerpt(c.text) + " is under no heading; name the column, ignore it, " +
					"or quote the cell that holds a separator"})
		case column.Field == Ignored:
		default:
			isLot = true
			if err := r.readCell(&row, column, c); err != nil {
				r.fault(&row, column.Field, err)
			}
		}
	}
	if !isLot {
		return row, false
	}
	if row.OneMoney && row.Quantity > 1 {
		row.setExtra(r.Column(Quantity), fmt.Sprint(row.Quantity))
	}
	if row.LotNumber != "" && r.Has(lotSuffix) {
		row.LotNumber += width.Fold.String(at(rec.cells, r.columnOf[lotSuffix].Position-1))
	} else if row.LotNumber == "" && r.Numbered && !slices.Contains(row.Faulty, LotNumber) {
		r.fault(&row, LotNumber, errors.New("the lot number is missing"))
	}
	return row, true
}

// refuseShifts finds the rows of text that lack a cell in their middle. A row may leave off its last cells, so a short
// one is suspect only if it has an amount where the full rows have words, just before a column of numbers.
func (r *reader) refuseShifts() {
	short := func(rec record) bool { return 0 < rec.width && rec.width < len(r.header.cells) }
	for i, c := range r.Columns {
		if c.Field != Description && c.Field != Category || !at(r.Columns, i+1).Field.isNumber() {
			continue
		}
		words := func(rec record) bool {
			return !short(rec) && strings.ContainsFunc(at(rec.cells, i), unicode.IsLetter)
		}
		if !slices.ContainsFunc(r.rows, words) {
			continue
		}
		for _, rec := range r.rows {
			if text := at(rec.cells, i); short(rec) && r.money.isAmount(text) {
				r.Faults = append(r.Faults, Fault{Line: rec.line, Column: c.name(), Message: fmt.Sprintf(
					"the row has %d cells under %d headings, and %s seems to belong in the next column; "+
						"give the row all its cells", rec.width, len(r.header.cells), excerpt(text))})
			}
		}
	}
}

func (r *reader) readCell(row *Row, column *Column, c cell) (err error) {
	field := column.Field
	if field.isNumber() {
		return r.readNumber(row, field, c)
	}
	if r.Has(OutcryID) {
		c.text = spreadsheet.Unescape(c.text)
	}
	switch field {
	case Extra:
		row.setExtra(column.name(), c.text)
	case lotSuffix:
	case currencyCode:
		if !r.money.isSymbol(c.text) {
			return fmt.Errorf("the row is in %s, but the sale is in %s", excerpt(c.text), r.money.code)
		}
	case bidsFor:
		row.OneMoney, err = parseBasis(c.text)
	case Images:
		earlier := len(row.Images)
		if r.readImages(row, c.text); column.phrase.has("main") {
			row.Images = slices.Concat(row.Images[earlier:], row.Images[:earlier])
		}
	case Title:
		row.Title = decodeEntities(c.text)
	case Description:
		row.Description = plainText(c.text)
	case Category:
		row.Category = c.text
	default:
		*row.Text(field), err = readCode(field, c)
	}
	return err
}

func (r *Row) setExtra(heading, text string) {
	if r.Extra == nil {
		r.Extra = map[string]string{}
	}
	if text != "" {
		r.Extra[heading] = text
	}
}

var (
	// A program that took a column for numbers saves 1 as 1.0.
	wholeNumber = regexp.MustCompile(`^(\d+)[.,]0{1,2}$`)
	rounded     = regexp.MustCompile(`^\d([.,]\d+)?E\+\d\d$`)
	noCode      = regexp.MustCompile(`^(?i:[-–—]+|n/a|none|nan|null)$`)
)

// readCode reads a number or an id, which a spreadsheet may have taken for a quantity.
func readCode(field Field, c cell) (string, error) {
	code := c.text
	if isWhole(code) {
		return code, nil
	}
	if field == LotNumber || field == RunningOrder {
		code = width.Fold.String(code) // full-width digits would close after all others
	}
	switch {
	case rounded.MatchString(code) && field != LinkGroup:
		return "", fmt.Errorf("%s is in scientific notation, which drops digits; "+
			"format the column as text, enter it afresh and save again", excerpt(code))
	case noCode.MatchString(code):
		return "", nil
	case field == RunningOrder:
		code = strings.Replace(code, ",", ".", 1)
	}
	return wholeNumber.ReplaceAllString(code, "$1"), nil
}

// Says reports whether a cell is what a lot's text becomes in a file. It is then no change, however it is read.
func Says(cell, text string) bool {
	return cell != "" && (cell == text || spreadsheet.Saved(cell) == spreadsheet.Saved(text))
}
