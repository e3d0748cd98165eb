package spreadsheet

import (
	"errors"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// WriteXLSX writes a workbook with one worksheet for each table. Text goes into
// string cells, which are never evaluated, so it needs no escaping.
func WriteXLSX(w io.Writer, tables ...Table) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	for i, t := range tables {
		if i == 0 {
			err = book.SetSheetName(book.GetSheetName(0), t.Name)
		} else {
			_, err = book.NewSheet(t.Name)
		}
		if err != nil {
			return err
		}
		if err := writeWorksheet(book, t); err != nil {
			return err
		}
	}
	return book.Write(w)
}

func writeWorksheet(book *excelize.File, t Table) error {
	sheet, err := book.NewStreamWriter(t.Name)
	if err != nil {
		return err
	}
	for i, row := range t.allRows() {
		values := make([]any, len(row))
		for j, c := range row {
			values[j] = c.xlsxValue()
		}
		if err := sheet.SetRow("A"+strconv.Itoa(i+1), values); err != nil {
			return err
		}
	}
	return sheet.Flush()
}

func (c Cell) xlsxValue() any {
	if c.value == "" {
		return nil
	}
	if c.number {
		if f, err := strconv.ParseFloat(c.value, 64); err == nil {
			return f
		}
	}
	return c.value
}
