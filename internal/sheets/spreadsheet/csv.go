package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
)

// formulaStart finds a formula's first character wherever a cell could begin.
// That includes after a semicolon, tab or line break: a program set to another
// separator splits the row there and ignores our quotes. Some programs fold
// the full-width forms into the ASCII ones.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\p{Zs}"]*[=+\-@＝＋－＠])`)

// WriteCSV writes the table as RFC 4180 text in UTF-8. Text that could be taken
// for a formula gets a leading apostrophe.
func WriteCSV(w io.Writer, t Table) error {
	out := csv.NewWriter(w)
	if err := out.Write(csvRecord(t.headerCells())); err != nil {
		return err
	}
	for _, row := range t.Rows {
		if err := out.Write(csvRecord(row)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func csvRecord(cells []Cell) []string {
	record := make([]string, len(cells))
	for i, c := range cells {
		record[i] = c.value
		if !c.number {
			record[i] = formulaStart.ReplaceAllString(c.value, "$1'$2")
		}
	}
	return record
}
