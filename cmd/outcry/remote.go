package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/sheets/spreadsheet"
)

// remoteFlags belong to every subcommand that is a client of a running server.
type remoteFlags struct {
	URL    string     `help:"The server's address." default:"http://127.0.0.1:8080"`
	APIKey string     `help:"An API key. Set it in the environment to keep it out of the process list." name:"api-key" placeholder:"KEY"`
	JSON   bool       `help:"Print the server's JSON instead of a table." name:"json"`
	read   flagReader // of the subcommand's other flags
}

func (f remoteFlags) client() client.Client { return client.Client{URL: f.URL, Key: f.APIKey} }

// call sends one request and prints its reply: as JSON, or decoded and laid out as a table.
func call[T any](ctx context.Context, f remoteFlags, r client.Request, layOut func(T) client.Table) error {
	if f.read.err != nil {
		return f.read.err
	}
	body, err := f.client().Do(ctx, r)
	return printReply(f, body, err, layOut)
}

// callList is call for all the pages of a list.
func callList[T any](ctx context.Context, f remoteFlags, r client.Request, layOut func([]T) client.Table) error {
	body, err := f.client().List(ctx, r)
	return printReply(f, body, err, func(all wire.Page[T]) client.Table { return layOut(all.Items) })
}

func printReply[T any](f remoteFlags, body []byte, err error, layOut func(T) client.Table) error {
	if problem, refused := errors.AsType[*client.Problem](err); refused && f.JSON {
		_ = printJSON(problem.Body) // a body that is not JSON adds nothing to err
	}
	if err != nil {
		return err
	}
	if f.JSON {
		return printJSON(body)
	}
	var reply T
	if len(body) > 0 {
		if err := json.Unmarshal(body, &reply); err != nil {
			return fmt.Errorf("cannot read the server's reply: %w", err)
		}
	}
	return layOut(reply).Print(os.Stdout)
}

func printJSON(body jsontext.Value) error {
	if len(body) == 0 {
		return nil
	}
	if err := body.Indent(jsontext.WithIndent("  ")); err != nil {
		return fmt.Errorf("cannot read the server's reply: %w", err)
	}
	_, err := fmt.Println(string(body))
	return err
}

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
	rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(body, []byte(spreadsheet.ByteOrderMark)))).ReadAll()
	if err != nil {
		return fmt.Errorf("cannot read the server's reply: %w", err)
	}
	return layOut(rows).Print(os.Stdout)
}

// An arrangement fits a report's table to a terminal.
type arrangement = func(client.Table) client.Table

func asItIs(table client.Table) client.Table { return table }
