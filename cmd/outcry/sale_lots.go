package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"outcry/api/client"
	"outcry/api/routes/sales"
	"outcry/api/wire"
	"outcry/commands/lotimport"
	"outcry/internal/view"
)

type saleImport struct {
	saleRef        `embed:""`
	File           string   `arg:"" help:"The lot sheet." type:"existingfile"`
	DryRun         bool     `help:"Show what would change, and change nothing."`
	Locale         string   `help:"How the file writes numbers: en for 1,000.50, de for 1.000,50."`
	PublicColumns  []string `help:"Extra columns to show to the public." placeholder:"HEADING"`
	PrivateColumns []string `help:"Extra columns to hide again." placeholder:"HEADING"`
	causeFlags     `embed:""`
}

func (c *saleImport) Run(ctx context.Context) error {
	file, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	request := client.Request{Method: http.MethodPost, Path: client.Path("sales", c.Sale, "import"), File: file}
	request.Query = client.Query{
		"dry_run": strconv.FormatBool(c.DryRun), "locale": c.Locale, "actor": c.Actor, "reason": c.Reason,
		"public_columns": strings.Join(c.PublicColumns, ","), "private_columns": strings.Join(c.PrivateColumns, ","),
	}
	return call(ctx, c.remoteFlags, request, c.table)
}

func (c *saleImport) table(r sales.ImportReport) client.Table {
	show := func(value lotimport.Value) string {
		if words := value.Words(); words != "" {
			return fmt.Sprintf("%.50q", words)
		}
		return showAmount(&value.Amount, r.Currency)
	}
	var table client.Table
	for _, change := range r.Changes {
		line, action := fmt.Sprint("line ", change.Line), change.Action+" lot "+change.LotNumber
		for _, f := range change.Fields {
			table.Add(line, action, f.Field, show(f.From)+" -> "+show(f.To))
		}
	}
	if len(r.ExtraColumns) > 0 {
		table.Add("Extra columns: " + strings.Join(r.ExtraColumns, ", "))
	}
	table.Add(fmt.Sprintf("%d added, %d changed, %d unchanged, %d not in the file.",
		r.Added, r.Changed, r.Unchanged, r.Absent))
	if c.DryRun {
		table.Add("This was a dry run: nothing was saved.")
	}
	return table
}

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
	request := client.Post(wire.PublishRequest{DryRun: c.DryRun, Preview: c.Preview, Why: c.why()}, "sales", c.Sale, "publish")
	return call(ctx, c.remoteFlags, request, func(s wire.Publication) client.Table {
		return withPreview(client.Table{
			{"status", s.Status}, {"lots", fmt.Sprint(s.Lots)}, {"time zone", s.TimeZone},
			{"first close", s.FirstCloseLocal}, {"last close", s.LastCloseLocal},
		}, s.Preview)
	})
}
