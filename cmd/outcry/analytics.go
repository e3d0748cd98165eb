package main

import (
	"context"
	"strconv"

	"outcry/api/client"
)

type analyticsCommand struct {
	Results    analyticsResults  `cmd:"" help:"Sum up or rank results." example:"--by buyer --sort hammer"`
	Bids       analyticsBids     `cmd:"" help:"Count bids over time." example:"--sale SALE --interval minute"`
	Refusals   analyticsRefusals `cmd:"" help:"Count refused bids by code." example:"--sale SALE"`
	PriceCurve analyticsCurve    `cmd:"" help:"Show the moves of one auction's price." example:"AUCTION --output curve.csv"`
}

// selectionFlags choose the auctions that a question is about.
type selectionFlags struct {
	remoteFlags `embed:""`
	Sale        string `help:"Only this sale." placeholder:"ID"`
	Seller      string `help:"Only this seller." placeholder:"ID"`
	Category    string `help:"Only this category."`
	Currency    string `help:"Only this currency." placeholder:"CODE"`
	TimeZone    string `help:"The zone in which days and hours are cut, if not UTC." placeholder:"ZONE"`
	From        string `help:"From this date." placeholder:"DATE"`
	Until       string `help:"Up to this date, which is left out." placeholder:"DATE"`
	Output      string `help:"Save every figure to this .csv or .json file." short:"o" placeholder:"FILE"`
}

func (f selectionFlags) ask(ctx context.Context, question string, query client.Query, layOut arrangement) error {
	query["sale_id"], query["seller_id"], query["category"] = f.Sale, f.Seller, f.Category
	query["from"], query["until"], query["time_zone"], query["currency"] = f.From, f.Until, f.TimeZone, f.Currency
	return f.report(ctx, client.Get(query, "analytics", question), f.Output, layOut)
}

type analyticsResults struct {
	selectionFlags `embed:""`
	Consignor      string `help:"Only this consignor." placeholder:"ID"`
	Buyer          string `help:"Only what this buyer bought." placeholder:"ID"`
	Repeat         bool   `help:"With --by buyer, only those who bought on more than one occasion."`

	By string `help:"${enum}" enum:"total,sale,seller,consignor,buyer,category,day,week,month,year" default:"total"`

	Sort string `help:"Rank by: ${enum}" enum:"key,hammer,total,premium,commission,sold,lots,occasions" default:"key"`
}

// There are too many figures for a terminal's width. A few groups get them all, one
// under another, and more groups get the main ones.
func (c *analyticsResults) Run(ctx context.Context) error {
	query := client.Query{
		"by": c.By, "sort": c.Sort, "consignor_id": c.Consignor, "buyer_id": c.Buyer,
		"repeat": strconv.FormatBool(c.Repeat),
	}
	return c.ask(ctx, "results", query, func(table client.Table) client.Table {
		const sideBySide = 3
		if groups := len(table) - 1; groups > 0 && groups <= sideBySide {
			return table.Transposed()
		}
		if c.By == "buyer" {
			return table.Columns("key", "currency", "sold", "occasions", "hammer", "premium", "total", "as_of")
		}
		return table.Columns("key", "currency", "offered", "sold", "sell_through", "hammer", "premium", "commission",
			"as_of")
	})
}

type analyticsBids struct {
	selectionFlags `embed:""`
	Interval       string `help:"One of ${enum}." enum:"minute,hour,day" default:"day"`
}

func (c *analyticsBids) Run(ctx context.Context) error {
	return c.ask(ctx, "bids", client.Query{"interval": c.Interval}, asItIs)
}

type analyticsRefusals struct{ selectionFlags }

func (c *analyticsRefusals) Run(ctx context.Context) error {
	return c.ask(ctx, "refusals", client.Query{}, asItIs)
}

type analyticsCurve struct {
	auctionRef `embed:""`
	Output     string `help:"Save to this .csv or .json file." short:"o" placeholder:"FILE"`
}

func (c *analyticsCurve) Run(ctx context.Context) error {
	return c.report(ctx, client.Get(client.Query{}, "auctions", c.Auction, "price-curve"), c.Output, asItIs)
}
