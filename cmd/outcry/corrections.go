package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/view"
)

// previewFlags are for a correction, which needs a reason and has a dry run.
type previewFlags struct {
	causeFlags `embed:""`
	DryRun     bool         `help:"Show what would follow, and change nothing."`
	Preview    previewToken `help:"A dry run's token. If the effect would now differ, nothing is done." placeholder:"TOKEN"`
}

type previewToken string

// UnmarshalText refuses an empty token, so that a script whose dry run has failed does not go on without one.
func (t *previewToken) UnmarshalText(text []byte) error {
	if *t = previewToken(text); *t == "" {
		return errors.New("is empty; leave the flag out to act without a preview")
	}
	return nil
}

func (f previewFlags) correcting() wire.Correcting {
	return wire.Correcting{Actor: f.Actor, Reason: f.Reason, DryRun: f.DryRun, Preview: string(f.Preview)}
}

// withPreview ends the table of a dry run, which alone has a token.
func withPreview(table client.Table, token string) client.Table {
	if token != "" {
		table.Add("A dry run: nothing was changed. To do exactly this, repeat it with --preview=" + token)
	}
	return table
}

func correctedTable(c wire.Corrected) client.Table {
	return withPreview(auctionTable(c.Auction), c.Preview)
}

type auctionRelist struct {
	auctionRef   `embed:""`
	Sale         uuid.UUID `help:"The sale that it is to be a lot of. By default it stands alone." placeholder:"ID"`
	Ends         string    `help:"When it closes, in RFC 3339. By default it runs as long as before." placeholder:"TIME"`
	itemFlags    `embed:""`
	lotFlags     `embed:""`
	termFlags    `embed:""`
	previewFlags `embed:""`
}

func (c *auctionRelist) Run(ctx context.Context) error {
	read := c.reader(ctx)
	changes := c.runBy(c.addTo(c.patch(read), read), read)
	body := wire.RelistRequest{SaleID: c.Sale, Patch: changes, Correcting: c.correcting()}
	body.EndsAt = view.OrNull(read.instant("ends_at", c.Ends))
	return call(ctx, c.remoteFlags, client.Post(body, "auctions", c.Auction, "relist"), correctedTable)
}

type voidCommand struct {
	auctionRef   `embed:""`
	Sequence     string `arg:"" help:"The bid's sequence, from the timeline."`
	previewFlags `embed:""`
}

func (*voidCommand) Help() string {
	return "The bid stays in the history, and the auction is priced without it."
}

func (c *voidCommand) Run(ctx context.Context) error {
	body := c.correcting()
	request := client.Post(body, "auctions", c.Auction, "bids", c.Sequence, "void")
	return call(ctx, c.remoteFlags, request, func(r wire.VoidedAuction) client.Table {
		return voidsTable(r.Preview, r)
	})
}

func voidsTable(preview string, voids ...wire.VoidedAuction) client.Table {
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
	return withPreview(table, preview)
}

type blockCommand struct {
	remoteFlags  `embed:""`
	Bidder       string `arg:"" help:"The bidder's id."`
	previewFlags `embed:""`
	VoidBids     bool `help:"Void their bids on open auctions too." xor:"action"`
	Lift         bool `help:"Lift the block. Void bids stay void." xor:"action"`
}

func (*blockCommand) Help() string {
	return `Example:

  outcry block mallory --void-bids --reason "stolen card" --dry-run
  outcry block mallory --lift`
}

func (c *blockCommand) Run(ctx context.Context) error {
	if c.VoidBids {
		body := c.correcting()
		request := client.Post(body, "bidders", c.Bidder, "block-and-void")
		return call(ctx, c.remoteFlags, request, func(r wire.VoidedBidder) client.Table {
			return voidsTable(r.Preview, r.Auctions...)
		})
	}
	if c.DryRun || c.Preview != "" {
		return errors.New("--dry-run or --preview needs --void-bids")
	}
	method, result := http.MethodPut, client.Table{{c.Bidder + " is blocked"}}
	if c.Lift {
		method, result = http.MethodDelete, client.Table{{c.Bidder + " is not blocked"}}
	}
	request := client.Write(method, c.why(), "bidders", c.Bidder, "block")
	return call(ctx, c.remoteFlags, request, func(wire.BlockReply) client.Table { return result })
}
