package lotsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readText finds the separator under which the file has the best header.
func readText(data []byte, m mapping) (t table, _ error) {
	text, err := decode(data)
	if err != nil {
		return t, err
	}
	var best header
	separator := ','
	for _, candidate := range ",;\t|" {
		// A broken row is reported below, once the separator is known.
		if h, _ := findHeader(delimited(text, candidate, true), m); h.compare(best) > 0 {
			best, separator = h, candidate
		}
	}
	if err := checkQuotes(text, separator); err != nil {
		return t, err
	}
	t.header = best.record
	err = t.collect(delimited(text, separator, true))
	return t, err
}

// decode returns UTF-8 whose lines end in "\n". Spreadsheet programs save text with
// a byte-order mark, as plain UTF-8, or as Windows-1252.
func decode(data []byte) ([]byte, error) {
	text := bytes.TrimPrefix(data, []byte("\ufeff"))
	if !utf8.Valid(text) { // UTF-16's mark is not valid UTF-8 either.
		var err error
		if text, _, err = transform.Bytes(unicode.BOMOverride(charmap.Windows1252.NewDecoder()), data); err != nil {
			return nil, faultf(0, "cannot decode the file: %v", err)
		}
	}
	if before, _, found := bytes.Cut(text, []byte{0}); found {
		return nil, faultf(bytes.Count(before, []byte("\n"))+1,
			"a NUL byte makes the file neither text nor a workbook; save it as CSV (UTF-8) or .xlsx")
	}
	// The reader of CSV takes "\r\n" itself, so most files need no copy.
	if bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) {
		return text, nil
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}

// checkQuotes refuses a quoted cell that does not end properly. The lenient
// reading, which lets `12" plate` through, would swallow the rows after it.
func checkQuotes(text []byte, separator rune) error {
	for _, err := range delimited(text, separator, false) {
		switch broken, inCSV := errors.AsType[*csv.ParseError](err); {
		case err == nil, errors.Is(err, csv.ErrBareQuote):
		case inCSV:
			return faultf(broken.StartLine, `a cell opens with a quotation mark that is not closed at its end; `+
				`inside such a cell, write a quotation mark as ""`)
		default:
			return err
		}
	}
	return nil
}

func delimited(text []byte, separator rune, lenient bool) grid {
	return func(yield func(record, error) bool) {
		source := &io.LimitedReader{R: bytes.NewReader(text)}
		reader := csv.NewReader(source)
		reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, lenient, -1
		reader.TrimLeadingSpace = separator != '\t'
		for line := 0; ; {
			source.N = MaxRowBytes
			cells, err := reader.Read()
			if len(cells) > 0 {
				line, _ = reader.FieldPos(0)
			}
			if source.N == 0 {
				yield(record{}, faultf(line,
					"the row is longer than %d MiB; is a quotation mark left open?", MaxRowBytes>>20))
				return
			}
			if errors.Is(err, io.EOF) {
				return
			}
			rec := newRecord(line, cells)
			if rec.width = len(cells); (err != nil || len(rec.cells) > 0) && !yield(rec, err) {
				return
			}
		}
	}
}
