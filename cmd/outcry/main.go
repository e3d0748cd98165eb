// Outcry is an event-sourced auction engine on PostgreSQL. This package only reads the command line. A subcommand
// starts a server, works on the database, or calls a running server through api/client with api/wire's types.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"outcry/api/routes/control"
	"outcry/domain"
)

// version is set by the Makefile.
var version string

// cli lists the subcommands. Each has Run(context.Context) error, and an example: as a tag, or several in its
// Help() string.
type cli struct {
	Version   kong.VersionFlag `help:"Print the version." env:"-"`
	LogLevel  slog.Level       `help:"The least level to log: debug, info, warn or error." default:"info" placeholder:"LEVEL"`
	LogFormat string           `help:"How to write logs: text or json." enum:"text,json" default:"text"`

	Serve     serveCommand     `cmd:"" help:"Run the server."`
	Demo      demoCommand      `cmd:"" help:"Try a sale with simulated bidders, on a throwaway database." example:""`
	Gateway   gatewayCommand   `cmd:"" help:"Hold watchers only, fed over NATS." example:"--nats-url nats://10.0.0.9:4222 --node-url http://10.0.0.1:8080 --listen :8081"`
	Sale      saleCommand      `cmd:"" help:"Run a sale on a server: import lots, publish, control it and get results."`
	Auction   auctionCommand   `cmd:"" help:"Create, amend and control an auction on a server."`
	Analytics analyticsCommand `cmd:"" help:"Ask a server about results, bids and prices."`
	Rebuild   rebuildCommand   `cmd:"" help:"Rebuild the projections from the events." example:""`
	Keys      keysCommand      `cmd:"" help:"Make, list and revoke API keys."`
	Backup    backupCommand    `cmd:"" help:"Save the whole database to a file." example:"monday.dump"`
	Restore   restoreCommand   `cmd:"" help:"Load a backup into a new database, and verify it." example:"monday.dump --data-dir restored"`

	Timeline    timelineCommand    `cmd:"" group:"Disputes" help:"List what happened in an auction, in plain words." example:"AUCTION --bidder ann"`
	Explain     explainCommand     `cmd:"" group:"Disputes" help:"Print a bidder's statement, fit to send." example:"AUCTION ann"`
	Replay      replayCommand      `cmd:"" group:"Disputes" help:"Show an auction as it stood at an event or an instant." example:"AUCTION --at 2030-01-31T17:59:58Z"`
	Export      exportCommand      `cmd:"" group:"Disputes" help:"Save an auction's events." example:"AUCTION -o auction.jsonl"`
	Verify      verifyCommand      `cmd:"" group:"Disputes" help:"Check an export, or the whole database."`
	Void        voidCommand        `cmd:"" group:"Disputes" help:"Void a bid." example:"AUCTION 7 --reason \"typed 5000 for 500\" --dry-run"`
	Block       blockCommand       `cmd:"" group:"Disputes" help:"Block a bidder, and void their open bids if asked."`
	SecretReads secretReadsCommand `cmd:"" group:"Disputes" help:"List which keys read the secrets of open auctions." example:"AUCTION"`
}

func main() {
	var args cli
	parser := newParser(&args)
	words := os.Args[1:]
	if len(words) == 0 {
		words = []string{"--help"}
	}
	command, err := parser.Parse(words)
	parser.FatalIfErrorf(err)
	slog.SetDefault(slog.New(args.logHandler()))

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command.BindTo(ctx, (*context.Context)(nil))
	err = command.Run()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "outcry:", err)
		os.Exit(1)
	}
}

func newParser(args *cli) *kong.Kong {
	args.addActions(slices.Concat(control.Actions, likeActions))
	return kong.Must(args,
		kong.Name("outcry"),
		kong.Description("An auction engine on PostgreSQL. Start with: outcry serve"),
		kong.DefaultEnvars("OUTCRY"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.TypeMapper(reflect.TypeFor[domain.Millis](), kong.MapperFunc(readMillis)),
		kong.PostBuild(addExamples),
		kong.Vars{"version": buildVersion()},
	)
}

// addExamples ends a subcommand's help with its example tag, which holds the example's arguments.
func addExamples(parser *kong.Kong) error {
	for _, command := range parser.Model.Leaves(true) {
		if command.Tag.Has("example") {
			example := command.FullPath() + " " + command.Tag.Get("example")
			command.Detail = strings.TrimSpace(command.Detail + "\n\nExample:\n\n  " + example)
		}
	}
	return nil
}

func (c *cli) logHandler() slog.Handler {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.NewJSONHandler(os.Stderr, options)
	}
	return slog.NewTextHandler(os.Stderr, options)
}

// buildVersion falls back on what `go install` records.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
