package lotsheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"math"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// readWorkbook reads the one visible worksheet that holds lots.
func readWorkbook(data []byte, m mapping) (t table, _ error) {
	limit := unpackedLimit()
	// Equal limits keep every part in memory, so an upload writes no temporary file.
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return t, faultf(0, "cannot open the file as an .xlsx workbook of at most %d MiB unpacked: %v", limit>>20, err)
	}
	defer func() { _ = book.Close() }()

	name, header, err := findWorksheet(book, m)
	if err != nil {
		return t, err
	}
	part := worksheetXML(book, name)
	t.header, t.merges = header.record, findMerges(part)
	if err = t.collect(unmerged(worksheet(book, name), t.merges, header.line)); err != nil {
		return t, err
	}
	t.oddities, err = findOddities(book, name, part)
	return t, err
}

func findWorksheet(book *excelize.File, m mapping) (found string, best header, _ error) {
	var rival string
	var unreadable error
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		h, err := findHeader(unmerged(worksheet(book, name), findMerges(worksheetXML(book, name)), math.MaxInt), m)
		switch {
		case h.likeness == namesNothing && err != nil:
			unreadable = errors.Join(unreadable, err)
		case h.likeness == best.likeness && h.likeness != namesNothing:
			rival = name
		case found == "" || h.compare(best) > 0:
			found, best, rival = name, h, ""
		}
	}
	switch {
	case rival != "":
		return "", best, faultf(0, "the worksheets %q and %q both hold lots; hide or remove one", found, rival)
	case best.likeness == namesNothing && unreadable != nil:
		return "", best, unreadable
	case found == "":
		return "", best, faultf(0, "the workbook has no visible worksheet")
	}
	return found, best, nil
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
				if cells[i] = unabridged(c, at(values, i)); at(values, i) == c && c != "" {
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

// unabridged gives a long number, such as an ISBN, the digits that its display drops.
func unabridged(shown, stored string) string {
	if !strings.Contains(shown, "E+") || shown == stored {
		return strings.ReplaceAll(shown, "\r\n", "\n")
	}
	if figure, isNumber := storedNumber(stored); isNumber && strings.Trim(stored, digits) != "" {
		return figure
	}
	return stored
}

func worksheetXML(book *excelize.File, name string) []byte {
	part := func(name string) []byte {
		stored, _ := book.Pkg.Load(name)
		data, _ := stored.([]byte)
		return data
	}
	var index struct {
		Parts []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	_ = xml.Unmarshal(part("xl/_rels/workbook.xml.rels"), &index) // the library has read it already
	for _, sheet := range book.WorkBook.Sheets.Sheet {
		for _, p := range index.Parts {
			if sheet.Name != name || sheet.ID != p.ID {
				continue
			}
			if absolute, ok := strings.CutPrefix(p.Target, "/"); ok {
				return part(absolute)
			}
			return part(path.Join("xl", p.Target))
		}
	}
	return nil
}
