package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"outcry/api/client"
)

// report saves a route's reply in the format that the file's name gives or, with no
// file, prints it. The table is the route's own CSV, so the two cannot disagree.
func (f remoteFlags) report(ctx context.Context, request client.Request, file string, layOut arrangement) error {
	format, fetch := strings.ToLower(strings.TrimPrefix(filepath.Ext(file), ".")), f.client().Do
	if file != "" && format == "" {
		return fmt.Errorf("--output: %q needs an extension, such as .csv, to name its format", file)
	}
	if format == "json" || file == "" && f.JSON {
		fetch = f.client().List
	} else {
		request.Query["format"] = cmp.Or(format, "csv")
	}
	body, err := fetch(ctx, request)
	switch {
	case err == nil && file != "":
		return os.WriteFile(file, body, 0o600)
	case err != nil || f.JSON:
		return printReply(f, body, err, asItIs)
	}
	rows, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
	if err != nil {
		return fmt.Errorf("cannot read the server's reply: %w", err)
	}
	return layOut(rows).Print(os.Stdout)
}

// An arrangement fits a report's table to a terminal.
type arrangement = func(client.Table) client.Table

func asItIs(table client.Table) client.Table { return table }
