package main

import (
	"context"
	"net/http"
	"strconv"

	"outcry/api/client"
	"outcry/api/wire"
)

type saleApprove struct {
	saleRef    `embed:""`
	Bidder     string `arg:"" help:"The bidder's id."`
	Limit      string `help:"The most that they may commit across the sale." placeholder:"AMOUNT"`
	TaxExempt  bool   `help:"They pay no tax."`
	causeFlags `embed:""`
}

func (c *saleApprove) Run(ctx context.Context) error {
	read := c.reader(ctx)
	body := wire.ApprovalRequest{Limit: read.amount("limit", c.Limit), TaxExempt: c.TaxExempt, Why: c.why()}
	request := client.Write(http.MethodPut, body, "sales", c.Sale, "approvals", c.Bidder)
	return call(ctx, c.remoteFlags, request, func(a wire.Approval) client.Table {
		return approvalsTable([]wire.Approval{a})
	})
}

type saleRevoke struct {
	saleRef    `embed:""`
	Bidder     string `arg:"" help:"The bidder's id."`
	causeFlags `embed:""`
}

func (c *saleRevoke) Run(ctx context.Context) error {
	request := client.Write(http.MethodDelete, c.why(), "sales", c.Sale, "approvals", c.Bidder)
	return call(ctx, c.remoteFlags, request, func(struct{}) client.Table {
		return client.Table{{c.Bidder + " has no approval or limit now."}}
	})
}

type saleApprovals struct{ saleRef }

func (c *saleApprovals) Run(ctx context.Context) error {
	return callList(ctx, c.remoteFlags, client.Get(nil, "sales", c.Sale, "approvals"), approvalsTable)
}

func approvalsTable(approvals []wire.Approval) client.Table {
	table := client.Table{{"BIDDER", "LIMIT", "TAX EXEMPT"}}
	for _, a := range approvals {
		table.Add(a.BidderID, showAmount(a.Limit, a.Currency), strconv.FormatBool(a.TaxExempt))
	}
	return table
}
