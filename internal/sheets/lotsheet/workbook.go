package lotsheet

import (
	"bytes"
	"errors"
	"strings"

	"github.com/xuri/excelize/v2"
)

// readWorkbook reads the one visible worksheet that holds lots.
func readWorkbook(data []byte) (header record, rows []record, err error) {
	limit := unpackedLimit()
	// Equal limits keep every part in memory, so an upload writes no temporary file.
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return record{}, nil, faultf(0,
			"cannot open the file as an .xlsx workbook of at most %d MiB unpacked: %v", limit>>20, err)
	}
	defer func() { _ = book.Close() }()

	var found string
	var unreadable error
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		h, fields, err := findHeader(worksheet(book, name))
		switch {
		case fields == 0:
			unreadable = errors.Join(unreadable, err)
		case found != "":
			return record{}, nil, faultf(0, "the worksheets %q and %q both hold lots; hide or remove one", found, name)
		default:
			header, found = h, name
		}
	}
	if found == "" && unreadable != nil {
		return record{}, nil, unreadable
	}
	if found == "" {
		return record{}, nil, errNoHeader()
	}
	if rows, err = rowsBelow(header, worksheet(book, found)); err != nil {
		return record{}, nil, err
	}
	return header, rows, requireResults(book, found, header, rows)
}

// worksheet reads each row twice: as displayed, for text, and as stored, for
// money, which a display format may round.
func worksheet(book *excelize.File, name string) grid {
	return func(yield func(record, error) bool) {
		fail := func(line int, err error) {
			yield(record{}, faultf(line, "cannot read the worksheet %q: %v", name, err))
		}
		shown, shownErr := book.Rows(name)
		stored, storedErr := book.Rows(name)
		if err := errors.Join(shownErr, storedErr); err != nil {
			fail(0, err)
			return
		}
		for line := 1; shown.Next() && stored.Next(); line++ {
			cells, shownErr := shown.Columns()
			values, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
			if err := errors.Join(shownErr, storedErr); err != nil {
				fail(line, err)
				return
			}
			for i, c := range cells {
				if cells[i] = strings.ReplaceAll(c, "\r\n", "\n"); at(values, i) == c && c != "" {
					values[i] = c // one copy of a text, not two
				}
			}
			rec := newRecord(line, cells)
			rec.stored = newRecord(line, values).cells
			if len(rec.cells) > 0 && !yield(rec, nil) {
				return
			}
		}
		if err := shown.Error(); err != nil {
			fail(0, err)
		}
	}
}
