// Package database opens connections to PostgreSQL on which a commit means
// what Outcry promises: that it is on disk.
package database

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/migrations"
)

const (
	oldestVersion  = 15_00_00
	connectTimeout = 5 * time.Second
)

// ErrUnfit means that the server answers but must not hold auctions.
var ErrUnfit = errors.New("unfit database")

// Config says which database to open.
type Config struct {
	URL string
	// AllowFsyncOff accepts a server that loses commits in a power cut.
	AllowFsyncOff bool
	// Vet, if set, has the last word on every new connection.
	Vet func(context.Context, *pgconn.PgConn) error
}

// Open returns a pool of at most size connections, having tried the server. The
// purpose shows in pg_stat_activity.
func Open(ctx context.Context, config Config, purpose string, size int32) (*pgxpool.Pool, error) {
	settings, err := pgxpool.ParseConfig(config.URL)
	if err != nil {
		return nil, fmt.Errorf("--database-url: %w", err)
	}
	settings.MaxConns = size
	settings.ShouldPing, settings.PingTimeout = mayBeDead, pingTimeout
	settings.ConnConfig.RuntimeParams["application_name"] = "outcry " + purpose
	if settings.ConnConfig.ConnectTimeout == 0 {
		settings.ConnConfig.ConnectTimeout = connectTimeout
	}
	if settings.ConnConfig.ValidateConnect == nil { // of several hosts, use the primary
		settings.ConnConfig.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
	// On the connection itself, so that those copied from this pool's
	// configuration are vetted too, and again after every failover.
	settings.ConnConfig.AfterConnect = config.vet

	if err := requireSessions(ctx, settings.ConnConfig); err != nil {
		return nil, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	return pgxpool.NewWithConfig(ctx, settings)
}

// requireSessions refuses a pooler that lends one session to several clients in turn: a consumer's
// synchronous_commit = off would then reach the commits of bids. Such a pooler gives a client another
// session than its last, or gives two clients the same.
func requireSessions(ctx context.Context, config *pgx.ConnConfig) error {
	var pids [2][2]int
	for client := range pids {
		conn, err := pgx.ConnectConfig(ctx, config)
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		for turn := range pids[client] {
			row := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec)
			if err := row.Scan(&pids[client][turn]); err != nil {
				return err
			}
		}
	}
	if first, second := pids[0], pids[1]; first[0] != first[1] || second[0] != second[1] || first == second {
		return fmt.Errorf("%w: a pooler shares its sessions between clients; "+
			"connect directly, or use its session mode", ErrUnfit)
	}
	return nil
}

// vetting reads what Outcry needs of the server, and sets what it needs of the session:
//
//   - synchronous_commit is pinned even when it is right already, since a session that has not set it follows a later
//     reload of the server's configuration.
//   - The server's default timeouts would cut off migrations, verify, rebuild and exports. Outcry bounds its own waits.
//   - A database holds one Outcry, and its schema goes first in the search path. A restored database may have another
//     path than the original had, and would otherwise look empty and get a second set of tables.
const vetting = `
	SELECT current_setting('fsync'), current_setting('server_encoding'), current_setting('server_version_num'),
	       set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false),
	       set_config('default_transaction_isolation', 'read committed', false),
	       ARRAY(SELECT set_config(name, '0', false)
	             FROM unnest('{statement_timeout, lock_timeout, transaction_timeout, idle_session_timeout,
	                           idle_in_transaction_session_timeout}'::text[]) name
	             WHERE current_setting(name, true) <> '0'),
	       (SELECT set_config('search_path', concat_ws(', ', home, nullif(current_setting('search_path'), '')), false)
	        FROM (` + HomeSQL + `) found (home) WHERE home IS DISTINCT FROM quote_ident(current_schema())),
	       ` + migrations.DeclareFormat

// HomeSQL selects the quoted name of the schema that holds Outcry's tables, or no row before the first migration.
const HomeSQL = `
	SELECT relnamespace::regnamespace::text FROM pg_class WHERE relname = 'cluster_secret' AND relkind = 'r'
	ORDER BY pg_table_is_visible(oid) DESC LIMIT 1`

func (c Config) vet(ctx context.Context, conn *pgconn.PgConn) error {
	result := conn.ExecParams(ctx, vetting, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return result.Err
	}
	row := result.Rows[0]
	fsync, encoding := string(row[0]), string(row[1])
	version, _ := strconv.Atoi(string(row[2]))
	switch {
	case version < oldestVersion:
		return fmt.Errorf("%w: PostgreSQL is version %d, and 15 or later is needed", ErrUnfit, version/1_00_00)
	case encoding != "UTF8":
		return fmt.Errorf("%w: its encoding is %s, and UTF8 is needed", ErrUnfit, encoding)
	case fsync == "off" && !c.AllowFsyncOff:
		return fmt.Errorf("%w: fsync is off, so a power cut would lose answered bids; "+
			"turn it on, or pass --allow-fsync-off for data that you can lose", ErrUnfit)
	case c.Vet != nil:
		return c.Vet(ctx, conn)
	}
	return nil
}
