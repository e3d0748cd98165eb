package eventlog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrLostHistory means that the database may lack something that this node has seen or said.
// Nothing that the node holds in memory can then be trusted.
var ErrLostHistory = errors.New("the database has gone back in time")

// A server is the PostgreSQL that a node is connected to.
type server struct {
	startedAt   string
	timeline    string // changes at a promotion, and at a recovery to a point in time
	tables      string // the oid of one, which changes when a dump is loaded
	synchronous bool   // commits wait for a standby
}

const examineSQL = `
	SELECT extract(epoch FROM pg_postmaster_start_time()), left(pg_walfile_name(pg_current_wal_lsn()), 8),
		'marks'::regclass::oid, current_setting('synchronous_standby_names') <> '',
		coalesce((SELECT count FROM marks WHERE witness = $1), 0) >= $2
		AND ($4 = 0 OR EXISTS (SELECT FROM events WHERE stream = $3 AND sequence = $4 AND hash = decode($5, 'hex')))`

// Vet refuses a connection to a database that has gone back in time, and cuts those that it let through
// once that happens. Given every connection of a node, it keeps the node's memory from meeting another history.
func (w *Witness) Vet(ctx context.Context, conn *pgconn.PgConn) error {
	select {
	case <-w.started:
		if err := w.examine(ctx, conn); err != nil {
			return err
		}
	default: // The node holds nothing yet, and the database may have no tables.
	}
	socket, closed := conn.Conn(), conn.CleanupDone()
	go func() {
		select {
		case <-w.lost.Done():
			_ = socket.Close()
		case <-closed:
		}
	}()
	return nil
}

// examine looks for the last mark and the last event that this node committed. Only this node
// writes those, so no later work of others can make up for their loss.
func (w *Witness) examine(ctx context.Context, conn *pgconn.PgConn) error {
	w.mu.Lock()
	count, log := w.count, w.log
	w.mu.Unlock()
	_, last := log.recent.latest()
	result := conn.ExecParams(ctx, examineSQL, [][]byte{
		[]byte(w.id.String()), strconv.AppendInt(nil, count, 10),
		[]byte(last.Stream.String()), strconv.AppendInt(nil, last.Sequence, 10), hex.AppendEncode(nil, last.Hash[:]),
	}, nil, nil, nil).Read()
	if result.Err != nil {
		w.noteMissing(result.Err)
		return errors.Join(context.Cause(w.lost), fmt.Errorf("examine the database: %w", result.Err))
	}
	row := result.Rows[0]
	w.meet(server{string(row[0]), string(row[1]), string(row[2]), string(row[3]) == "t"}, string(row[4]) == "t")
	return context.Cause(w.lost)
}

// meet accepts a server as the node's database from now on, unless it may have lost commits.
func (w *Witness) meet(s server, hasLastCommits bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	known := w.count > 0
	restarted := known && s.startedAt != w.server.startedAt
	switch {
	case known && s.tables != w.server.tables:
		w.lose(fmt.Errorf("%w: its tables have been replaced", ErrLostHistory))
	case !hasLastCommits:
		w.lose(fmt.Errorf("%w: it lacks commits that it had confirmed", ErrLostHistory))
	case known && s.timeline != w.server.timeline && !w.stillReplicating():
		// Heartbeats read blocks and outages without waiting for a mark, so the marks alone do not rule out a loss.
		w.lose(fmt.Errorf("%w: a standby was promoted that was not keeping in step", ErrLostHistory))
	case restarted && w.unmarked:
		// A copy of the files from just before that server's start would hold every mark.
		w.lose(fmt.Errorf("%w, or may have: it restarted again before it had confirmed a mark", ErrLostHistory))
	default:
		w.server, w.unmarked = s, w.unmarked || restarted
	}
}

// noteMissing counts the history as lost when the database or a table has been dropped, as a restore begins so.
func (w *Witness) noteMissing(err error) {
	const noDatabase, noTable = "3D000", "42P01"
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if ok && (refusal.Code == noDatabase || refusal.Code == noTable) {
		w.lose(fmt.Errorf("%w: %s", ErrLostHistory, refusal.Message))
	}
}

// Era is the same on every node, and changes at each restart, failover and restore of the database. It
// is for those who hold copies of auctions and cannot examine the database: within an era, nothing is lost.
func (w *Witness) Era() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	sum := sha256.Sum256(fmt.Append(nil, w.server.startedAt, " ", w.server.timeline, " ", w.server.tables))
	return hex.EncodeToString(sum[:8])
}
