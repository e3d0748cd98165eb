package sales

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/internal/view"
	"outcry/projections/results"
)

type resultsInput struct {
	api.ByID
	By     string `query:"by" enum:"lot,buyer,consignor" default:"lot"`
	Format string `query:"format" enum:"json,csv,xlsx" default:"json"`
	api.OptionalPaging
}

func getResults(c *api.Call, in *resultsInput) error {
	sale, err := c.Stored.Sale(c, in.ID)
	if err != nil {
		return err
	}
	currency, lots := sale.Terms.Currency, make([]results.Lot, 0, len(sale.Lots))
	add := func(lot *domain.State) {
		if !view.WithdrawnDraft(&lot.Auction) {
			lots = append(lots, results.Of(sale.Terms, lot))
		}
	}
	if err := c.Stored.EachAuction(c, sale.Lots, add); err != nil {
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
		number := func(l results.Lot) string { return l.LotNumber }
		return writeResults(c, in, currency, lots, number, domain.CompareLotNumbers)
	case in.Format == "json":
		id := func(p results.Party) string { return p.ID }
		return writeResults(c, in, currency, parties[in.By], id, strings.Compare)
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
	c.Gin.Header("Content-Disposition", fmt.Sprintf(`attachment; filename="results-%s.%s"`, sale.ID, in.Format))
	c.Gin.Data(http.StatusOK, mediaType, file.Bytes())
	return nil
}

// writeResults answers with a page of rows, which are in the order of their keys.
func writeResults[Row any](
	c *api.Call, in *resultsInput, currency string, rows []Row, key func(Row) string, compare func(a, b string) int,
) error {
	page, err := api.PaginateSorted(in.Of(len(rows)), rows, key, compare)
	if err != nil {
		return err
	}
	return api.WriteJSON(c.Gin, http.StatusOK, wire.SaleResults[Row]{Currency: currency, Page: page})
}
