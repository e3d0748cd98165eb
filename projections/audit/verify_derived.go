package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// The checks in this file compare a replay with what the database derives from events.
// Each query is one statement, and passes over a stream that has moved on since the replay.

func (run *databaseRun) listSnapshots(ctx context.Context) error {
	rows, _ := run.Pool.Query(ctx, `SELECT stream, sequence FROM snapshots`)
	run.snapshots = map[place]bool{}
	var at place
	_, err := pgx.ForEachRow(rows, []any{&at.Stream, &at.Sequence}, func() error {
		run.snapshots[at] = true
		return nil
	})
	return err
}

func (run *databaseRun) compareSnapshot(ctx context.Context, replayed *eventlog.Stream) error {
	loaded, err := run.Log.LoadAt(ctx, replayed.ID, replayed.Sequence)
	if err != nil {
		return err
	}
	const source = "its snapshot is wrong, and can be deleted: a replay gives"
	if replayed.Auction != nil && loaded.Auction != nil {
		err = difference(source, replayed.Auction, loaded.Auction)
	}
	if err == nil {
		err = difference(source, replayed, loaded)
	}
	if err != nil {
		return &Fault{replayed.ID, replayed.Sequence, err.Error()}
	}
	return nil
}

const lateTimersSQL = `
	SELECT stream, sequence, 'its timer is missing or late, so it would not close on time'
	FROM unnest($1::uuid[], $2::integer[], $3::timestamptz[]) replayed (stream, sequence, due)
	WHERE NOT EXISTS (SELECT FROM events e WHERE e.stream = replayed.stream AND e.sequence > replayed.sequence)
		AND NOT EXISTS (SELECT FROM timers t WHERE t.stream = replayed.stream AND t.due_at <= due)`

func (run *databaseRun) compareDerived(ctx context.Context) error {
	var ids []uuid.UUID
	var sequences []int64
	var dues []time.Time
	var auctions []*domain.State
	for i := range run.replayed {
		s := &run.replayed[i]
		if s.Due() != 0 {
			ids, sequences, dues = append(ids, s.ID), append(sequences, s.Sequence), append(dues, s.Due().Time())
		}
		if s.Auction != nil {
			auctions = append(auctions, s.Auction)
		} else if s.Sale == nil {
			if err := run.compareBlock(ctx, s); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(run.compareProjections(ctx, auctions), run.compareTakeDowns(ctx, auctions)); err != nil {
		return err
	}
	run.replayed = run.replayed[:0]
	return run.collectFaults(ctx, lateTimersSQL, ids, sequences, dues)
}

func (run *databaseRun) compareBlock(ctx context.Context, s *eventlog.Stream) error {
	first, err := run.Log.Read(ctx, s.ID, eventlog.Page{Limit: 1})
	if err != nil {
		return err
	}
	block, ok := first[0].Event.(*domain.BidderBlocked)
	if !ok {
		return fmt.Errorf("the stream %s changed during the check", s.ID)
	}
	return run.collectFaults(ctx, `
		SELECT $1::uuid, $2::integer, 'the table of blocks does not agree with it'
		WHERE NOT EXISTS (SELECT FROM events WHERE stream = $1 AND sequence > $2)
			AND NOT EXISTS (SELECT FROM blocks WHERE bidder_id = $3 AND blocked = $4)`,
		s.ID, s.Sequence, block.BidderID, s.Blocked)
}

// compareTakeDowns finds an auction whose earlier events the feed would go on showing.
func (run *databaseRun) compareTakeDowns(ctx context.Context, replayed []*domain.State) error {
	var ids []uuid.UUID
	var sequences []int64
	var erased []bool
	for _, a := range replayed {
		if a.TakenDownAt != 0 {
			ids, sequences, erased = append(ids, a.ID), append(sequences, a.Sequence), append(erased, a.ErasedAt != 0)
		}
	}
	return run.collectFaults(ctx, `
		SELECT stream, sequence, 'the table of take-downs does not agree with it'
		FROM unnest($1::uuid[], $2::integer[], $3::boolean[]) replayed (stream, sequence, erased)
		WHERE NOT EXISTS (SELECT FROM take_downs WHERE auction = stream AND (erased_commit > 0 OR NOT erased))`,
		ids, sequences, erased)
}

// compareOutbox finds a stream whose end was removed or added to by hand, which its own
// chain cannot show.
func (run *databaseRun) compareOutbox(ctx context.Context) error {
	return run.collectFaults(ctx, `
		WITH committed AS (
			SELECT stream, max(last) AS last FROM outbox, unnest(streams, last_sequence) share (stream, last)
			GROUP BY stream
		), stored AS (
			SELECT stream, max(sequence) AS last FROM events GROUP BY stream
		), ends AS (
			SELECT stream, coalesce(committed.last, 0) AS committed, coalesce(stored.last, 0) AS stored
			FROM committed FULL JOIN stored USING (stream)
		)
		SELECT stream, least(committed, stored) + 1,
			CASE WHEN stored < committed THEN 'it was committed, but is no longer stored'
				ELSE 'it is in no commit of the outbox' END
		FROM ends WHERE committed <> stored ORDER BY stream LIMIT $1`, mostFaults)
}

// collectFaults runs a query for faults, and keeps each that is its stream's earliest.
func (run *databaseRun) collectFaults(ctx context.Context, sql string, args ...any) error {
	rows, _ := run.Pool.Query(ctx, sql, args...)
	faults, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Fault])
	if err != nil {
		return fmt.Errorf("compare the database with the replay: %w", err)
	}
	for _, fault := range faults {
		earlier := func(f *Fault) bool { return f.Stream == fault.Stream && f.Sequence <= fault.Sequence }
		if !slices.ContainsFunc(run.Faults, earlier) {
			run.Faults = append(run.Faults, fault)
		}
	}
	return nil
}

func (run *databaseRun) compareProjections(ctx context.Context, replayed []*domain.State) error {
	mismatches, err := run.reader.Compare(ctx, replayed...)
	for _, m := range mismatches {
		problem := "its projection " + m.Problem + "; outcry rebuild mends that"
		run.Faults = append(run.Faults, &Fault{m.Auction, max(1, m.Sequence), problem})
	}
	return err
}
