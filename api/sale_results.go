package api

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/sheets/spreadsheet"
	"outcry/internal/view"
	"outcry/projections/results"
)

func (s *Server) resultRoutes() {
	stream[either[saleResults[results.Lot], saleResults[results.Party]]](s, Route{
		ID: "get-results", Method: http.MethodGet, Path: "/v1/sales/{id}/results", Tag: salesTag, Needs: auth.ReadResults,
		Produces: []string{"text/csv", spreadsheet.XLSXType}, Class: work.Reports, Timeout: wholeSaleTimeout,
		Summary:     "Get a sale's results by lot, buyer or consignor",
		Description: "CSV and xlsx give money in major units, and a workbook has all three tables.",
	}, s.getResults)
}

type resultsInput struct {
	ByID
	By     string `query:"by" enum:"lot,buyer,consignor" default:"lot"`
	Format string `query:"format" enum:"json,csv,xlsx" default:"json"`
	OptionalPaging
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
	currency, lots := sale.Terms.Currency, make([]results.Lot, 0, len(sale.Lots))
	add := func(lot *domain.State) {
		if !view.WithdrawnDraft(&lot.Auction) {
			lots = append(lots, results.Of(sale.Terms, lot))
		}
	}
	if err := s.eachLot(c.Request.Context(), sale.Lots, add); err != nil {
		return err
	}
	results.SortLots(lots)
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
	// The file is made within the request's turn, so a slow client keeps only its bytes in memory, and not the tables.
	var file bytes.Buffer
	mediaType := spreadsheet.CSVType
	if in.Format == "csv" {
		err = spreadsheet.WriteCSV(&file, tables[in.By])
	} else {
		mediaType = spreadsheet.XLSXType
		err = spreadsheet.WriteXLSX(&file, tables["lot"], tables["buyer"], tables["consignor"])
	}
	if err != nil {
		return err
	}
	c.Header("Content-Disposition", fmt.Sprintf(`attachment; filename="results-%s.%s"`, sale.ID, in.Format))
	c.Data(http.StatusOK, mediaType, file.Bytes())
	return nil
}

// writeResults answers with a page of rows, which are in the order of their keys.
func writeResults[Row any](c *gin.Context, in *resultsInput, currency string, rows []Row, key func(Row) string, compare func(a, b string) int) error {
	page, err := paginateSorted(in.of(len(rows)), rows, key, compare)
	if err != nil {
		return err
	}
	return writeJSON(c, http.StatusOK, saleResults[Row]{currency, page})
}
