package sales

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/internal/view"
	"outcry/projections/results"
)

type resultsInput struct {
	api.ByID
	By string `query:"by" enum:"lot,buyer,consignor" default:"lot"`
	InFormat
	api.OptionalPaging
}

func getResults(c *api.Call, in *resultsInput) error {
	sale, lots, err := wholeSale(c, in.ID)
	if err != nil {
		return err
	}
	name := "results-" + sale.SaleID.String()
	if in.Format == "xlsx" {
		buyers, buyersErr := partyTable("buyer", lots, sale.Currency)
		consignors, consignorsErr := partyTable("consignor", lots, sale.Currency)
		if err := cmp.Or(buyersErr, consignorsErr); err != nil {
			return err
		}
		return download(c, name, in.Format, results.LotTable(lots, sale.Currency), buyers, consignors)
	}
	switch {
	case in.By == "lot" && in.Format == "csv":
		return download(c, name, in.Format, results.LotTable(lots, sale.Currency))
	case in.By == "lot":
		number := func(l results.Lot) string { return l.LotNumber }
		return writeResults(c, in, sale, lots, lots, number, domain.CompareLotNumbers)
	case in.Format == "csv":
		table, err := partyTable(in.By, lots, sale.Currency)
		if err != nil {
			return err
		}
		return download(c, name+"-by-"+in.By, in.Format, table)
	}
	parties, err := groupings[in.By].sum(lots)
	if err != nil {
		return err
	}
	return writeResults(c, in, sale, lots, parties, func(p results.Party) string { return p.ID }, strings.Compare)
}

var groupings = map[string]struct {
	worksheet string
	sum       func([]results.Lot) ([]results.Party, error)
}{"buyer": {"Buyers", results.ByBuyer}, "consignor": {"Consignors", results.ByConsignor}}

func partyTable(by string, lots []results.Lot, currency string) (spreadsheet.Table, error) {
	parties, err := groupings[by].sum(lots)
	return results.PartyTable(groupings[by].worksheet, by+"_id", parties, currency), err
}

// writeResults answers with a page of rows, which are in the order of their keys, and the total of all the lots.
func writeResults[Row any](c *api.Call, in *resultsInput, sale results.Heading, lots []results.Lot,
	rows []Row, key func(Row) string, compare func(a, b string) int,
) error {
	page, err := api.PaginateSorted(in.Of(len(rows)), rows, key, compare)
	if err != nil {
		return err
	}
	reply := wire.SaleResults[Row]{Currency: sale.Currency, Page: page}
	if totals, err := results.Total(lots); err == nil { // the rows are of use even if their sum is too large
		reply.Totals = &totals
	}
	return api.WriteJSON(c.Gin, http.StatusOK, reply)
}

// wholeSale reads the results of all a sale's lots from their events.
func wholeSale(c *api.Call, id uuid.UUID) (results.Heading, []results.Lot, error) {
	sale, err := c.Stored.Sale(c, id)
	if err != nil {
		return results.Heading{}, nil, err
	}
	lots, err := resultsOf(c, sale.Lots)
	return headingOf(id, sale.Terms), lots, err
}

func headingOf(saleID uuid.UUID, terms *domain.SaleTerms) results.Heading {
	return results.Heading{SaleID: saleID, SaleTitle: terms.Title, Currency: terms.Currency}
}

// resultsOf returns some lots' results, by lot number.
func resultsOf(c *api.Call, ids []uuid.UUID) ([]results.Lot, error) {
	lots := make([]results.Lot, 0, len(ids))
	err := c.Stored.EachAuction(c, ids, func(lot *domain.State) {
		if !view.WithdrawnDraft(&lot.Auction) {
			lots = append(lots, results.Of(&lot.Auction))
		}
	})
	results.SortLots(lots)
	return lots, err
}
