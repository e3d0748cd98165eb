// Package pgtest gives each test a database of its own on a real PostgreSQL.
//
// The server is the one named by OUTCRY_TEST_DATABASE_URL, whose role must be
// a superuser. Without it, test processes share one that starts on demand and
// stops by itself soon after the last of them. OUTCRY_POSTGRES_BIN chooses the
// installation.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/migrations"
)

// URL returns the address of a fresh, migrated database, dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	name, err := template()
	require.NoError(t, err, "migrate the template database")
	return copyOf(t, name)
}

// EmptyURL is URL without the migrations.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return copyOf(t, "template0")
}

// Pool connects to a fresh, migrated database.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return Connect(t, URL(t))
}

// Connect opens a pool that closes when the test ends.
func Connect(t testing.TB, address string) *pgxpool.Pool {
	t.Helper()
	config, err := pgxpool.ParseConfig(address)
	require.NoError(t, err)
	config.MaxConns = 16
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		return conn.Exec(ctx, `SELECT `+migrations.DeclareFormat).Close()
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func copyOf(t testing.TB, template string) string {
	t.Helper()
	name := "outcry_test_" + strings.ToLower(rand.Text()[:12])
	require.NoError(t, administer(statement(`CREATE DATABASE `+name+` TEMPLATE `+template)))
	t.Cleanup(func() {
		require.NoError(t, administer(statement(`DROP DATABASE IF EXISTS `+name+` WITH (FORCE)`)))
	})
	address, err := urlOf(name)
	require.NoError(t, err)
	return address
}

// template names a database migrated to this build's schema, making it if no
// test process has yet.
var template = sync.OnceValues(func() (string, error) {
	name := "outcry_template_" + migrations.Fingerprint()
	return name, administer(func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, name); err != nil {
			return err
		}
		var exists bool
		err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&exists)
		if err != nil || exists {
			return err
		}
		return buildTemplate(ctx, conn, name)
	})
})

// buildTemplate works under another name, so that a failed migration leaves no template.
func buildTemplate(ctx context.Context, conn *pgx.Conn, name string) error {
	draft := name + "_draft"
	for _, sql := range []string{`DROP DATABASE IF EXISTS ` + draft + ` WITH (FORCE)`, `CREATE DATABASE ` + draft + ` TEMPLATE template0`} {
		if _, err := conn.Exec(ctx, sql); err != nil {
			return err
		}
	}
	address, err := urlOf(draft)
	if err != nil {
		return err
	}
	pool, err := pgxpool.New(ctx, address)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := migrations.Apply(ctx, pool); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `ALTER DATABASE `+draft+` RENAME TO `+name)
	return err
}

type task func(context.Context, *pgx.Conn) error

func statement(sql string) task {
	return func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	}
}

// administer runs a task on a connection of its own to the server's first database.
func administer(run task) error {
	address, err := serverURL()
	if err != nil {
		return err
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return run(ctx, conn)
}

func urlOf(database string) (string, error) {
	address, err := serverURL()
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return "", fmt.Errorf("%s must be a postgres:// URL: %w", ServerVariable, err)
	}
	parsed.Path = "/" + database
	return parsed.String(), nil
}
