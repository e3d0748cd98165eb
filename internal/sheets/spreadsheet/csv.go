package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// formulaStart finds a formula's first character wherever a cell could begin.
// That includes after a semicolon, tab or line break: a program set to another
// separator splits the row there and ignores our quotes. Some programs fold
// the full-width forms into the ASCII ones.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\p{Zs}"]*[=+\-@＝＋－＠])`)

// ByteOrderMark starts a CSV file that people open. Without it, Excel does not take the file for UTF-8.
const ByteOrderMark = "\uFEFF"

// WriteCSV writes the table as RFC 4180 text in UTF-8. Text that could be taken
// for a formula gets a leading apostrophe.
func WriteCSV(w io.Writer, t Table) error {
	out := csv.NewWriter(w)
	for _, row := range t.allRows() {
		record := make([]string, len(row))
		for i, c := range row {
			if record[i] = c.value; !c.number {
				record[i] = formulaStart.ReplaceAllString(c.value, "$1'$2")
			}
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

var escapedStart = regexp.MustCompile(`(^|[;\t\r\n])'([\p{Zs}"]*[=+\-@＝＋－＠])`)

// Unescape takes out the apostrophes that WriteCSV adds.
func Unescape(text string) string {
	if !strings.Contains(text, "'") {
		return text
	}
	return escapedStart.ReplaceAllString(text, "$1$2")
}
