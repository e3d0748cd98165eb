package main

import (
	"context"

	"outcry/api/client"
)

type saleResults struct {
	saleRef `embed:""`
	By      string `help:"What each row is: lot, buyer or consignor. A workbook has all three." enum:"lot,buyer,consignor" default:"lot"`
	Output  string `help:"Save to this .csv, .xlsx or .json file." short:"o" placeholder:"FILE"`
}

func (c *saleResults) Run(ctx context.Context) error {
	request := client.Get(client.Query{"by": c.By}, "sales", c.Sale, "results")
	return c.report(ctx, request, c.Output, func(table client.Table) client.Table {
		if c.By != "lot" {
			return table
		}
		return table.Columns("lot_number", "status", "buyer_id", "price", "premium", "total", "currency", "title")
	})
}
