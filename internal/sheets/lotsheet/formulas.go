package lotsheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A script can save a formula without its result. The library reads that as an empty
// cell, so only the worksheet's own XML tells a missing reserve from no reserve.
type storedRow struct {
	Line  int          `xml:"r,attr"`
	Cells []storedCell `xml:"c"`
}

type storedCell struct {
	Name    string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Formula *struct{} `xml:"f"`
	Inline  *struct{} `xml:"is"`
	Value   *string   `xml:"v"`
}

// uncalculated is false for a formula whose result is the empty text.
func (c storedCell) uncalculated() bool {
	return c.Formula != nil && c.Inline == nil && (c.Value == nil || *c.Value == "" && c.Type != "str")
}

// requireResults refuses formulas without a result, from the header down. A row of sums may have them.
func requireResults(book *excelize.File, sheet string, header record, rows []record) error {
	part := worksheetXML(book, sheet)
	if !bytes.Contains(part, []byte("f>")) {
		return nil
	}
	sums := map[int]bool{}
	for _, rec := range rows {
		sums[rec.line] = footerLabel.MatchString(cmp.Or(rec.cells...))
	}
	var faults Faults
	decoder, line := xml.NewDecoder(bytes.NewReader(part)), 0
	for token, err := decoder.Token(); err == nil && len(faults) < MaxRows; token, err = decoder.Token() {
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "row" {
			continue
		}
		var row storedRow
		if err := decoder.DecodeElement(&row, &start); err != nil {
			return faultf(line, "cannot read the worksheet %q: %v", sheet, err)
		}
		if line = cmp.Or(row.Line, line+1); line >= header.line && !sums[line] {
			faults = append(faults, row.faults(line, header)...)
		}
	}
	if faults != nil {
		return faults
	}
	return nil
}

func (r storedRow) faults(line int, header record) (faults Faults) {
	column := 0
	for _, cell := range r.Cells {
		named, _, _ := excelize.CellNameToCoordinates(cell.Name) // a cell may leave its name out
		if column = max(named, column+1); cell.uncalculated() {
			name, _ := excelize.CoordinatesToCellName(column, line)
			faults = append(faults, Fault{line, at(header.cells, column-1), "cell " + name +
				" has a formula with no saved result; open the file in a spreadsheet program and save it again"})
		}
	}
	return faults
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
