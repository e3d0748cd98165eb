package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// reap declares silent nodes dead. After a gap in its own heartbeats it gives the others
// a while, since they are likely to have lost the database too, and to be holding bids.
func (m *Member) reap(ctx context.Context) error {
	view := m.View()
	if view.read.Sub(view.steadySince) < LeaseLength/2 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var failures []error
	for _, node := range view.Nodes {
		if node.ID != m.ID && view.databaseTime.Sub(node.HeartbeatAt) > LeaseLength {
			failures = append(failures, m.bury(ctx, node.ID, LeaseLength))
		}
	}
	return errors.Join(failures...)
}

// bury removes a node that has been silent for so long. Its lease goes with it, which
// fences its commits. It may have held bids for any partition, so that is an outage.
func (m *Member) bury(ctx context.Context, node uuid.UUID, silence time.Duration) error {
	const stillSilent = `FROM nodes WHERE id = $1 AND heartbeat_at <= clock_timestamp() - $2::interval`

	// A node frozen in mid-commit holds its lease and the outbox until its sessions end.
	if _, err := m.pool.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE starts_with(application_name, $3) AND EXISTS (SELECT `+stillSilent+`)`,
		node, silence, eventlog.SessionPrefix(node)); err != nil {
		return fmt.Errorf("end the sessions of node %s: %w", node, err)
	}
	err := pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		var committedAt, lastWatermark domain.Instant
		if err := tx.QueryRow(ctx, `
			SELECT committed_at, (SELECT min(mark) FROM unnest(watermarks) mark) `+stillSilent+` FOR UPDATE`,
			node, silence).Scan((*int64)(&committedAt), (*int64)(&lastWatermark)); err != nil {
			return err
		}
		if err := depart(ctx, tx, node, committedAt); err != nil {
			return err
		}
		return m.storeGap(ctx, tx, KindNodeVanished, eventlog.AllPartitions, lastWatermark)
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows): // it came back, or another node was quicker
		return nil
	case err != nil:
		return fmt.Errorf("declare node %s dead: %w", node, err)
	}
	m.logger.Warn("declared a node dead", "node", node)
	return nil
}

// depart removes a node, and notes on its partitions until when they were served.
func depart(ctx context.Context, tx pgx.Tx, node uuid.UUID, servedUntil domain.Instant) error {
	var batch pgx.Batch
	batch.Queue(`SELECT FROM leases WHERE node = $1 FOR UPDATE`, node) // no claim of its own can slip in
	batch.Queue(`UPDATE partitions SET served_until = $2 WHERE node = $1`, node, int64(servedUntil))
	batch.Queue(`DELETE FROM nodes WHERE id = $1`, node)
	return tx.SendBatch(ctx, &batch).Close()
}
