package cluster

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// RenewLease takes a new epoch, and returns the partitions that this node still has. Once it returns, any commit of
// an older epoch has either happened or never will. Only one goroutine at a time may call the methods of this file.
func (m *Member) RenewLease(ctx context.Context) (eventlog.Lease, eventlog.PartitionSet, error) {
	m.lease.Node = m.ID
	var owned int64
	var batch pgx.Batch
	batch.Queue(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE starts_with(application_name, $1)`,
		eventlog.SessionPrefix(m.ID)+" epoch")
	batch.Queue(`INSERT INTO leases (node) VALUES ($1)
		ON CONFLICT (node) DO UPDATE SET epoch = DEFAULT RETURNING epoch`, m.ID).
		QueryRow(func(row pgx.Row) error { return row.Scan(&m.lease.Epoch) })
	batch.Queue(`SELECT coalesce(bit_or(1::bigint << number), 0) FROM partitions WHERE node = $1`, m.ID).
		QueryRow(func(row pgx.Row) error { return row.Scan(&owned) })
	if err := m.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return m.lease, 0, fmt.Errorf("renew the lease: %w", err)
	}
	return m.lease, eventlog.PartitionSet(owned), nil
}

// Claim takes those of the wanted partitions that have no owner, and returns them. The
// time for which they went unserved is stored as an outage in the same transaction.
func (m *Member) Claim(ctx context.Context, wanted eventlog.PartitionSet) (eventlog.PartitionSet, error) {
	type share struct {
		Partitions  int64
		ServedUntil *domain.Instant
	}
	var claimed eventlog.PartitionSet
	err := m.underLease(ctx, "claim partitions", func(tx pgx.Tx) error {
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
				err = m.storeGap(ctx, tx, KindNoOwner, eventlog.PartitionSet(s.Partitions), *s.ServedUntil)
			}
		}
		return err
	})
	return claimed, err
}

// Release gives partitions up. Nothing decided for them may be left to commit.
func (m *Member) Release(ctx context.Context, partitions eventlog.PartitionSet, servedUntil domain.Instant) error {
	return m.underLease(ctx, "release partitions", func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE partitions SET node = NULL, served_until = $3 WHERE node = $1 AND $2::bigint >> number & 1 = 1`,
			m.ID, int64(partitions), int64(servedUntil))
		return err
	})
}

// ReportGap stores that this node could not commit for its partitions from start until now.
func (m *Member) ReportGap(ctx context.Context, partitions eventlog.PartitionSet, start domain.Instant) error {
	return m.underLease(ctx, "store an outage", func(tx pgx.Tx) error {
		return m.storeGap(ctx, tx, KindCommitGap, partitions, start)
	})
}

// underLease runs a fenced transaction, and then refreshes the view to show its effect.
func (m *Member) underLease(ctx context.Context, what string, work func(pgx.Tx) error) error {
	err := pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT hold_lease($1, $2)`, m.ID, m.lease.Epoch); err != nil {
			return err
		}
		return work(tx)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return m.Refresh(ctx)
}
