package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/api/client"
	"outcry/internal/store/eventlog"
	"outcry/projections"
	"outcry/projections/audit"
)

type verifyCommand struct {
	databaseFlags `embed:""`
	File          string          `arg:"" optional:"" help:"An export, or - for standard input. Without it, the database is checked."`
	Receipt       []audit.Receipt `help:"The sequence and hash from the answer to a bid, which the history must hold. Repeat the flag for more." placeholder:"SEQUENCE:HASH"`
	Auction       uuid.UUID       `help:"Check only this auction of the database, or that the export is of this auction." placeholder:"ID"`
	JSON          bool            `help:"Print the report as JSON." name:"json"`
}

func (*verifyCommand) Help() string {
	return `Checks the hash chain, decides every command again and audits the result.
An export needs no server or database.
On a database it also checks blocks, outages, timers, snapshots and projections, while bidding goes on.
Exit status 1 names the first bad event.

Example:

  outcry verify
  outcry verify auction.jsonl --receipt 7:9f2c...e1`
}

func (c *verifyCommand) Run(ctx context.Context) error {
	debug.SetGCPercent(50) // what a long stream keeps has no pointers, so collecting more often costs little
	check := c.checkFile
	if c.File == "" {
		check = c.checkDatabase
	}
	report, err := check(ctx)
	if err != nil {
		return err
	}
	if err := c.print(report); err != nil || len(report.Faults) == 0 {
		return err
	}
	return errors.New(client.Printable(report.Faults[0].Error()))
}

func (c *verifyCommand) checkFile(ctx context.Context) (audit.Report, error) {
	file := os.Stdin
	if c.File != "-" {
		var err error
		if file, err = os.Open(c.File); err != nil {
			return audit.Report{}, err
		}
		defer func() { _ = file.Close() }()
	}
	verified, err := audit.VerifyExport(ctx, io.TeeReader(file, newMeter()), c.Receipt)
	if fault, found := errors.AsType[*audit.Fault](err); found {
		return audit.Report{Streams: 1, Events: max(0, fault.Sequence-1), Faults: []*audit.Fault{fault}}, nil
	}
	if err == nil && c.Auction != uuid.Nil && c.Auction != verified.AuctionID {
		err = fmt.Errorf("the export is of auction %s, not %s", verified.AuctionID, c.Auction)
	}
	report := audit.Report{Streams: 1, Events: verified.Events}
	if verified.Erasure != nil {
		report.Erasures = append(report.Erasures, verified.Erasure)
	}
	return report, err
}

func (c *verifyCommand) checkDatabase(ctx context.Context) (report audit.Report, err error) {
	err = c.withLog(ctx, func(pool *pgxpool.Pool, log *eventlog.Log) error {
		if err := projections.RebuildIfPending(ctx, pool, log, slog.Default()); err != nil {
			return err
		}
		report, err = audit.DatabaseCheck{
			Pool: pool, Log: log, Auction: c.Auction, Receipts: c.Receipt, Progress: progress("events"),
		}.Run(ctx)
		return err
	})
	return report, err
}

func (c *verifyCommand) print(report audit.Report) error {
	if c.JSON {
		text, err := json.Marshal(struct {
			OK bool `json:"ok"`
			audit.Report
		}{len(report.Faults) == 0, report})
		return errors.Join(err, printJSON(text))
	}
	var table client.Table
	switch len(report.Faults) {
	case 0:
		table.Add(fmt.Sprintf("ok: events %d, streams %d, receipts %d", report.Events, report.Streams, len(c.Receipt)))
	case 1: // it is the command's error
	default:
		table.Add("STREAM", "SEQUENCE", "PROBLEM")
		for _, fault := range report.Faults {
			table.Add(fault.Stream.String(), fmt.Sprint(fault.Sequence), fault.Problem)
		}
	}
	var erasures client.Table
	for _, erasure := range report.Erasures {
		erasures.Add(wordErasure(erasure))
	}
	return errors.Join(table.Print(os.Stdout), erasures.Print(os.Stdout))
}

func wordErasure(e *audit.Erasure) string {
	text := fmt.Sprintf("erased: auction %s lost its %s from events %v at %s; receipt %d:%s",
		e.AuctionID, strings.Join(e.Fields, ", "), e.Events, e.Time, e.Sequence, e.Hash)
	if len(e.Remaining) > 0 {
		text += fmt.Sprintf("; NOT FINISHED, as events %v still have them", e.Remaining)
	}
	return text
}
