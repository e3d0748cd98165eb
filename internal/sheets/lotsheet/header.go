package lotsheet

import (
	"fmt"
	"iter"
	"strings"
)

// headerSearchRows is how many rows of titles and notes may precede the header.
const headerSearchRows = 50

// record is a non-empty row of trimmed cells, without empty ones at its end.
type record struct {
	line  int
	cells []string
	// stored holds a worksheet's values before their display format is applied.
	stored []string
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

// grid is one way to see the file as rows: by a separator, or one worksheet.
// It can be ranged over more than once.
type grid iter.Seq2[record, error]

// findHeader returns the early row that names the lot number and the most other
// fields, with their count. The count is 0 when there is no such row.
func findHeader(g grid) (header record, fields int, err error) {
	seen := 0
	for rec, err := range g {
		if err != nil {
			return header, fields, err
		}
		if n := countFields(rec.cells); n > fields {
			header, fields = rec, n
		}
		if seen++; seen > headerSearchRows {
			break
		}
	}
	return header, fields, nil
}

func countFields(headings []string) int {
	found := map[Field]bool{}
	for _, heading := range headings {
		if field, _ := fieldOf(heading); field != "" {
			found[field] = true
		}
	}
	if !found[LotNumber] {
		return 0
	}
	return len(found)
}

func errNoHeader() error {
	return faultf(0, `no header row: one of the first %d rows must name the columns, `+
		`among them the lot number ("Lot", "Lot Number" or "LotNum")`, headerSearchRows)
}

type column struct {
	heading string
	field   Field
}

// readHeader names the columns and notes them in the sheet.
func (s *Sheet) readHeader(header record, money *moneyReader) ([]column, error) {
	var faults Faults
	refuse := func(heading, format string, args ...any) {
		faults = append(faults, Fault{header.line, heading, fmt.Sprintf(format, args...)})
	}
	columns := make([]column, len(header.cells))
	taken := map[string]string{}
	s.HeaderLine, s.Headings = header.line, map[Field]string{}
	for i, heading := range header.cells {
		if heading == "" {
			continue
		}
		field, unit := fieldOf(heading)
		columns[i] = column{heading, field}
		key := string(field)
		if field == "" {
			key = strings.ToLower(heading)
			s.Extra = append(s.Extra, heading)
		} else if !s.Has(field) {
			s.Headings[field] = heading
		}
		if first, repeated := taken[key]; repeated && field != Images {
			refuse(heading, "%q and %q are the same column; remove or rename one", first, heading)
		}
		taken[key] = heading
		if unit != "" && !money.isSymbol(unit) {
			refuse(heading, "the heading says %q, but the sale's amounts are in %s", unit, money.code)
		}
	}
	if faults != nil {
		return nil, faults
	}
	return columns, nil
}
