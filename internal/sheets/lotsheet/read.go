package lotsheet

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"outcry/domain"
)

// Read parses a catalogue. It fails, with Faults, when the file as a whole
// cannot be used. Faults in single rows are in the sheet, so that the caller
// can add its own and report them all at once.
func Read(data []byte, opts Options) (*Sheet, error) {
	money, err := newMoneyReader(opts)
	if err != nil {
		return nil, err
	}
	header, records, err := readRecords(data)
	if err != nil {
		return nil, err
	}
	sheet := &Sheet{Rows: make([]Row, 0, len(records))}
	columns, err := sheet.readHeader(header, money)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(rec record) bool { return isFooter(rec, columns) })
	for i, col := range columns {
		if col.field.isMoney() {
			money.learnFrom(records, i)
		}
	}
	for _, rec := range records {
		if len(sheet.Faults) >= MaxRows {
			break
		}
		sheet.readRow(rec, columns, money)
	}
	sheet.requireUnique(LotNumber, domain.LotKey)
	sheet.requireUnique(ExternalID, strings.Clone)
	sheet.Faults.Sort()
	return sheet, nil
}

func readRecords(data []byte) (header record, rows []record, err error) {
	switch {
	case len(data) == 0:
		return record{}, nil, faultf(0, "the file is empty")
	case len(data) > MaxBytes:
		return record{}, nil, faultf(0, "the file is larger than %d MiB", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return record{}, nil, faultf(0, "the file is an .xls workbook or has a password; "+
			"save it as .xlsx without one, or as CSV")
	}
	return readText(data)
}

// rowsBelow collects the rows after the header, leaving out repeats of it.
func rowsBelow(header record, g grid) ([]record, error) {
	var rows []record
	size, limit := 0, int(unpackedLimit())
	for rec, err := range g {
		if err != nil {
			return nil, err
		}
		// A workbook stores a repeated text once, so its size does not bound this.
		for _, c := range rec.cells {
			size += len(c)
		}
		switch {
		case max(len(rec.cells), len(rec.stored)) > MaxColumns:
			return nil, faultf(rec.line, "the row has more than %d columns", MaxColumns)
		case size > limit:
			return nil, faultf(rec.line, "the cells hold more than %d MiB of text", limit>>20)
		case rec.line <= header.line || slices.Equal(rec.cells, header.cells):
		case len(rows) == MaxRows:
			return nil, faultf(rec.line, "the file has more than %d lots", MaxRows)
		default:
			rec.cells = slices.Clone(rec.cells) // lets go of the empty cells trimmed off
			rows = append(rows, rec)
		}
	}
	return rows, nil
}

var footerLabel = regexp.MustCompile("^(?i:((grand |sub ?-?)?totals?|summe?):?|```)$")

// isFooter recognises a row of sums: a label such as "Total", and otherwise only money.
func isFooter(rec record, columns []column) bool {
	labelled := false
	for i, cell := range rec.cells {
		if cell == "" || at(columns, i).field.isMoney() {
			continue
		}
		if labelled = footerLabel.MatchString(cell); !labelled {
			return false
		}
	}
	return labelled
}

func (s *Sheet) readRow(rec record, columns []column, money *moneyReader) {
	row := Row{Line: rec.line}
	suffix := ""
	// Unnamed columns before the first heading are margins or row counters.
	first := slices.IndexFunc(columns, func(c column) bool { return c.heading != "" })
	for i := first; i < max(len(rec.cells), len(rec.stored)); i++ {
		col, cell := at(columns, i), at(rec.cells, i)
		var err error
		switch {
		case col.field.isMoney():
			*row.money(col.field), err = money.read(rec, i)
		case cell == "":
		case col.heading == "":
			col.heading = fmt.Sprintf("#%d", i+1)
			err = fmt.Errorf("%s is under no heading; "+
				"name the column, or quote the cell that holds a separator", excerpt(cell))
		case col.field == lotSuffix:
			suffix = cell
		case col.field == currencyCode:
			if !money.isSymbol(cell) {
				err = fmt.Errorf("the row is in %s, but the sale is in %s", excerpt(cell), money.code)
			}
		default:
			row.setText(col, cell)
		}
		if err != nil {
			s.fault(&row, col.heading, err.Error())
		}
	}
	if row.LotNumber == "" {
		s.fault(&row, s.Column(LotNumber), "the lot number is missing")
	} else {
		row.LotNumber = width.Fold.String(row.LotNumber + suffix) // full-width digits would close after all others
	}
	s.Rows = append(s.Rows, row)
}

// nextURL finds where one address ends and the next begins. A comma alone does
// not part them, since an address may hold one.
var nextURL = regexp.MustCompile(`(?i)[\s,;|]+(https?://)`)

func (r *Row) setText(col column, cell string) {
	switch col.field {
	case "":
		if r.Extra == nil {
			r.Extra = map[string]string{}
		}
		r.Extra[col.heading] = cell
	case Images:
		r.Images = append(r.Images, strings.Split(nextURL.ReplaceAllString(cell, "\n$1"), "\n")...)
	default:
		*r.text(col.field) = cell
	}
}

func (s *Sheet) requireUnique(field Field, key func(string) string) {
	lines := make(map[string]int, len(s.Rows))
	for i := range s.Rows {
		row := &s.Rows[i]
		value := *row.text(field)
		if line, repeated := lines[key(value)]; repeated {
			s.fault(row, s.Column(field), fmt.Sprintf("%s is repeated: line %d has it too", excerpt(value), line))
		} else if value != "" {
			lines[key(value)] = row.Line
		}
	}
}

func (s *Sheet) fault(row *Row, column, message string) {
	row.Faulty = true
	s.Faults = append(s.Faults, Fault{row.Line, column, message})
}

func at[T any](items []T, i int) (item T) {
	if i < len(items) {
		return items[i]
	}
	return item
}

// excerpt quotes the start of a cell for a message.
func excerpt(cell string) string { return fmt.Sprintf("%.40q", cell) }
