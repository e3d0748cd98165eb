package main

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/localpg"
	"outcry/migrations"
)

// commandConnections is enough for any subcommand but serve.
const commandConnections = 8

// databaseFlags are embedded by every subcommand that opens the database.
type databaseFlags struct {
	DatabaseURL   string `group:"Database" help:"The PostgreSQL to use. Without it, a private one runs under the data directory." placeholder:"URL"`
	DataDir       string `group:"Database" help:"Where the private PostgreSQL keeps its data." default:"outcry-data" type:"path"`
	PostgresBin   string `group:"Database" help:"The directory of initdb and postgres, if they are not in a usual place." placeholder:"DIR"`
	AllowFsyncOff bool   `group:"Database" help:"Accept a PostgreSQL with fsync off, on which a power cut loses answered bids."`
}

// withDatabase runs use on the existing database, migrated, whether or not a
// server is running on it.
func (f *databaseFlags) withDatabase(ctx context.Context, use func(*pgxpool.Pool) error) error {
	return f.withURL(ctx, func(url string) error {
		pool, err := database.Open(ctx, f.config(url), "command", commandConnections)
		if err != nil {
			return err
		}
		defer pool.Close()
		if err := migrations.Apply(ctx, pool); err != nil {
			return err
		}
		return use(pool)
	})
}

// withLog is withDatabase with its event log.
func (f *databaseFlags) withLog(ctx context.Context, use func(*pgxpool.Pool, *eventlog.Log) error) error {
	return f.withDatabase(ctx, func(pool *pgxpool.Pool) error {
		log, err := eventlog.Open(ctx, pool.Config())
		if err != nil {
			return err
		}
		defer log.Close()
		return use(pool, log)
	})
}

// withURL starts the private PostgreSQL for as long as use runs, unless it is running already.
func (f *databaseFlags) withURL(ctx context.Context, use func(url string) error) error {
	if f.DatabaseURL != "" {
		return use(f.DatabaseURL)
	}
	url, release, err := localpg.Reach(ctx, f.private())
	if err != nil {
		return err
	}
	return errors.Join(use(url), release())
}

func (f *databaseFlags) private() localpg.Config {
	return localpg.Config{Dir: f.DataDir, BinDir: f.PostgresBin}
}

func (f *databaseFlags) config(url string) database.Config {
	return database.Config{URL: url, AllowFsyncOff: f.AllowFsyncOff}
}
