package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/projections/audit"
)

type replayCommand struct {
	auctionRef `embed:""`
	Sequence   string `help:"Right after the event with this sequence." xor:"point" placeholder:"N"`
	At         string `help:"At this RFC 3339 time." xor:"point" placeholder:"TIME"`
}

func (*replayCommand) Help() string { return "Needs an audit or admin key." }

func (c *replayCommand) Run(ctx context.Context) error {
	request := client.Get(client.Query{"sequence": c.Sequence, "at": c.At}, "auctions", c.Auction, "replay")
	return call(ctx, c.remoteFlags, request, func(r wire.ReplayedAuction) client.Table {
		table := auctionTable(r.Auction)
		table.Add("leader's maximum", showAmount(&r.LeaderMaxAmount, r.Currency))
		table.Add("as of", fmt.Sprintf("event %d, %s", r.Sequence, r.AsOf))
		return table
	})
}

type timelineCommand struct {
	auctionRef     `embed:""`
	Bidder         string `help:"Only this bidder's bids." placeholder:"ID"`
	IdempotencyKey string `help:"Only bids under this idempotency key." placeholder:"KEY"`
	From           string `help:"Only from this RFC 3339 time." placeholder:"TIME"`
	Until          string `help:"Only until this RFC 3339 time." placeholder:"TIME"`
}

func (*timelineCommand) Help() string { return "A support key sees no secrets." }

func (c *timelineCommand) Run(ctx context.Context) error {
	query := client.Query{"bidder_id": c.Bidder, "idempotency_key": c.IdempotencyKey, "from": c.From, "until": c.Until}
	request := client.Get(query, "auctions", c.Auction, "timeline")
	return callList(ctx, c.remoteFlags, request, func(entries []audit.Entry) client.Table {
		table := client.Table{{"#", "TIME (UTC)", "BIDDER", "WHAT HAPPENED"}}
		for _, e := range entries {
			if e.Void {
				e.Text += " Voided later."
			}
			if cause := e.Cause; cause.Actor+cause.Reason != "" {
				e.Text += " (" + cmp.Or(cause.Actor, cause.Key) + ": " + cmp.Or(cause.Reason, "no reason given") + ")"
			}
			at := e.Time.Time().Format("2006-01-02 15:04:05.000000")
			table.Add(fmt.Sprint(e.Sequence), at, cmp.Or(e.BidderID, "-"), e.Text)
		}
		return table
	})
}

type explainCommand struct {
	auctionRef `embed:""`
	Bidder     string `arg:"" help:"The bidder's id."`
	TimeZone   string `help:"The bidder's zone, such as Europe/Berlin. UTC if left out." placeholder:"ZONE"`
}

func (*explainCommand) Help() string { return "The statement has no rival's id or secret." }

func (c *explainCommand) Run(ctx context.Context) error {
	query := client.Query{"bidder_id": c.Bidder, "time_zone": c.TimeZone}
	request := client.Get(query, "auctions", c.Auction, "explain")
	return call(ctx, c.remoteFlags, request, func(s audit.Statement) (table client.Table) {
		for line := range strings.Lines(s.Text) {
			table.Add(strings.TrimSuffix(line, "\n"))
		}
		return table
	})
}

type exportCommand struct {
	auctionRef `embed:""`
	Output     string `help:"Write this file instead of standard output." short:"o" type:"path" placeholder:"FILE"`
}

func (*exportCommand) Help() string {
	return "The export is JSON Lines and holds every secret. It needs an audit or admin key."
}

func (c *exportCommand) Run(ctx context.Context) error {
	body, err := c.client().Open(ctx, client.Get(nil, "auctions", c.Auction, "export"))
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	export := io.TeeReader(body, newMeter())
	if c.Output == "" {
		_, err = io.Copy(os.Stdout, export)
		return err
	}
	// A broken download must not replace an earlier export.
	part, err := os.CreateTemp(filepath.Dir(c.Output), ".export-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(part.Name()) }()
	_, err = io.Copy(part, export)
	if err := errors.Join(err, part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), c.Output)
}

type secretReadsCommand struct {
	remoteFlags `embed:""`
	Auction     string `arg:"" optional:"" help:"Only those of this auction."`
	Bidder      string `help:"Only the mintings of this bidder's tokens." placeholder:"ID"`
}

func (c *secretReadsCommand) Run(ctx context.Context) error {
	request := client.Get(client.Query{"auction_id": c.Auction, "bidder_id": c.Bidder}, "secret-reads")
	return callList(ctx, c.remoteFlags, request, func(reads []audit.SecretRead) client.Table {
		table := client.Table{{"TIME (UTC)", "AUCTION OR BIDDER", "KEY", "ROUTE"}}
		for _, read := range reads {
			subject := *cmp.Or(read.BidderID, new(fmt.Sprint(read.AuctionID)))
			table.Add(read.Time.Format("2006-01-02 15:04:05"), subject, read.KeyName, read.Route)
		}
		return table
	})
}
