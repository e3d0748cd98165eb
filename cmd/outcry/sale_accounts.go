package main

import (
	"context"
	"errors"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"outcry/api/client"
	"outcry/internal/sheets/spreadsheet"
	"outcry/projections/results"
)

// accountFlags ask for one invoice or payout of a sale, or for all.
type accountFlags struct {
	saleRef `embed:""`
	Output  string `help:"Save to this .csv or .xlsx file." short:"o" placeholder:"FILE"`
}

// runAccounts shows one party's account in full or, with no id, a line of sums for each party.
func runAccounts[T any](
	ctx context.Context, f *accountFlags, kind, id string,
	tables func([]T) []spreadsheet.Table, columns ...string,
) error {
	request := client.Get(client.Query{}, "sales", f.Sale, kind)
	if id != "" {
		request = client.Get(client.Query{}, "sales", f.Sale, kind, id)
	}
	switch {
	case f.Output != "" && id != "" && strings.EqualFold(filepath.Ext(f.Output), ".json"):
		return errors.New("--output takes a .csv or .xlsx file here; for JSON, use --json")
	case f.Output != "":
		return f.report(ctx, request, f.Output, asItIs)
	case id == "":
		return callList(ctx, f.remoteFlags, request, func(all []T) client.Table { return onScreen(tables(all)[1]) })
	}
	return call(ctx, f.remoteFlags, request, func(one T) client.Table {
		both := tables([]T{one})
		return slices.Concat(onScreen(both[0]).Columns(columns...), client.Table{{}}, onScreen(both[1]).Transposed())
	})
}

func onScreen(t spreadsheet.Table) client.Table {
	table := client.Table{t.Header}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.String()
		}
		table.Add(cells...)
	}
	return table
}

type saleInvoice struct {
	accountFlags `embed:""`
	Bidder       string `arg:"" optional:"" help:"The bidder's id. Leave it out for all the invoices."`
}

func (c *saleInvoice) Run(ctx context.Context) error {
	return runAccounts(ctx, &c.accountFlags, "invoices", c.Bidder, results.InvoiceTables,
		"lot_number", "status", "quantity", "hammer", "premium", "tax", "total", "due", "owed_back", "title")
}

type salePayout struct {
	accountFlags `embed:""`
	Consignor    string `arg:"" optional:"" help:"The consignor's id. Leave it out for all the payouts."`
}

func (c *salePayout) Run(ctx context.Context) error {
	return runAccounts(ctx, &c.accountFlags, "payouts", c.Consignor, results.PayoutTables,
		"lot_number", "status", "quantity", "hammer", "commission", "payout", "pending_payout", "title")
}

type saleResults struct {
	saleRef `embed:""`
	By      string `help:"What each row is: lot, buyer or consignor. A workbook has all three." enum:"lot,buyer,consignor" default:"lot"`
	Output  string `help:"Save to this .csv, .xlsx or .json file." short:"o" placeholder:"FILE"`
}

// resultColumns are those that suit a terminal, for each kind of row.
var resultColumns = map[string]string{
	"lot":       "lot_number status buyer_id hammer premium tax total currency title",
	"buyer":     "buyer_id lots hammer premium tax total due owed_back currency lot_numbers",
	"consignor": "consignor_id lots sold hammer commission payout pending_payout currency",
}

func (c *saleResults) Run(ctx context.Context) error {
	request := client.Get(client.Query{"by": c.By}, "sales", c.Sale, "results")
	return c.report(ctx, request, c.Output, func(table client.Table) client.Table {
		return withTotal(table.Columns(strings.Fields(resultColumns[c.By])...))
	})
}

// withTotal adds a row with the sum of each column of money, which is exact at any size.
func withTotal(table client.Table) client.Table {
	money := strings.Fields("hammer premium tax total due owed_back commission payout pending_payout")
	total := []string{"total"}
	for _, column := range table.Transposed()[1:] {
		sum, places := new(big.Rat), 0
		for _, cell := range column[1:] {
			if !slices.Contains(money, column[0]) {
				break
			}
			if amount, ok := new(big.Rat).SetString(cell); ok {
				_, fraction, _ := strings.Cut(cell, ".")
				sum, places = sum.Add(sum, amount), len(fraction)
			}
		}
		if total = append(total, ""); sum.Sign() != 0 {
			total[len(total)-1] = sum.FloatString(places)
		}
	}
	return append(table, total)
}
