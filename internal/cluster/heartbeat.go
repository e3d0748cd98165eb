package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// Refresh beats now, so that the next View is of this moment or later.
func (m *Member) Refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	if err := m.beat(ctx); err != nil {
		if ctx.Err() != nil {
			m.pool.Reset() // the other connections are likely to hang too
		}
		return fmt.Errorf("heartbeat: %w", err)
	}
	return nil
}

// ReleaseOnceSeen releases a ticket as soon as this node's view shows all that is stored now. It is
// for a request whose effect every owner must know of before a deadline after its stamp passes.
func (m *Member) ReleaseOnceSeen(ticket *Ticket) {
	m.unseen.Store(ticket, nil)
	m.beatSoon()
}

func (m *Member) beat(ctx context.Context) error {
	m.beating.Lock()
	defer m.beating.Unlock()
	var seen []*Ticket
	for ticket := range m.unseen.Range {
		seen = append(seen, ticket.(*Ticket))
	}
	last := *m.View()
	view, err := m.exchange(ctx, &last)
	if err != nil {
		return err
	}
	if _, member := view.Node(m.ID); !member { // new, or declared dead while it was cut off
		// This commits before the next reading: of two that join at once, one sees the other.
		if _, err := m.pool.Exec(ctx, `
			INSERT INTO nodes VALUES ($1, $2, clock_timestamp(), clock_timestamp(), false, $3, 0, $4)`,
			m.ID, m.url, m.committedAt.Load(), m.Stamps.Watermarks()); err != nil {
			return err
		}
		view.joined, view.known = time.Now(), false
		m.view.Store(view)
		if view, err = m.exchange(ctx, view); err != nil {
			return err
		}
	}
	if !view.known && m.open.Load() && (len(view.Nodes) == 1 || time.Since(view.joined) > JoinDelay) {
		view.known = true
		for _, node := range view.Nodes { // in case the database's clock has been set back
			m.Stamps.NotBefore(max(domain.InstantOf(node.JoinedAt), domain.Instant(slices.Max(node.Watermarks))))
		}
		if view, err = m.exchange(ctx, view); err != nil { // says that it is eligible
			return err
		}
	}
	m.view.Store(view)
	for _, ticket := range seen {
		m.unseen.Delete(ticket)
		ticket.Release()
		m.Hurry()
	}
	return nil
}

// exchange publishes this node's row and reads what has changed since the last view, in
// one round trip. The order matters: a node's death is stored with its outage, so outages
// are read after nodes; and blocks are read after the number that vouches for them.
func (m *Member) exchange(ctx context.Context, last *View) (*View, error) {
	view := &View{Outages: last.Outages, joined: last.joined, steadySince: last.steadySince, known: last.known}
	readAt := m.clock.Now()
	var voiding []voidingBlock
	var owners []uuid.UUID
	var batch pgx.Batch
	// A lost heartbeat only makes a node look older, so it waits for no disk or standby.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`UPDATE nodes SET heartbeat_at = clock_timestamp(), eligible = $2, committed_at = $3,
		seen_commit = $4, watermarks = $5 WHERE id = $1`,
		m.ID, last.known && !m.Draining(), m.committedAt.Load(), m.seenCommit.Load(), m.Stamps.Watermarks())
	batch.Queue(`SELECT id, url, joined_at, heartbeat_at, eligible, seen_commit, watermarks FROM nodes ORDER BY id`).
		Query(func(rows pgx.Rows) (err error) {
			view.Nodes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Node])
			return err
		})
	batch.Queue(`SELECT clock_timestamp(), (SELECT coalesce(max(number), 0) FROM outbox),
		ARRAY(SELECT node FROM partitions ORDER BY number)`).
		QueryRow(func(row pgx.Row) error { return row.Scan(&view.databaseTime, &view.LastCommit, &owners) })
	batch.Queue(selectOutagesSQL, len(last.Outages)).Query(func(rows pgx.Rows) (err error) {
		view.Outages, err = pgx.AppendRows(slices.Clip(view.Outages), rows, scanOutage)
		return err
	})
	batch.Queue(`SELECT bidder_id, blocked FROM blocks WHERE commit > $1`, last.LastCommit).Query(m.noteBlocks)
	batch.Queue(`SELECT bidder_id, voiding FROM blocks WHERE voiding IS NOT NULL`).
		Query(func(rows pgx.Rows) (err error) {
			voiding, err = pgx.CollectRows(rows, pgx.RowToStructByPos[voidingBlock])
			return err
		})

	asked := time.Now()
	if err := m.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	view.read = time.Now()
	m.clock.Correct(view.databaseTime, asked, view.read)
	if view.read.Sub(last.read) > LeaseLength/2 {
		view.steadySince = view.read
	}
	copy(view.Owners[:], owners)
	view.Complete(m.ID, view.known && m.Draining(), readAt)
	return view, m.readVoidings(ctx, view, voiding)
}
