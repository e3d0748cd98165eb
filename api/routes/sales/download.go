package sales

import (
	"bytes"
	"mime"
	"net/http"

	"outcry/api"
	"outcry/internal/sheets/spreadsheet"
)

// InFormat is embedded in the input of a route that can answer with a file.
type InFormat struct {
	Format string `query:"format" enum:"json,csv,xlsx" default:"json"`
}

var spreadsheets = []string{"text/csv", spreadsheet.XLSXType}

// download answers with a workbook of the tables, or with the first of them as CSV. The file is made within the
// request's turn, so a slow client keeps only its bytes in memory, and not the tables.
func download(c *api.Call, name, format string, tables ...spreadsheet.Table) (err error) {
	var file bytes.Buffer
	mediaType := spreadsheet.XLSXType
	if format == "csv" {
		file.WriteString(spreadsheet.ByteOrderMark)
		mediaType, err = spreadsheet.CSVType, spreadsheet.WriteCSV(&file, tables[0])
	} else {
		err = spreadsheet.WriteXLSX(&file, tables...)
	}
	if err != nil {
		return err
	}
	saveAs := map[string]string{"filename": name + "." + format}
	c.Gin.Header("Content-Disposition", mime.FormatMediaType("attachment", saveAs))
	c.Gin.Data(http.StatusOK, mediaType, file.Bytes())
	return nil
}
