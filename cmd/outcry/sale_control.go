package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/alecthomas/kong"

	"outcry/internal/client"
)

// saleAction is a subcommand that has its route's name and needs only a cause.
type saleAction struct {
	saleRef    `embed:""`
	causeFlags `embed:""`
}

func (c *saleAction) Run(ctx context.Context, parsed *kong.Context) error {
	return c.act(ctx, parsed.Selected().Name, c.body(nil))
}

func (c saleRef) act(ctx context.Context, action string, body fields) error {
	type reply struct {
		LotsChanged int `json:"lots_changed"`
	}
	return call(ctx, c.remoteFlags, post(body, "sales", c.Sale, action), func(r reply) client.Table {
		return client.Table{{"lots changed", fmt.Sprint(r.LotsChanged)}}
	})
}

type saleReschedule struct {
	saleRef    `embed:""`
	By         time.Duration `help:"How much later, as in 15m, or earlier, as in --by=-15m." required:""`
	causeFlags `embed:""`
}

func (c *saleReschedule) Run(ctx context.Context) error {
	return c.act(ctx, "reschedule", c.body(fields{"by_ms": millis(&c.By)}))
}

type saleLowerReserves struct {
	saleRef    `embed:""`
	Percent    int `help:"From 1 to 100, which removes them." required:""`
	causeFlags `embed:""`
}

func (c *saleLowerReserves) Run(ctx context.Context) error {
	return c.act(ctx, "lower-reserves", c.body(fields{"percent": c.Percent}))
}

type salePay struct {
	saleRef    `embed:""`
	Bidder     string   `arg:"" help:"The buyer's id."`
	Auctions   []string `help:"Exactly these lots. By default, all that they won." placeholder:"ID"`
	causeFlags `embed:""`
}

func (c *salePay) Run(ctx context.Context) error {
	return c.act(ctx, "pay", c.body(fields{"bidder_id": c.Bidder, "auction_ids": c.Auctions}))
}

type approvalReply struct {
	BidderID string `json:"bidder_id"`
	Limit    int64  `json:"limit"`
	Currency string `json:"currency"`
}

func approvalsTable(approvals []approvalReply) client.Table {
	table := client.Table{{"BIDDER", "LIMIT"}}
	for _, a := range approvals {
		table.Add(a.BidderID, showAmount(a.Limit, a.Currency))
	}
	return table
}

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
	request := client.Request{Method: http.MethodPut, Path: client.Path("sales", c.Sale, "approvals", c.Bidder), Body: body}
	return call(ctx, c.remoteFlags, request, func(a approvalReply) client.Table { return approvalsTable([]approvalReply{a}) })
}

type saleRevoke struct {
	saleRef    `embed:""`
	Bidder     string `arg:"" help:"The bidder's id."`
	causeFlags `embed:""`
}

func (c *saleRevoke) Run(ctx context.Context) error {
	request := client.Request{Method: http.MethodDelete, Path: client.Path("sales", c.Sale, "approvals", c.Bidder), Body: c.body(nil)}
	return call(ctx, c.remoteFlags, request, func(struct{}) client.Table { return client.Table{{c.Bidder + " has no approval or limit now."}} })
}

type saleApprovals struct {
	saleRef `embed:""`
}

func (c *saleApprovals) Run(ctx context.Context) error {
	return callList(ctx, c.remoteFlags, client.Request{Path: client.Path("sales", c.Sale, "approvals")}, approvalsTable)
}
