package main

import (
	"context"
	"net/http"

	"outcry/api"
	"outcry/api/client"
)

type saleApprove struct {
	saleRef    `embed:""`
	Bidder     string `arg:"" help:"The bidder's id."`
	Limit      string `help:"The most that they may commit across the sale." placeholder:"AMOUNT"`
	causeFlags `embed:""`
}

func (c *saleApprove) Run(ctx context.Context) error {
	body := c.body(nil)
	if err := c.priced(ctx, body, amounts{"limit": c.Limit}, "sales", c.Sale); err != nil {
		return err
	}
	request := write(http.MethodPut, body, "sales", c.Sale, "approvals", c.Bidder)
	return call(ctx, c.remoteFlags, request, func(a api.Approval) client.Table { return approvalsTable([]api.Approval{a}) })
}

type saleRevoke struct {
	saleRef    `embed:""`
	Bidder     string `arg:"" help:"The bidder's id."`
	causeFlags `embed:""`
}

func (c *saleRevoke) Run(ctx context.Context) error {
	request := write(http.MethodDelete, c.body(nil), "sales", c.Sale, "approvals", c.Bidder)
	return call(ctx, c.remoteFlags, request, func(struct{}) client.Table { return client.Table{{c.Bidder + " has no approval or limit now."}} })
}

type saleApprovals struct {
	saleRef `embed:""`
}

func (c *saleApprovals) Run(ctx context.Context) error {
	return callList(ctx, c.remoteFlags, get(nil, "sales", c.Sale, "approvals"), approvalsTable)
}

func approvalsTable(approvals []api.Approval) client.Table {
	table := client.Table{{"BIDDER", "LIMIT"}}
	for _, a := range approvals {
		table.Add(a.BidderID, showAmount(orZero(a.Limit), a.Currency))
	}
	return table
}
