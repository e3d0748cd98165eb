// Package sales has the routes that draft a sale, fill it with lots, publish it, approve its bidders and give its
// results, invoices and payouts. Commands on a running sale are in package control.
package sales

import (
	"net/http"

	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/sheets/lotsheet"
	"outcry/projections/results"
)

func Routes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "create-sale", Method: http.MethodPost, Path: "/v1/sales", Tag: "Sales", Needs: auth.ManageAuctions,
		Status: http.StatusCreated, Summary: "Start a sale, as a draft",
	}, create)
	api.Handle(s, api.Route{
		ID: "get-sale", Method: http.MethodGet, Path: "/v1/sales/{id}", Tag: "Sales", Needs: auth.Public,
		Summary: "Get a sale", Description: "A draft is seen only with a key.",
	}, get)
	api.Handle(s, api.Route{
		ID: "amend-sale", Method: http.MethodPatch, Path: "/v1/sales/{id}", Tag: "Sales", Needs: auth.ManageAuctions,
		Timeout: api.WholeSaleTimeout, Summary: "Change a sale's terms",
		Description: "The seller, currency and rules are fixed once there are lots. " +
			"After publishing, only the title, description, terms, time zone and rates can change.",
	}, amend)
	api.Handle(s, api.Route{
		ID: "list-sales", Method: http.MethodGet, Path: "/v1/sales", Tag: "Sales", Needs: auth.Public,
		Summary: "List sales, the newest first", Description: "Drafts are seen only with a key.",
	}, list)
	api.Handle(s, api.Route{
		ID: "add-lots", Method: http.MethodPost, Path: "/v1/sales/{id}/lots", Tag: "Sales", Needs: auth.ManageAuctions,
		Status: http.StatusCreated, MaxBody: 16 << 20, Summary: "Add lots to a sale, all or nothing",
		Description: "Each needs lot_number, title and starting_price. " +
			"In a published sale they close after its last lot, or at their ends_at.",
	}, addLots)
	api.Handle(s, api.Route{
		ID: "list-lots", Method: http.MethodGet, Path: "/v1/sales/{id}/lots", Tag: "Sales", Needs: auth.Public,
		Summary:     "List a sale's lots in closing order",
		Description: "Drafts are seen only with a key, in the order that publishing would give.",
	}, newCatalogue().list)
	api.Handle(s, api.Route{
		ID: "import-lots", Method: http.MethodPost, Path: "/v1/sales/{id}/import", Tag: "Sales",
		Needs: auth.ManageAuctions, Class: work.Imports, TakesFile: true, MaxBody: lotsheet.MaxBytes,
		Timeout: api.WholeSaleTimeout, Summary: "Add and amend lots from a CSV, TSV or xlsx file",
		Description: "All or nothing: a 422 lists every fault. Either reply says how each column was read. " +
			"Rows match lots on an id, or else on lot_number, or else on what they say.",
	}, importLots)
	api.Stream[api.None](s, api.Route{
		ID: "export-lots", Method: http.MethodGet, Path: "/v1/sales/{id}/lots/export", Tag: "Sales",
		Needs: auth.ReadReserves, Produces: spreadsheets, Class: work.Reports,
		Timeout: api.WholeSaleTimeout, Summary: "Export a sale's lots as CSV or xlsx",
		Description: "Importing the file changes only what was edited in it.",
	}, exportLots)
	api.Handle(s, api.Route{
		ID: "publish-sale", Method: http.MethodPost, Path: "/v1/sales/{id}/publish", Tag: "Sales",
		Needs: auth.ManageAuctions, Timeout: api.WholeSaleTimeout,
		Summary: "Give each lot its close, and open the sale to the public",
	}, publish)
	api.Handle(s, api.Route{
		ID: "approve-bidder", Method: http.MethodPut, Path: "/v1/sales/{id}/approvals/{bidder_id}", Tag: "Sales",
		Needs: auth.ManageAuctions, Summary: "Approve a bidder, with or without a spending limit",
	}, approveBidder)
	api.Handle(s, api.Route{
		ID: "revoke-approval", Method: http.MethodDelete, Path: "/v1/sales/{id}/approvals/{bidder_id}", Tag: "Sales",
		Needs: auth.ManageAuctions, Status: http.StatusNoContent, Summary: "Take back a bidder's approval and limit",
		Description: "Their bids stand.",
	}, revokeApproval)
	api.Handle(s, api.Route{
		ID: "list-approvals", Method: http.MethodGet, Path: "/v1/sales/{id}/approvals", Tag: "Sales",
		Needs: auth.ReadApprovals, Summary: "List a sale's approved bidders",
	}, listApprovals)
	api.Handle(s, api.Route{
		ID: "get-approval", Method: http.MethodGet, Path: "/v1/sales/{id}/approvals/{bidder_id}", Tag: "Sales",
		Needs: auth.ReadBidders, Summary: "Get a bidder's approval, limit and exemption",
		Description: "It answers for any bidder, approved or not. Their own token also sees what is left of the limit.",
	}, getStanding)
	api.Stream[api.Either[wire.SaleResults[results.Lot], wire.SaleResults[results.Party]]](s, api.Route{
		ID: "get-results", Method: http.MethodGet, Path: "/v1/sales/{id}/results", Tag: "Sales",
		Needs: auth.ReadResults, Produces: spreadsheets, Class: work.Reports,
		Timeout: api.WholeSaleTimeout, Summary: "Get a sale's results by lot, buyer or consignor",
		Description: "CSV and xlsx give money in major units, and a workbook has all three tables.",
	}, getResults)
	api.Stream[results.Invoice](s, api.Route{
		ID: "get-invoice", Method: http.MethodGet, Path: "/v1/sales/{id}/invoices/{bidder_id}", Tag: "Sales",
		Needs: auth.ReadInvoices, Produces: spreadsheets, Class: work.Reports, Timeout: api.HandlerTimeout,
		Summary:     "Get what a bidder has bought in a sale, has paid and owes",
		Description: "It is empty for one who has bought nothing.",
	}, getInvoice)
	api.Stream[wire.Page[results.Invoice]](s, api.Route{
		ID: "list-invoices", Method: http.MethodGet, Path: "/v1/sales/{id}/invoices", Tag: "Sales",
		Needs: auth.ReadResults, Produces: spreadsheets, Class: work.Reports, Timeout: api.WholeSaleTimeout,
		Summary: "List a sale's invoices, by bidder",
	}, listInvoices)
	api.Stream[results.Payout](s, api.Route{
		ID: "get-payout", Method: http.MethodGet, Path: "/v1/sales/{id}/payouts/{consignor_id}", Tag: "Sales",
		Needs: auth.ReadResults, Produces: spreadsheets, Class: work.Reports, Timeout: api.WholeSaleTimeout,
		Summary: "Get what a sale owes a consignor", Description: "Only lots that are paid for are payable.",
	}, getPayout)
	api.Stream[wire.Page[results.Payout]](s, api.Route{
		ID: "list-payouts", Method: http.MethodGet, Path: "/v1/sales/{id}/payouts", Tag: "Sales",
		Needs: auth.ReadResults, Produces: spreadsheets, Class: work.Reports, Timeout: api.WholeSaleTimeout,
		Summary: "List a sale's payouts, by consignor",
	}, listPayouts)
}
