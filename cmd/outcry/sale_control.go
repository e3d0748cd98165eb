package main

import (
	"context"
	"fmt"
	"time"

	"github.com/alecthomas/kong"

	"outcry/api"
	"outcry/api/client"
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
	return call(ctx, c.remoteFlags, post(body, "sales", c.Sale, action), func(r api.ChangedLots) client.Table {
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
