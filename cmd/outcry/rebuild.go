package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"outcry/internal/store/eventlog"
	"outcry/projections"
)

type rebuildCommand struct{ databaseFlags }

func (*rebuildCommand) Help() string {
	return `Makes the tables behind lists and analytics again from the events, and swaps them in.
Bidding and reading go on meanwhile. Notices and webhooks are not sent again.
It needs room for a second copy of those tables, and is safe to interrupt.`
}

func (c *rebuildCommand) Run(ctx context.Context) error {
	return c.withLog(ctx, func(_ *pgxpool.Pool, log *eventlog.Log) error {
		started, sometimes := time.Now(), rate.Sometimes{Interval: time.Second}
		done, err := projections.Rebuild(ctx, log, slog.Default(), func(p projections.Progress) {
			sometimes.Do(func() {
				fmt.Fprintf(os.Stderr, "%d of %d events (%d%%)\n", p.Events, p.Total, 100*p.Events/p.Total)
			})
		})
		if err != nil {
			return err
		}
		fmt.Printf("Rebuilt the projections from %d events in %s.\n",
			done.Events, time.Since(started).Round(time.Millisecond))
		if done.SetAside > 0 {
			return fmt.Errorf("damaged streams were set aside (%d): outcry verify names their first bad events",
				done.SetAside)
		}
		return nil
	})
}
