package lotsheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// An oddity is what a workbook's cell really holds, where the library's reading hides it. A date is stored as a count
// of days, and a formula that a script saved without its result reads as an empty cell. Only the worksheet's own XML
// tells the first from a price, and the second from no reserve.
type oddity string

const (
	date         oddity = "a date or a time"
	percentage   oddity = "a percentage"
	truth        oddity = "a truth value"
	uncalculated oddity = "a formula with no saved result"
)

func (p place) name() string {
	name, _ := excelize.CoordinatesToCellName(p.column+1, p.line)
	return name
}

type storedRow struct {
	Line  int          `xml:"r,attr"`
	Cells []storedCell `xml:"c"`
}

type storedCell struct {
	Name    string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Style   int       `xml:"s,attr"`
	Formula *struct{} `xml:"f"`
	Inline  *struct{} `xml:"is"`
	Value   *string   `xml:"v"`
}

func (c storedCell) oddity(styles map[int]oddity) oddity {
	empty := c.Inline == nil && (c.Value == nil || *c.Value == "" && c.Type != "str") // "" is a result
	switch {
	case empty && c.Formula != nil:
		return uncalculated
	case empty:
	case c.Type == "d":
		return date
	case c.Type == "b":
		return truth
	case c.Type == "" || c.Type == "n":
		return styles[c.Style]
	}
	return ""
}

// findOddities spares a workbook that can have none a third reading.
func findOddities(book *excelize.File, sheet string, part []byte) (map[place]oddity, error) {
	styles, found := oddStyles(book), map[place]oddity{}
	has := func(text string) bool { return bytes.Contains(part, []byte(text)) }
	if len(styles) == 0 && !slices.ContainsFunc([]string{"f>", "f/>", `t="d"`, `t="b"`}, has) {
		return found, nil
	}
	decoder, line := xml.NewDecoder(bytes.NewReader(part)), 0
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "row" {
			continue
		}
		var row storedRow
		if err := decoder.DecodeElement(&row, &start); err != nil {
			return nil, faultf(line, "cannot read the worksheet %q: %v", sheet, err)
		}
		line = cmp.Or(row.Line, line+1)
		column := 0
		for _, c := range row.Cells {
			named, _, _ := excelize.CellNameToCoordinates(c.Name) // a cell may leave its name out
			column = max(named, column+1)
			if odd := c.oddity(styles); odd != "" && column <= MaxColumns {
				found[place{line, column - 1}] = odd
			}
		}
	}
	return found, nil
}

// oddStyles returns, by their index, the styles that show a number as a date or a percentage.
func oddStyles(book *excelize.File) map[int]oddity {
	styles := map[int]oddity{}
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return styles
	}
	custom := map[int]oddity{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = oddFormat(format.FormatCode)
		}
	}
	for i, style := range book.Styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(int))
		odd, isCustom := custom[id]
		switch { // The built-in formats are those of ECMA-376, part 1, 18.8.30.
		case isCustom:
		case id == 9, id == 10:
			odd = percentage
		case 14 <= id && id <= 22, 27 <= id && id <= 36, 45 <= id && id <= 47, 50 <= id && id <= 58:
			odd = date
		}
		if odd != "" {
			styles[i] = odd
		}
	}
	return styles
}

func oddFormat(code string) oddity {
	parser := nfp.NumberFormatParser()
	for _, section := range parser.Parse(code) {
		for _, item := range section.Items {
			switch item.TType {
			case nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes:
				return date
			case nfp.TokenTypePercent:
				return percentage
			}
		}
	}
	return ""
}

// requireResults refuses formulas without a result, from the header down, except where nothing is read.
func (r *reader) requireResults(sums map[int]bool) {
	for p, odd := range r.oddities {
		column := at(r.Columns, p.column)
		read := p.line == r.header.line || p.line > r.header.line && column.Field != Ignored && column.Field != ""
		if odd == uncalculated && read && !sums[p.line] {
			r.Faults = append(r.Faults, Fault{Line: p.line, Column: column.Heading, Message: "cell " + p.name() +
				" has " + string(odd) + "; open the file in a spreadsheet program and save it again"})
		}
	}
	slices.SortFunc(r.Faults, func(a, b Fault) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Message, b.Message)) })
}
