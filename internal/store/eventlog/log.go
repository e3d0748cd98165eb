// Package eventlog stores streams of events in PostgreSQL and reads them back.
//
// It owns the stored form of an event, the hash chain, snapshots, timers and the
// outbox's rows. It decides nothing, and imports nothing above it but the domain.
package eventlog

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/internal/platform/work"
)

// A Log reads the event log. It is safe for concurrent use.
type Log struct {
	pool   work.DB
	config *pgxpool.Config // for connections that are the log's alone
	recent *recent
}

// Open returns a log with connections of its own, made as config says.
func Open(ctx context.Context, config *pgxpool.Config) (*Log, error) {
	return open(ctx, withIndexedPlans(config), newRecent())
}

func open(ctx context.Context, config *pgxpool.Config, recent *recent) (*Log, error) {
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the event log: %w", err)
	}
	return &Log{pool: pool, config: config, recent: recent}, nil
}

// Over returns a log that reads on the connections of each caller's class of work.
func Over(pools *work.Pools) *Log {
	pool := pools.With(work.Session{Set: indexedPlans, Reset: usualPlans})
	return &Log{pool: pool, config: withIndexedPlans(pools.Config()), recent: newRecent()}
}

func withIndexedPlans(config *pgxpool.Config) *pgxpool.Config {
	config = config.Copy()
	next := config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, indexedPlans); err != nil || next == nil {
			return err
		}
		return next(ctx, conn)
	}
	return config
}

// indexedPlans suits every query of this package. They are prepared once, and a plan
// made while a table was small must still be right when it has grown a thousandfold.
const indexedPlans = `SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
	SET plan_cache_mode = force_generic_plan`

const usualPlans = `RESET enable_seqscan; RESET enable_bitmapscan; RESET jit; RESET plan_cache_mode`

// Apart returns the same log over other connections, for the commit path, which must wait
// behind neither other queries nor the node's clients. Close it too.
func (l *Log) Apart(ctx context.Context, connections int32) (*Log, error) {
	config := l.PoolConfig()
	config.MinConns, config.MaxConns = 0, connections
	config.ConnConfig.RuntimeParams["application_name"] = "outcry engine"
	config.ConnConfig.DialFunc = dialPrompt(config.ConnConfig.DialFunc)
	return open(ctx, config, l.recent)
}

// PoolConfig returns a copy of the settings with which the log connects.
func (l *Log) PoolConfig() *pgxpool.Config { return l.config.Copy() }

// Close closes the log's connections.
func (l *Log) Close() { l.pool.Close() }
