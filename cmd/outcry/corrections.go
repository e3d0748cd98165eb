package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"outcry/api"
	"outcry/api/client"
)

type voidCommand struct {
	auctionRef `embed:""`
	Sequence   string `arg:"" help:"The bid's sequence, from the timeline."`
	causeFlags `embed:""`
	DryRun     bool `help:"Show who would lead, at what price, and who would be told."`
}

func (*voidCommand) Help() string {
	return "The bid stays in the history, and the auction is priced without it.\n\nExample:\n\n  outcry void AUCTION 7 --reason \"typed 5000 for 500\" --dry-run"
}

func (c *voidCommand) Run(ctx context.Context) error {
	request := post(c.body(fields{"dry_run": c.DryRun}), "auctions", c.Auction, "bids", c.Sequence, "void")
	return call(ctx, c.remoteFlags, request, func(r api.VoidedAuction) client.Table { return voidsTable(c.DryRun, r) })
}

func voidsTable(dryRun bool, voids ...api.VoidedAuction) client.Table {
	table := client.Table{{"AUCTION", "BIDS VOIDED", "LEADER", "PRICE", "ENDS", "TOLD"}}
	for _, v := range voids {
		var told []string
		for _, notice := range v.Void.Told {
			told = append(told, notice.BidderID+" ("+string(notice.Notice)+")")
		}
		table.Add(v.ID.String(), fmt.Sprint(len(v.Void.BidSequences)), leaderOf(v.Auction), showAmount(orZero(v.Price), v.Currency),
			showTime(v.EndsAt), strings.Join(told, ", "))
	}
	if dryRun {
		table.Add("A dry run: nothing was changed.")
	}
	return table
}

type blockCommand struct {
	remoteFlags `embed:""`
	Bidder      string `arg:"" help:"The bidder's id."`
	causeFlags  `embed:""`
	VoidBids    bool `help:"Void their bids on open auctions too." xor:"action"`
	Lift        bool `help:"Lift the block. Void bids stay void." xor:"action"`
	DryRun      bool `help:"With --void-bids, show what would follow, and change nothing."`
}

func (*blockCommand) Help() string {
	return "Example:\n\n  outcry block mallory --void-bids --reason \"stolen card\" --dry-run\n  outcry block mallory --lift"
}

func (c *blockCommand) Run(ctx context.Context) error {
	if c.VoidBids {
		request := post(c.body(fields{"dry_run": c.DryRun}), "bidders", c.Bidder, "block-and-void")
		return call(ctx, c.remoteFlags, request, func(r api.VoidedBidder) client.Table { return voidsTable(c.DryRun, r.Auctions...) })
	}
	if c.DryRun {
		return errors.New("--dry-run needs --void-bids")
	}
	method, result := http.MethodPut, "blocked"
	if c.Lift {
		method, result = http.MethodDelete, "not blocked"
	}
	request := write(method, c.body(nil), "bidders", c.Bidder, "block")
	return call(ctx, c.remoteFlags, request, func(struct{}) client.Table { return client.Table{{c.Bidder + " is " + result}} })
}
