package sales

import (
	"net/http"
	"strings"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/projections/results"
)

// ByBidder is embedded in the input of a route about one bidder in a sale.
type ByBidder struct {
	api.ByID
	BidderID string `path:"bidder_id"`
}

type invoiceInput struct {
	ByBidder
	InFormat
}

// getInvoice reads only the lots that can concern the bidder, so its time does not grow with the sale.
func getInvoice(c *api.Call, in *invoiceInput) error {
	if _, err := c.Caller.ActingFor(in.BidderID); err != nil {
		return err
	}
	sale, ids, err := c.Reader.LotsOwedFor(c, in.ID, in.BidderID)
	if err != nil {
		return err
	}
	if sale.PublishedAt == 0 && !c.Caller.IsKey() {
		return domain.ErrNoSale
	}
	lots, err := resultsOf(c, ids)
	if err != nil {
		return err
	}
	invoice, err := results.InvoiceOf(headingOf(in.ID, sale.Terms), in.BidderID, lots)
	switch {
	case err != nil:
		return err
	case in.Format == "json":
		return api.WriteJSON(c.Gin, http.StatusOK, invoice)
	}
	name := "invoice-" + in.BidderID + "-" + in.ID.String()
	return download(c, name, in.Format, results.InvoiceTables([]results.Invoice{invoice})...)
}

type payoutInput struct {
	api.ByID
	ConsignorID string `path:"consignor_id" doc:"The sale's seller, for the lots without a consignor."`
	InFormat
}

func getPayout(c *api.Call, in *payoutInput) error {
	if err := domain.ValidateID("consignor_id", in.ConsignorID); err != nil {
		return err
	}
	sale, lots, err := wholeSale(c, in.ID)
	if err != nil {
		return err
	}
	payout, err := results.PayoutOf(sale, in.ConsignorID, lots)
	switch {
	case err != nil:
		return err
	case in.Format == "json":
		return api.WriteJSON(c.Gin, http.StatusOK, payout)
	}
	name := "payout-" + in.ConsignorID + "-" + in.ID.String()
	return download(c, name, in.Format, results.PayoutTables([]results.Payout{payout})...)
}

type accountsInput struct {
	api.ByID
	InFormat
	api.OptionalPaging
}

// listAll is the handler that gives all of a sale's invoices or payouts, which come in the order of their ids.
func listAll[T any](
	name string, of func(results.Heading, []results.Lot) ([]T, error), id func(T) string,
	tables func([]T) []spreadsheet.Table,
) func(*api.Call, *accountsInput) error {
	return func(c *api.Call, in *accountsInput) error {
		sale, lots, err := wholeSale(c, in.ID)
		if err != nil {
			return err
		}
		all, err := of(sale, lots)
		if err != nil {
			return err
		}
		if in.Format != "json" {
			return download(c, name+"-"+in.ID.String(), in.Format, tables(all)...)
		}
		page, err := api.PaginateSorted(in.Of(len(all)), all, id, strings.Compare)
		if err != nil {
			return err
		}
		return api.WriteJSON(c.Gin, http.StatusOK, page)
	}
}

var (
	listInvoices = listAll("invoices", results.Invoices,
		func(v results.Invoice) string { return v.BidderID }, results.InvoiceTables)
	listPayouts = listAll("payouts", results.Payouts,
		func(p results.Payout) string { return p.ConsignorID }, results.PayoutTables)
)
