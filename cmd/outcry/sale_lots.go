package main

import (
	"context"
	"fmt"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/view"
)

type saleAddLot struct {
	saleRef    `embed:""`
	ExternalID string `help:"Your own id for the lot." placeholder:"ID"`
	itemFlags  `embed:""`
	lotFlags   `embed:""`
	causeFlags `embed:""`
}

func (c *saleAddLot) Run(ctx context.Context) error {
	read := c.reader(ctx)
	lot := wire.LotRequest{ExternalID: c.ExternalID, Patch: c.addTo(c.patch(read), read)}
	request := client.Post(wire.LotsRequest{Lots: []wire.LotRequest{lot}, Why: c.why()}, "sales", c.Sale, "lots")
	return call(ctx, c.remoteFlags, request, func(added wire.Page[view.Auction]) client.Table {
		return auctionsTable(added.Items)
	})
}

type saleLots struct{ saleRef }

func (c *saleLots) Run(ctx context.Context) error {
	return callList(ctx, c.remoteFlags, client.Get(nil, "sales", c.Sale, "lots"), auctionsTable)
}

type salePublish struct {
	saleRef      `embed:""`
	previewFlags `embed:""`
}

func (c *salePublish) Run(ctx context.Context) error {
	body := wire.PublishRequest{DryRun: c.DryRun, Preview: string(c.Preview), Why: c.why()}
	request := client.Post(body, "sales", c.Sale, "publish")
	return call(ctx, c.remoteFlags, request, func(s wire.Publication) client.Table {
		return withPreview(client.Table{
			{"status", s.Status}, {"lots", fmt.Sprint(s.Lots)}, {"time zone", s.TimeZone},
			{"first close", s.FirstCloseLocal}, {"last close", s.LastCloseLocal},
		}, s.Preview)
	})
}
