package cluster

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/clock"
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

func (m *Member) beat(ctx context.Context) error {
	m.beating.Lock()
	defer m.beating.Unlock()
	last := *m.View()
	view, err := m.exchange(ctx, &last)
	if err != nil {
		return err
	}
	if _, member := view.Node(m.ID); !member { // new, or declared dead while it was cut off
		// This commits before the next reading: of two that join at once, one sees the other.
		if _, err := m.pool.Exec(ctx, `INSERT INTO nodes VALUES ($1, $2, clock_timestamp(), clock_timestamp(), false, $3, 0, $4)`,
			m.ID, m.url, m.committedAt.Load(), m.Stamps.watermarks()); err != nil {
			return err
		}
		view.joined, view.known = time.Now(), false
		m.view.Store(view)
		if view, err = m.exchange(ctx, view); err != nil {
			return err
		}
	}
	if !view.known && m.open.Load() && (len(view.Nodes) == 1 || time.Since(view.joined) > joinDelay) {
		view.known = true
		for _, node := range view.Nodes { // in case the database's clock has been set back
			m.Stamps.NotBefore(max(domain.InstantOf(node.JoinedAt), domain.Instant(slices.Max(node.Watermarks))))
		}
		if view, err = m.exchange(ctx, view); err != nil { // says that it is eligible
			return err
		}
	}
	m.view.Store(view)
	return nil
}

// exchange publishes this node's row and reads what has changed since the last view, in
// one round trip. The order matters: a node's death is stored with its outage, so outages
// are read after nodes; and blocks are read after the number that vouches for them.
func (m *Member) exchange(ctx context.Context, last *View) (*View, error) {
	view := &View{Outages: last.Outages, joined: last.joined, steadySince: last.steadySince, known: last.known}
	horizon := m.clock.Now().Add(joinDelay)
	var owners []uuid.UUID
	var batch pgx.Batch
	// A lost heartbeat only makes a node look older, so it waits for no disk or standby.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`UPDATE nodes SET heartbeat_at = clock_timestamp(), eligible = $2, committed_at = $3, seen_commit = $4, watermarks = $5
		WHERE id = $1`, m.ID, last.known && !m.Draining(), m.committedAt.Load(), m.seenCommit.Load(), m.Stamps.watermarks())
	batch.Queue(`SELECT id, url, joined_at, heartbeat_at, eligible, seen_commit, watermarks FROM nodes ORDER BY id`).
		Query(func(rows pgx.Rows) (err error) {
			view.Nodes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Node])
			return err
		})
	batch.Queue(`SELECT clock_timestamp(), (SELECT coalesce(max(number), 0) FROM outbox), ARRAY(SELECT node FROM partitions ORDER BY number)`).
		QueryRow(func(row pgx.Row) error { return row.Scan(&view.databaseTime, &view.LastCommit, &owners) })
	batch.Queue(selectOutagesSQL, len(last.Outages)).Query(func(rows pgx.Rows) error {
		outages, err := pgx.CollectRows(rows, scanOutage)
		view.Outages = append(slices.Clip(view.Outages), outages...)
		return err
	})
	batch.Queue(`SELECT bidder_id, blocked FROM blocks WHERE commit > $1`, last.LastCommit).Query(m.noteBlocks)

	asked := time.Now()
	if err := m.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	view.read = time.Now()
	m.clock.Correct(view.databaseTime, asked, view.read)
	if view.read.Sub(last.read) > leaseLength/2 {
		view.steadySince = view.read
	}
	copy(view.Owners[:], owners)
	view.assign(m.ID, view.known && m.Draining())
	view.lowestOfOthers(m.ID, horizon)
	return view, nil
}

func (v *View) lowestOfOthers(self uuid.UUID, horizon domain.Instant) {
	for partition := range v.others {
		v.others[partition] = horizon
		for _, node := range v.Nodes {
			if node.ID != self {
				v.others[partition] = min(v.others[partition], domain.Instant(node.Watermarks[partition]))
			}
		}
	}
}

func (m *Member) noteBlocks(rows pgx.Rows) error {
	var bidderID string
	var blocked bool
	_, err := pgx.ForEachRow(rows, []any{&bidderID, &blocked}, func() error {
		if blocked {
			m.blocked.Store(bidderID, struct{}{})
		} else {
			m.blocked.Delete(bidderID)
		}
		return nil
	})
	return err
}

// AwaitSeen returns once every live node decides with the blocks up to an outbox number,
// and has committed all that it decided without them.
func (m *Member) AwaitSeen(ctx context.Context, commit int64) error {
	for {
		if err := m.Refresh(ctx); err != nil {
			return err
		}
		if !slices.ContainsFunc(m.View().Nodes, func(n Node) bool { return n.SeenCommit < commit }) {
			return nil
		}
		if !clock.Sleep(ctx, HeartbeatInterval/4) {
			return ctx.Err()
		}
	}
}
