package outbox

import (
	"context"
	"database/sql"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// batchTimeout bounds one batch, on a database that has stopped answering too.
const batchTimeout = time.Minute

// SessionSettings suit a session that derives rows from the log. What a crash loses of
// its commits is derived again, so they need not wait for the disk. A node that freezes
// in a batch loses its session, and with it the cursor's lock.
const SessionSettings = `SET synchronous_commit = off; SET idle_in_transaction_session_timeout = '15s';
	SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;
	SET work_mem = '32MB'; SET jit = off; SET plan_cache_mode = force_generic_plan`

// A session is the one connection of a consumer. watermill-sql sees it through
// database/sql, and the handler sees the same transaction through pgx.
type session struct {
	*sql.DB
	working context.Context
	conn    *sql.Conn
}

func newSession(working context.Context, config *pgx.ConnConfig) *session {
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, SessionSettings)
		return err
	}))
	db.SetMaxIdleConns(0)
	return &session{DB: db, working: working}
}

// BeginTx starts the transaction of one batch. It lasts no longer than s.working.
func (s *session) BeginTx(_ context.Context, options *sql.TxOptions) (*sql.Tx, error) {
	if s.conn == nil {
		conn, err := s.Conn(s.working)
		if err != nil {
			return nil, err
		}
		s.conn = conn
	}
	deadline := time.Now().Add(batchTimeout)
	if err := s.native(func(conn *pgx.Conn) error { return conn.PgConn().Conn().SetDeadline(deadline) }); err != nil {
		return nil, err
	}
	return s.conn.BeginTx(s.working, options)
}

// native lends out the connection, which database/sql cannot use or end meanwhile.
func (s *session) native(use func(*pgx.Conn) error) error {
	return s.conn.Raw(func(driver any) error { return use(driver.(*stdlib.Conn).Conn()) })
}

// hangUp closes the connection. The next transaction makes another.
func (s *session) hangUp() {
	if s.conn != nil {
		_ = s.conn.Close()
		s.conn = nil
	}
}

func (s *session) close() {
	s.hangUp()
	_ = s.Close()
}
