package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
)

type voidCommand struct {
	auctionRef `embed:""`
	Sequence   string `arg:"" help:"The bid's sequence, from the timeline."`
	causeFlags `embed:""`
	DryRun     bool `help:"Show who would lead, at what price, and who would be told."`
}

func (*voidCommand) Help() string {
	return "The bid stays in the history, and the auction is priced without it."
}

func (c *voidCommand) Run(ctx context.Context) error {
	body := wire.Correcting{Actor: c.Actor, Reason: c.Reason, DryRun: c.DryRun}
	request := client.Post(body, "auctions", c.Auction, "bids", c.Sequence, "void")
	return call(ctx, c.remoteFlags, request, func(r wire.VoidedAuction) client.Table { return voidsTable(c.DryRun, r) })
}

func voidsTable(dryRun bool, voids ...wire.VoidedAuction) client.Table {
	table := client.Table{{"AUCTION", "BIDS VOIDED", "LEADER", "PRICE", "ENDS", "TOLD"}}
	for _, v := range voids {
		var told []string
		for _, notice := range v.Void.Told {
			told = append(told, notice.BidderID+" ("+notice.Notice+")")
		}
		table.Add(v.ID.String(), fmt.Sprint(len(v.Void.BidSequences)), leaderOf(v.Auction), showPrice(v.Auction),
			showTime(v.EndsAt), strings.Join(told, ", "))
	}
	for _, v := range voids {
		if over := v.Void.OverLimit; over != nil {
			table.Add(fmt.Sprintf("On %s, a spending limit voids the bids %v too.", v.ID, over))
		}
		if v.Void.Standing != 0 && v.Format == domain.Sealed {
			table.Add(fmt.Sprintf("The bid %d of %s stands, if any spending limit covers it.",
				v.Void.Standing, v.Void.BidderID))
		}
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
	return `Example:

  outcry block mallory --void-bids --reason "stolen card" --dry-run
  outcry block mallory --lift`
}

func (c *blockCommand) Run(ctx context.Context) error {
	if c.VoidBids {
		body := wire.Correcting{Actor: c.Actor, Reason: c.Reason, DryRun: c.DryRun}
		request := client.Post(body, "bidders", c.Bidder, "block-and-void")
		return call(ctx, c.remoteFlags, request, func(r wire.VoidedBidder) client.Table {
			return voidsTable(c.DryRun, r.Auctions...)
		})
	}
	if c.DryRun {
		return errors.New("--dry-run needs --void-bids")
	}
	method, result := http.MethodPut, client.Table{{c.Bidder + " is blocked"}}
	if c.Lift {
		method, result = http.MethodDelete, client.Table{{c.Bidder + " is not blocked"}}
	}
	request := client.Write(method, c.why(), "bidders", c.Bidder, "block")
	return call(ctx, c.remoteFlags, request, func(wire.BlockReply) client.Table { return result })
}
