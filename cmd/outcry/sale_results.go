package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"outcry/internal/client"
)

type saleResults struct {
	saleRef `embed:""`
	By      string `help:"What each row is: lot, buyer or consignor. A workbook has all three." enum:"lot,buyer,consignor" default:"lot"`
	Output  string `help:"Save to this .csv or .xlsx file." short:"o" placeholder:"FILE"`
}

func (c *saleResults) Run(ctx context.Context) error {
	request := client.Request{Path: client.Path("sales", c.Sale, "results"), Query: url.Values{"by": {c.By}}}
	return c.report(ctx, request, c.Output)
}

// report saves a route's reply in the format that the file's name gives or, with no
// file, prints it. The table is the route's own CSV, so the two cannot disagree.
func (f remoteFlags) report(ctx context.Context, request client.Request, file string) error {
	format := "csv"
	if file != "" {
		if format = strings.ToLower(strings.TrimPrefix(filepath.Ext(file), ".")); format == "" {
			return fmt.Errorf("--output: %q needs an extension, such as .csv, to name its format", file)
		}
	} else if f.JSON {
		return call(ctx, f, request, func(struct{}) client.Table { return nil })
	}
	request.Query.Set("format", format)
	body, err := f.client().Do(ctx, request)
	if err != nil {
		return err
	}
	if file != "" {
		return os.WriteFile(file, body, 0o600)
	}
	rows, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	if err != nil {
		return fmt.Errorf("cannot read the server's reply: %w", err)
	}
	return client.Table(rows).Print(os.Stdout)
}
