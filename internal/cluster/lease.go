package cluster

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// Renew takes a new epoch, and returns the partitions that this node still has. Once it
// returns, any commit of an older epoch has either happened or never will.
func (m *Member) Renew(ctx context.Context) (eventlog.Lease, eventlog.PartitionSet, error) {
	lease := eventlog.Lease{Node: m.ID}
	var owned int64
	var batch pgx.Batch
	batch.Queue(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE starts_with(application_name, $1)`,
		eventlog.SessionPrefix(m.ID)+" epoch")
	batch.Queue(`INSERT INTO leases (node) VALUES ($1) ON CONFLICT (node) DO UPDATE SET epoch = DEFAULT RETURNING epoch`, m.ID).
		QueryRow(func(row pgx.Row) error { return row.Scan(&lease.Epoch) })
	batch.Queue(`SELECT coalesce(bit_or(1::bigint << number), 0) FROM partitions WHERE node = $1`, m.ID).
		QueryRow(func(row pgx.Row) error { return row.Scan(&owned) })
	if err := m.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return lease, 0, fmt.Errorf("renew the lease: %w", err)
	}
	return lease, eventlog.PartitionSet(owned), nil
}

// Claim takes those of the wanted partitions that have no owner, and returns them. The
// time for which they went unserved is stored as an outage in the same transaction.
func (m *Member) Claim(ctx context.Context, lease eventlog.Lease, wanted eventlog.PartitionSet) (eventlog.PartitionSet, error) {
	type share struct {
		Partitions  int64
		ServedUntil *int64
	}
	var claimed eventlog.PartitionSet
	err := m.underLease(ctx, lease, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			WITH claimed AS (
				UPDATE partitions SET node = $1 WHERE node IS NULL AND $2::bigint >> number & 1 = 1
				RETURNING number, served_until
			)
			SELECT bit_or(1::bigint << number), served_until FROM claimed GROUP BY served_until`, m.ID, int64(wanted))
		shares, err := pgx.CollectRows(rows, pgx.RowToStructByPos[share])
		for _, s := range shares {
			claimed |= eventlog.PartitionSet(s.Partitions)
			if s.ServedUntil != nil && err == nil {
				err = storeGap(ctx, tx, KindNoOwner, eventlog.PartitionSet(s.Partitions), domain.Instant(*s.ServedUntil), m.clock.Now())
			}
		}
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("claim partitions: %w", err)
	}
	return claimed, nil
}

// Release gives partitions up. Nothing decided for them may be left to commit.
func (m *Member) Release(
	ctx context.Context, lease eventlog.Lease, partitions eventlog.PartitionSet, servedUntil domain.Instant,
) error {
	err := m.underLease(ctx, lease, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE partitions SET node = NULL, served_until = $3 WHERE node = $1 AND $2::bigint >> number & 1 = 1`,
			m.ID, int64(partitions), int64(servedUntil))
		return err
	})
	if err != nil {
		return fmt.Errorf("release partitions: %w", err)
	}
	return nil
}

// underLease runs a fenced transaction, and then refreshes the view to show its effect.
func (m *Member) underLease(ctx context.Context, lease eventlog.Lease, work func(pgx.Tx) error) error {
	err := pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT hold_lease($1, $2)`, lease.Node, lease.Epoch); err != nil {
			return err
		}
		return work(tx)
	})
	if err != nil {
		return err
	}
	return m.Refresh(ctx)
}
