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
	return copyOf(t, template(t))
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
	administer(t, `CREATE DATABASE `+name+` TEMPLATE `+template)
	t.Cleanup(func() { administer(t, `DROP DATABASE IF EXISTS `+name+` WITH (FORCE)`) })
	return urlOf(t, name)
}

// template names a database that is migrated to this build's schema. It makes that if no test process has yet.
func template(t testing.TB) string {
	t.Helper()
	ctx, name, conn := context.Background(), templateName(), connectAdmin(t)
	defer conn.Close(ctx)
	_, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, name)
	require.NoError(t, err)
	var exists bool
	const find = `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`
	require.NoError(t, conn.QueryRow(ctx, find, name).Scan(&exists))
	if !exists {
		// It is made under another name, so that a failed migration leaves no template.
		draft := Connect(t, EmptyURL(t))
		require.NoError(t, migrations.Apply(ctx, draft), "migrate the template database")
		administer(t, `ALTER DATABASE `+draft.Config().ConnConfig.Database+` RENAME TO `+name)
	}
	return name
}

var templateName = sync.OnceValue(func() string { return "outcry_template_" + migrations.Fingerprint() })

func administer(t testing.TB, sql string) {
	t.Helper()
	conn := connectAdmin(t)
	defer conn.Close(context.Background())
	_, err := conn.Exec(context.Background(), sql)
	require.NoError(t, err)
}

// connectAdmin connects to the server's first database.
func connectAdmin(t testing.TB) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(context.Background(), urlOf(t, ""))
	require.NoError(t, err)
	return conn
}

// urlOf returns the address of one of the server's databases, or for "" of its first.
func urlOf(t testing.TB, database string) string {
	t.Helper()
	address, err := serverURL()
	require.NoError(t, err)
	parsed, err := url.Parse(address)
	require.NoError(t, err, "%s must be a postgres:// URL", serverVariable)
	if database != "" {
		parsed.Path = "/" + database
	}
	return parsed.String()
}
