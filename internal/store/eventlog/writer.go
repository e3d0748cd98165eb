package eventlog

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A Lease is a node's right to commit. Every commit checks and locks its epoch.
type Lease struct {
	Node  uuid.UUID
	Epoch int64
}

// SessionPrefix starts the name of each of a node's database sessions that can hold
// locks, so that others can end them if the node freezes.
func SessionPrefix(node uuid.UUID) string { return "outcry " + node.String() }

// ErrRejected wraps the error of a commit that PostgreSQL rolled back for what was in
// it, such as an unexpected version. After any other error the commit may still have succeeded.
// The node then takes a new lease epoch, so that the old session can no longer commit, and checks
// whether the events are there.
var ErrRejected = errors.New("the group was rejected")

// A Writer commits groups, one at a time, on a connection of its own.
type Writer struct {
	conn   *durableSession
	lease  Lease
	heads  heads
	recent *recent
}

// quickCompression matters for an event that names 50,000 lots: the default holds up its commit for 50 ms.
const quickCompression = `SELECT set_config(name, 'lz4', false) FROM pg_settings
	WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)`

// NewWriter connects a writer for a lease.
func (l *Log) NewWriter(ctx context.Context, lease Lease) (*Writer, error) {
	name := fmt.Sprintf("%s epoch %d", SessionPrefix(lease.Node), lease.Epoch)
	conn, err := connectDurably(ctx, l.PoolConfig().ConnConfig, name, quickCompression)
	if err != nil {
		return nil, fmt.Errorf("connect the writer: %w", err)
	}
	return &Writer{conn: conn, lease: lease, heads: heads{}, recent: l.recent}, nil
}

// Close ends the writer's session.
func (w *Writer) Close(ctx context.Context) { _ = w.conn.Close(ctx) }

// Commit stores a group in one transaction and one round trip, and returns its number in
// the outbox. A group without events has number 0; it still proves that the lease holds
// and that the database takes writes. When ctx ends, so does the connection.
func (w *Writer) Commit(ctx context.Context, g *Group) (int64, error) {
	var batch pgconn.Batch
	steps, inBinary := g.statements(w.lease, w.heads), []int16{pgx.BinaryFormatCode}
	for _, step := range steps {
		prepared, err := w.conn.Prepare(ctx, step.sql, step.sql)
		if err != nil {
			return 0, fmt.Errorf("prepare a commit: %w", err)
		}
		batch.ExecStatement(prepared, step.params, inBinary, inBinary)
	}
	results, err := w.conn.PgConn().ExecBatch(ctx, &batch).ReadAll()
	switch {
	case isRejection(err):
		return 0, fmt.Errorf("%w: %w", ErrRejected, err)
	case err != nil:
		return 0, fmt.Errorf("commit: %w", err)
	case w.conn.unreplicated != nil:
		return 0, fmt.Errorf("commit: %w", w.conn.unreplicated)
	}
	for i, step := range steps {
		if step.sql == appendSQL {
			number := int64(binary.BigEndian.Uint64(results[i].Rows[0][0]))
			w.heads.remember(g)
			w.recent.add(Commit{number, g.Records()})
			return number, nil
		}
	}
	return 0, nil
}

func isRejection(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	const badData, brokenConstraint, overLimit, raised, unexpectedVersion = "22", "23", "54", "P0", "OC002"
	classes := []string{badData, brokenConstraint, overLimit, raised}
	return slices.Contains(classes, refusal.Code[:2]) || refusal.Code == unexpectedVersion
}
