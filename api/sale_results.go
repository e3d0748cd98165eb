package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/results"
	"outcry/internal/spreadsheet"
)

func (s *Server) resultRoutes() {
	stream[either[saleResults[results.Lot], saleResults[results.Party]]](s, Route{
		ID: "get-results", Method: http.MethodGet, Path: "/v1/sales/{id}/results", Tag: salesTag, Needs: auth.ReadResults,
		Produces: []string{"text/csv", spreadsheet.XLSXType}, Timeout: wholeSaleTimeout, Summary: "Get a sale's results by lot, buyer or consignor",
		Description: "CSV and xlsx give money in major units, and a workbook has all three tables.",
	}, s.getResults)
}

type resultsInput struct {
	ByID
	By     string `query:"by" enum:"lot,buyer,consignor" default:"lot"`
	Format string `query:"format" enum:"json,csv,xlsx" default:"json"`
	Cursor string `query:"cursor" maxLength:"2048" doc:"The next_cursor of the page before."`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"For JSON. Without it, all rows come in one page."`
}

type saleResults[Row any] struct {
	Currency string `json:"currency"`
	Page[Row]
}

func (s *Server) getResults(c *gin.Context, _ auth.Caller, in *resultsInput) error {
	sale, err := s.Log.Sale(c.Request.Context(), in.ID)
	if err != nil {
		return err
	}
	states, err := s.lotsOf(c.Request.Context(), sale.Lots)
	if err != nil {
		return err
	}
	currency, lots := sale.Terms.Currency, results.ByLot(sale.Terms, states)
	buyers, buyersErr := results.ByBuyer(lots)
	consignors, consignorsErr := results.ByConsignor(lots)
	if err := cmp.Or(buyersErr, consignorsErr); err != nil && (in.By != "lot" || in.Format == "xlsx") {
		return err
	}
	parties := map[string][]results.Party{"buyer": buyers, "consignor": consignors}
	switch {
	case in.Format == "json" && in.By == "lot":
		return writeResults(c, in, currency, lots, func(l results.Lot) string { return l.LotNumber }, domain.CompareLotNumbers)
	case in.Format == "json":
		return writeResults(c, in, currency, parties[in.By], func(p results.Party) string { return p.ID }, strings.Compare)
	}
	tables := map[string]spreadsheet.Table{
		"lot":       results.LotTable(lots, currency),
		"buyer":     results.PartyTable("Buyers", "buyer_id", parties["buyer"], currency),
		"consignor": results.PartyTable("Consignors", "consignor_id", parties["consignor"], currency),
	}
	c.Header("Content-Disposition", fmt.Sprintf(`attachment; filename="results-%s.%s"`, sale.ID, in.Format))
	if in.Format == "csv" {
		c.Header("Content-Type", spreadsheet.CSVType)
		return spreadsheet.WriteCSV(c.Writer, tables[in.By])
	}
	c.Header("Content-Type", spreadsheet.XLSXType)
	return spreadsheet.WriteXLSX(c.Writer, tables["lot"], tables["buyer"], tables["consignor"])
}

// writeResults answers with a page of rows, which are in the order of their keys.
func writeResults[Row any](c *gin.Context, in *resultsInput, currency string, rows []Row, key func(Row) string, compare func(a, b string) int) error {
	page, err := paginateSorted(Paging{in.Cursor, cmp.Or(in.Limit, len(rows))}, rows, key, compare)
	if err != nil {
		return err
	}
	return writeJSON(c, http.StatusOK, saleResults[Row]{currency, page})
}
