package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
)

// ShortestOutage is the shortest gap in service that counts as an outage.
const ShortestOutage = 2 * time.Second

// Bounds on a declared outage, against typing slips that would move every deadline.
const (
	longestDeclaredPast   = 7 * 24 * time.Hour
	longestDeclaredFuture = 24 * time.Hour
)

// An OutageKind says how an outage came to be known.
type OutageKind string

// The kinds of outage.
const (
	KindCommitGap    OutageKind = "commit_gap"    // the owner could not commit
	KindNoOwner      OutageKind = "no_owner"      // the partitions had no owner
	KindNodeVanished OutageKind = "node_vanished" // a node that may have held bids died
	KindDeclared     OutageKind = "declared"      // an operator's word
)

// An Outage is a span in which the auctions of some partitions could not take bids.
type Outage struct {
	domain.Outage
	Partitions eventlog.PartitionSet
	Kind       OutageKind
	Cause      domain.Cause   // of a declared one
	KnownAt    domain.Instant // when it was stored or declared; 0 if format 1 stored it
}

// Bound reports whether the owner must have known of the outage when it let a deadline pass.
func (o *Outage) Bound(deadline, passedAt domain.Instant) bool {
	switch {
	case o.KnownAt == 0:
		return false
	case o.Kind == KindDeclared, o.Kind == KindNodeVanished: // any node stores these, while its watermark holds
		return deadline > o.KnownAt
	}
	// The owner stored it, before it decided anything more. Its start is measured on two clocks.
	return passedAt > o.KnownAt && deadline > o.Start.Add(ShortestOutage/2)
}

// ReadOutages returns the outages after the first so many.
func ReadOutages(ctx context.Context, pool *pgxpool.Pool, after int) ([]Outage, error) {
	rows, _ := pool.Query(ctx, selectOutagesSQL, after)
	outages, err := pgx.CollectRows(rows, scanOutage)
	if err != nil {
		return nil, fmt.Errorf("read the outages: %w", err)
	}
	return outages, nil
}

// Ids are gapless, so a reader's count of outages is its cursor.
const selectOutagesSQL = `
	SELECT id, partitions, started_at, ended_at, kind, key_name, actor, reason, coalesce(known_at, 'epoch')
	FROM outages WHERE id > $1 ORDER BY id`

func scanOutage(row pgx.CollectableRow) (Outage, error) {
	var o Outage
	var partitions int64
	var start, end, known time.Time
	err := row.Scan(&o.ID, &partitions, &start, &end, &o.Kind, &o.Cause.Key, &o.Cause.Actor, &o.Cause.Reason, &known)
	o.KnownAt = domain.InstantOf(known)
	o.Partitions, o.Start, o.End = eventlog.PartitionSet(partitions), domain.InstantOf(start), domain.InstantOf(end)
	return o, err
}

func (o *Outage) store(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock('outages'::regclass::integer, 0)`); err != nil {
		return err
	}
	request := replies.IDOf(ctx) // a retry of a declaration gets the id that the first attempt stored
	return tx.QueryRow(ctx, `
		INSERT INTO outages VALUES ((SELECT coalesce(max(id), 0) + 1 FROM outages), $1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (request) DO UPDATE SET request = excluded.request RETURNING id`,
		int64(o.Partitions), o.Start.Time(), o.End.Time(), o.Kind, o.Cause.Key, o.Cause.Actor, o.Cause.Reason,
		o.KnownAt.Time(), uuid.NullUUID{UUID: request, Valid: request != uuid.Nil}).Scan(&o.ID)
}

// storeGap stores a gap in service from start until now, if it is long enough to be an outage.
func (m *Member) storeGap(
	ctx context.Context, tx pgx.Tx, kind OutageKind, partitions eventlog.PartitionSet, start domain.Instant,
) error {
	end := m.clock.Now()
	if end.Sub(start) < ShortestOutage {
		return nil
	}
	outage := Outage{Outage: domain.Outage{Start: start, End: end}, Partitions: partitions, Kind: kind, KnownAt: end}
	return outage.store(ctx, tx)
}

// Declare stores an outage that the engine could not see, for every auction. An end of 0
// is now; a later one covers an outage that is expected to last. It holds from its own stamp:
// no deadline after that passes before the owner knows of it.
func (m *Member) Declare(ctx context.Context, start, end domain.Instant, cause domain.Cause) (Outage, error) {
	ticket := m.Stamps.Issue()
	now := ticket.ReceivedAt
	defer m.ReleaseOnceSeen(ticket)
	if end == 0 {
		end = now
	}
	switch {
	case start > now || start < now.Add(-longestDeclaredPast):
		return Outage{}, &domain.Invalid{Field: "started_at", Message: "must be within the last 7 days"}
	case end < start.Add(ShortestOutage) || end > now.Add(longestDeclaredFuture):
		const message = "must be 2 seconds or more after started_at, and at most a day from now"
		return Outage{}, &domain.Invalid{Field: "ended_at", Message: message}
	}
	if err := cause.Validate(); err != nil {
		return Outage{}, err
	}
	outage := Outage{domain.Outage{Start: start, End: end}, eventlog.AllPartitions, KindDeclared, cause, now}
	if err := pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error { return outage.store(ctx, tx) }); err != nil {
		return Outage{}, fmt.Errorf("declare an outage: %w", err)
	}
	if err := m.Refresh(ctx); err != nil {
		return Outage{}, err
	}
	return m.View().Outages[outage.ID-1], nil
}
