package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"outcry/api/client"
	"outcry/api/web"
	"outcry/cmd/outcry/demo"
	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/platform/listener"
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
	limitMemory()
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

// limitMemory holds the heap a little closer than Go would, since each watcher's memory is
// multiplied by the collector's headroom. The operator's own settings come first.
func limitMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(75)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(machine.Allowance())
	}
}

// demoCommand has no flag that could name a database or an address beyond loopback, since its pages
// give its key away.
type demoCommand struct {
	Port        uint16 `help:"The loopback port to serve on. By default, a free one." placeholder:"N"`
	PostgresBin string `help:"The directory of PostgreSQL's programs, if they are not found." placeholder:"DIR"`
}

func (*demoCommand) Help() string {
	return `Opens a sale whose simulated bidders snipe, set maxima and fail to pay,
and prints links to bid and to the console. Everything is deleted on exit.`
}

func (c *demoCommand) Run(ctx context.Context) error {
	key := "demo-" + rand.Text()
	return onThrowaway(ctx, node.Config{
		Listen: listener.Config{Address: fmt.Sprint("127.0.0.1:", c.Port)}, Auth: auth.Config{APIKey: key},
		Web: web.Options{Demo: &web.Demo{Key: key, Pictures: demo.Pictures}}, Version: buildVersion(),
	}, c.PostgresBin, runDemo)
}

func runDemo(ctx context.Context, config node.Config) (err error) {
	n, err := node.Start(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Stop()) }()

	room := demo.NewRoom(client.Client{URL: n.URL, Key: config.Auth.APIKey}, n.URL+web.PicturesPath, n.Clock)
	firstLot, err := room.OpenSale(ctx)
	if err != nil {
		return err
	}
	token, _, err := n.Auth.Signer.Mint(demo.Guest, demo.GuestStay)
	if err != nil {
		return err
	}
	fmt.Printf(demoWelcome, n.URL, firstLot, token, config.Auth.APIKey)
	return room.Run(ctx)
}

const demoWelcome = `
The sale is open, and its first lot closes in a minute. Bid on it:

  %[1]s/auctions/%[2]s?token=%[3]s

A rival will outbid you, and a sniper will extend the close. Bid once more to win, pay, and replay it in the console:

  %[1]s/console#key=%[4]s

Ctrl-C stops the demo and deletes its database.
`
