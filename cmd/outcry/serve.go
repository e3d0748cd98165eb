package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"outcry/cmd/outcry/node"
	"outcry/internal/platform/machine"
	"outcry/internal/store/database"
	"outcry/internal/store/localpg"
)

type serveCommand struct {
	nodeFlags     `embed:""`
	databaseFlags `embed:""`
	Test          bool `help:"Run on a throwaway database, with a clock that POST /v1/test/clock moves forward."`
}

func (*serveCommand) Help() string {
	return `Migrates the database and serves the API and the web pages.
Ctrl-C answers the bids that are waiting, and stops.

Examples:

  outcry serve
  outcry serve --database-url postgres://outcry@db/outcry --listen :8080 --advertise http://10.0.0.1:8080
  outcry serve --test`
}

func (c *serveCommand) Run(ctx context.Context) error {
	config := c.nodeConfig()
	if err := config.Auth.Validate(); err != nil {
		return err
	}
	tuneRuntime()
	switch {
	case c.Test:
		return c.serveThrowaway(ctx, config)
	case c.DatabaseURL != "":
		config.Database = c.config(c.DatabaseURL)
		if err := database.Await(ctx, config.Database, slog.Default()); err != nil {
			return err
		}
		return serve(ctx, config)
	default:
		return onPrivate(ctx, config, c.private(), serve)
	}
}

// serveThrowaway is the only way to a test clock, and it makes its own database.
func (c *serveCommand) serveThrowaway(ctx context.Context, config node.Config) error {
	if c.DatabaseURL != "" {
		return errors.New("--test runs on a throwaway database and never on real data: " +
			"remove --database-url or OUTCRY_DATABASE_URL")
	}
	fmt.Println("Test mode: the data directory is not used, and everything is deleted on exit.")
	config.TestClock = true
	return onThrowaway(ctx, config, c.PostgresBin, serve)
}

// A runner runs a node until the context ends.
type runner func(context.Context, node.Config) error

func onThrowaway(ctx context.Context, config node.Config, postgresBin string, run runner) error {
	dir, err := localpg.TempDir()
	if err != nil {
		return fmt.Errorf("create the throwaway database: %w", err)
	}
	defer os.RemoveAll(dir)
	config.Database.AllowFsyncOff = true
	return onPrivate(ctx, config, localpg.Config{
		Dir: dir, BinDir: postgresBin, Settings: map[string]string{"fsync": "off", "shared_buffers": "64MB"},
	}, run)
}

func onPrivate(ctx context.Context, config node.Config, private localpg.Config, run runner) error {
	slog.Info("starting the private PostgreSQL", "dir", private.Dir)
	postgres, err := localpg.Start(ctx, private)
	if err != nil {
		return err
	}
	config.Database.URL = postgres.URL()
	return errors.Join(run(ctx, config), postgres.Stop())
}

func serve(ctx context.Context, config node.Config) error {
	key := "$OUTCRY_API_KEY"
	config.ShowKey = func(made string) {
		key = made
		fmt.Printf("\nThis is your admin key. It is shown only now:\n\n  export OUTCRY_API_KEY=%s\n", made)
	}
	n, err := node.Start(ctx, config)
	if err != nil {
		return err
	}
	fmt.Printf(welcome, n.URL, key, n.Clock.Now().Time().Add(time.Hour).Format(time.RFC3339))

	select {
	case <-ctx.Done():
	case err = <-n.Failed():
	}
	slog.Info("stopping once the waiting bids are answered")
	return errors.Join(err, n.Stop())
}

const welcome = `
Outcry is ready at %[1]s (the operator's console is at %[1]s/console). Open an auction:

  curl %[1]s/v1/auctions -H "Authorization: Bearer %[2]s" -H 'Content-Type: application/json' ` +
	`-d '{"title": "Brass telescope", "seller_id": "seller-1", "starting_price": 1000, "ends_at": "%[3]s"}'

`

// tuneRuntime changes those of Go's defaults that the operator has not.
func tuneRuntime() {
	if os.Getenv("GOGC") == "" { // Each watcher's memory is multiplied by the collector's headroom.
		debug.SetGCPercent(75)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(machine.Allowance())
	}
	// Go preempts a busy goroutine only after 10 ms. With two threads, the collector and one large command would fill
	// both, and a bid would wait that long at each of its steps. The kernel shares processors out more finely.
	// Under a container's quota, though, more threads would only use that up early and stall.
	const leastThreads = 4
	if os.Getenv("GOMAXPROCS") == "" && machine.Cores < leastThreads && machine.Cores == runtime.NumCPU() {
		runtime.GOMAXPROCS(leastThreads)
	}
}
