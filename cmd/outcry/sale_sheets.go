package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"outcry/api/client"
	"outcry/api/routes/sales"
	"outcry/api/wire"
	"outcry/commands/lotimport"
)

type saleImport struct {
	saleRef        `embed:""`
	File           string       `arg:"" help:"The lot sheet." type:"existingfile"`
	DryRun         bool         `help:"Show what would change, and change nothing."`
	Preview        previewToken `help:"A dry run's token. If the effect would now differ, nothing is done." placeholder:"TOKEN"`
	Locale         string       `help:"How the file writes numbers: en for 1,000.50, de for 1.000,50."`
	Map            []string     `help:"Read a column as a field, or keep it as an extra." sep:"none" placeholder:"HEADING:FIELD"`
	Ignore         []string     `help:"Leave a column out." placeholder:"HEADING"`
	DefaultStart   string       `help:"For new lots without a starting price: an amount, or a share of the low estimate." placeholder:"5|50%"`
	ImageBaseURL   string       `help:"Goes before the images that are only file names." name:"image-base-url" placeholder:"URL"`
	PublicColumns  []string     `help:"Extra columns to show to the public." placeholder:"HEADING"`
	PrivateColumns []string     `help:"Extra columns to hide again." placeholder:"HEADING"`
	causeFlags     `embed:""`
}

func (c *saleImport) Run(ctx context.Context) error {
	file, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	request := client.Request{Method: http.MethodPost, Path: client.Path("sales", c.Sale, "import"), File: file}
	request.Query = client.Query{
		"dry_run": strconv.FormatBool(c.DryRun), "preview": string(c.Preview), "actor": c.Actor, "reason": c.Reason,
		"locale": c.Locale, "default_start": c.DefaultStart, "image_base_url": c.ImageBaseURL,
		"map": strings.Join(c.Map, ","), "ignore": strings.Join(c.Ignore, ","),
		"public_columns": strings.Join(c.PublicColumns, ","), "private_columns": strings.Join(c.PrivateColumns, ","),
	}
	err = call(ctx, c.remoteFlags, request, c.table)
	if problem, refused := errors.AsType[*client.Problem](err); refused && !c.JSON {
		return errors.Join(columnsTable(problem.Columns).Print(os.Stdout), err)
	}
	return err
}

// columnsTable ends in an empty row, which parts it from what follows.
func columnsTable(columns []wire.SheetColumn) (table client.Table) {
	for _, c := range columns {
		field := c.Field
		if c.Total {
			field += ", for the whole quantity"
		}
		table.Add(fmt.Sprint("#", c.Position), fmt.Sprintf("%.40q", c.Heading), "-> "+field)
	}
	if table != nil {
		table.Add()
	}
	return table
}

func (c *saleImport) table(r sales.ImportReport) client.Table {
	show := func(f lotimport.FieldChange, value lotimport.Value) string {
		if words := value.Words(); words != "" && (value.Amount == 0 || !f.IsMoney()) {
			return fmt.Sprintf("%.50q", words)
		}
		return showAmount(&value.Amount, r.Currency)
	}
	table := columnsTable(r.Columns)
	for _, change := range r.Changes {
		line, action := fmt.Sprint("line ", change.Line), change.Action+" lot "+change.LotNumber
		if change.Relisting() {
			table.Add(line, action, "relists", change.Relists.String())
		}
		for _, f := range change.Fields {
			table.Add(line, action, f.Field, show(f, f.From)+" -> "+show(f, f.To))
		}
	}
	for _, note := range r.Notes {
		table.Add(note)
	}
	table.Add(fmt.Sprintf("%d added, %d changed, %d unchanged, %d not in the file.",
		r.Added, r.Changed, r.Unchanged, r.Absent))
	if c.DryRun {
		table.Add("This was a dry run: nothing was saved. To save just this, send --preview=" + r.Preview)
	}
	return table
}

type saleExport struct {
	saleRef `embed:""`
	Output  string `help:"The .csv or .xlsx file to save." short:"o" required:"" placeholder:"FILE"`
}

func (c *saleExport) Run(ctx context.Context) error {
	if strings.EqualFold(filepath.Ext(c.Output), ".json") {
		return errors.New("--output: a lot sheet is .csv or .xlsx; for JSON, use sale lots --json")
	}
	return c.report(ctx, client.Get(client.Query{}, "sales", c.Sale, "lots", "export"), c.Output, asItIs)
}
