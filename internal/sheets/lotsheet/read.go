package lotsheet

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"outcry/domain"
)

// A reader fills a sheet from a table.
type reader struct {
	*Sheet
	table
	money     *moneyReader
	imageBase *url.URL
}

// Read parses a catalogue. It fails, with Faults, when the file as a whole cannot be used; the sheet then has only
// its Columns, if it came that far. Faults in single rows are in the sheet, so that the caller can add its own and
// report them all at once.
func Read(data []byte, opts Options) (*Sheet, error) {
	r := reader{Sheet: &Sheet{columnOf: map[Field]*Column{}}}
	m, err := r.take(opts)
	if err == nil {
		r.table, err = readTable(data, m)
	}
	if err != nil {
		return r.Sheet, err
	}
	r.HeaderLine = r.header.line
	if r.readColumns(m, opts); r.Faults == nil {
		r.requireResults(r.dropSums())
		r.checkTitles()
	}
	if r.Faults != nil {
		return r.Sheet, r.Faults
	}
	r.learnDecimalMark()
	r.readRows()
	r.refuseShifts()
	r.requireUnique(LotNumber, domain.LotKey)
	r.requireUnique(ExternalID, strings.Clone)
	r.requireUnique(OutcryID, strings.ToLower)
	r.Faults.Sort()
	r.noteAssumptions()
	return r.Sheet, nil
}

func (r *reader) take(opts Options) (_ mapping, err error) {
	if r.money, err = newMoneyReader(opts); err != nil {
		return nil, err
	}
	if r.defaultStart, err = parseDefaultStart(opts); err != nil {
		return nil, faultf(0, `default_start must be an amount, or a share of the low estimate such as "50%%": %v`, err)
	}
	if r.imageBase, err = parseImageBase(opts.ImageBaseURL); err != nil {
		return nil, err
	}
	return parseMapping(opts.Map)
}

var sumLabel = regexp.MustCompile("^```$|" +
	`^(?i:((grand|sale|sub) ?-?)?(totals?|totale|totaal|gesamt|(gesamt)?summe|sum)` +
	`([ :,(–-]+((of|for) )?((all|\d+) )?(lots?|items?|lose|lotes|lotti|kavels)[ :]*\d*\)?| ?\(\d+\))?:?)$`)

// dropSums passes over each row that has a label such as "Total", and otherwise only figures. It returns their lines.
func (r *reader) dropSums() map[int]bool {
	sums := map[int]bool{}
	r.rows = slices.DeleteFunc(r.rows, func(rec record) bool {
		labelled := false
		for i, text := range rec.cells {
			switch field := r.Columns[i].Field; {
			case text == "" || field.isNumber():
			case sumLabel.MatchString(text):
				labelled = true
			case slices.Contains(identifying, field) || hasWord(text):
				return false
			}
		}
		if labelled {
			sums[rec.line] = true
		}
		return labelled
	})
	return sums
}

func (r *reader) learnDecimalMark() {
	commas := false
	for i, c := range r.Columns {
		if !c.Field.IsAmount() {
			continue
		}
		for _, rec := range r.rows {
			if _, isNumber := storedNumber(at(rec.stored, i)); !isNumber {
				text := at(rec.cells, i)
				commas = commas || strings.Contains(text, ",")
				for _, amount := range amountsIn(c.Field, text) {
					r.money.learn(amount)
				}
			}
		}
	}
	if r.Has(OutcryID) && !commas { // An export writes 1.250 for a dinar and a quarter.
		r.money.marksSeen["."] = true
	}
}

func (r *reader) readRows() {
	r.Numbered = r.Has(LotNumber) && r.anyText(r.columnOf[LotNumber].Position-1, func(string) bool { return true })
	r.Rows, r.written = make([]Row, 0, len(r.rows)), make(map[int][]string, len(r.rows))
	for _, rec := range r.rows {
		if len(r.Faults) >= MaxRows {
			return
		}
		if row, isLot := r.readRow(rec); isLot {
			r.Rows, r.written[rec.line] = append(r.Rows, row), rec.cells
		}
	}
}

func (r *reader) requireUnique(field Field, key func(string) string) {
	if !r.Has(field) {
		return
	}
	lines := make(map[string]int, len(r.Rows))
	for i := range r.Rows {
		row := &r.Rows[i]
		value := *row.Text(field)
		if row.OutcryID != "" && field != OutcryID {
			continue // It needs no other key, and a sale may have both 1 and 1.0.
		}
		if line, repeated := lines[key(value)]; repeated {
			r.fault(row, field, fmt.Errorf("%s is repeated: line %d has it too", excerpt(value), line))
		} else if value != "" {
			lines[key(value)] = row.Line
		}
	}
}

func (r *reader) fault(row *Row, field Field, err error) {
	r.Faults = append(r.Faults, r.Sheet.fault(row, field, err))
}

func (s *Sheet) fault(row *Row, field Field, err error) Fault {
	row.Faulty = append(slices.Clip(row.Faulty), field.parts()...)
	return Fault{Line: row.Line, Column: s.Column(field.parts()[0]), Message: err.Error()}
}

func (r *reader) noteAssumptions() {
	for _, c := range r.Columns {
		if c.Heading == "" && !c.chosen && len(c.Samples) > 0 {
			r.note("Column %s is unnamed, and was passed over. To read it, name it in the file or with map.",
				c.position())
		}
	}
	if slices.ContainsFunc(r.Rows, func(row Row) bool { return row.ImagesWait }) {
		r.note("Some images are only file names, and wait: import again with image_base_url to add them.")
	}
	unsaid := func(c Column) bool { return c.Field.IsAmount() && !c.each && !c.Total }
	several := func(row Row) bool { return row.Quantity > 1 && !row.OneMoney }
	if !r.Has(OutcryID) && slices.ContainsFunc(r.Columns, unsaid) && slices.ContainsFunc(r.Rows, several) {
		r.note("Prices and bids are for one unit, and the buyer pays that times %.40q. If the column only counts a "+
			"lot's pieces, map it to extra.", r.Column(Quantity))
	}
}

func (r *reader) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
