// Bench runs the benchmark. It also serves as the rivals, so that they are processes too.
package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rival"
	"outcry/cmd/bench/scenarios"
	"outcry/internal/store/database"
)

type cli struct {
	Run     runCommand     `cmd:"" default:"withargs" help:"Run scenarios."`
	RowLock rowLockCommand `cmd:"" hidden:""`
	Bare    bareCommand    `cmd:"" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(),
		os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	// Rivals, seeding and the generator all trade memory for time in the collector.
	debug.SetGCPercent(400)
	const about = "Measures Outcry beside its rivals and writes Markdown. " +
		"`bench run --help` lists the scenarios and flags."
	command := kong.Parse(&cli{}, kong.Name("bench"), kong.Description(about), kong.BindFor(ctx))
	command.FatalIfErrorf(must.Catch(func() { must.Succeed(command.Run()) }))
}

type runCommand struct {
	scenarios.Options `embed:""`
}

func (*runCommand) Help() string { return scenarios.Help() }

func (c *runCommand) Run(ctx context.Context) error {
	// The generator keeps its processor while it waits.
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	scenarios.Run(ctx, c.Options, os.Stdout, os.Stderr)
	return nil
}

type rowLockCommand struct {
	Listen      string
	DatabaseURL string `env:"OUTCRY_DATABASE_URL"`
	Pool        int32
}

func (c *rowLockCommand) Run(ctx context.Context) error {
	pool := must.Get(database.Open(ctx, database.Config{URL: c.DatabaseURL}, "baseline", c.Pool))
	defer pool.Close()
	return serve(ctx, c.Listen, rival.RowLock(pool))
}

type bareCommand struct {
	Listen string
	Body   string
}

func (c *bareCommand) Run(ctx context.Context) error {
	return serve(ctx, c.Listen, rival.Bare(ctx, []byte(c.Body)))
}

func serve(ctx context.Context, address string, handler http.Handler) error {
	server := &http.Server{Addr: address, Handler: handler}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
