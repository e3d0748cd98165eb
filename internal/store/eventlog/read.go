package eventlog

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// A Page asks for some of a stream's events.
type Page struct {
	After, Before int64              // exclusive sequences; Before 0 sets no bound
	Limit         int                // at most this many
	Newest        bool               // the newest first
	Except        []domain.EventType // leave these out
}

func (p Page) before() int64 { return min(cmp.Or(p.Before, Latest), Latest) }

func (p Page) except() []int16 {
	except := make([]int16, len(p.Except))
	for i, name := range p.Except {
		except[i] = numbers[name]
	}
	return except
}

func (p Page) order() string {
	if p.Newest {
		return "DESC"
	}
	return "ASC"
}

// Read returns a page of a stream.
func (l *Log) Read(ctx context.Context, stream uuid.UUID, page Page) ([]Record, error) {
	return l.collect(ctx, `WHERE stream = $1 AND sequence > $2 AND sequence < $3 AND type <> ALL ($4)
		ORDER BY sequence `+page.order()+` LIMIT $5`,
		stream, min(page.After, Latest), page.before(), page.except(), page.Limit)
}

// Scan yields a stream's records after one sequence and through another. It reads in
// pages, so it holds no connection while its caller works.
func (l *Log) Scan(ctx context.Context, stream uuid.UUID, after, through int64) iter.Seq2[Record, error] {
	const pageLength = 5000
	return func(yield func(Record, error) bool) {
		for page := (Page{After: after, Before: through + 1, Limit: pageLength}); ; {
			records, err := l.Read(ctx, stream, page)
			for _, r := range records {
				if !yield(r, nil) {
					return
				}
				page.After = r.Sequence
			}
			if err != nil {
				yield(Record{}, err)
			}
			if err != nil || len(records) < pageLength {
				return
			}
		}
	}
}

// Last returns the sequence of a stream's last event, or 0.
func (l *Log) Last(ctx context.Context, stream uuid.UUID) (int64, error) {
	return one[int64](ctx, l, `SELECT coalesce(max(sequence), 0) FROM events WHERE stream = $1`, stream)
}

// SequenceAt returns the sequence of the last event decided at or before an instant, or 0.
// Times never fall within a stream, so it bisects and needs no index of its own.
func (l *Log) SequenceAt(ctx context.Context, stream uuid.UUID, at domain.Instant) (int64, error) {
	return one[int64](ctx, l, `
		WITH RECURSIVE bounds (low, high) AS (
			SELECT 0, coalesce(max(sequence), 0) FROM events WHERE stream = $1
			UNION ALL
			SELECT CASE WHEN early THEN middle ELSE low END, CASE WHEN early THEN high ELSE middle - 1 END
			FROM bounds, LATERAL (SELECT high - (high - low) / 2) m (middle),
				LATERAL (SELECT (SELECT decided_at <= $2 FROM events WHERE stream = $1 AND sequence = middle))
					probe (early)
			WHERE low < high
		)
		SELECT max(low) FROM bounds`, stream, at.Time())
}

// Holds reports whether exactly this record is stored.
func (l *Log) Holds(ctx context.Context, r Record) (bool, error) {
	return one[bool](ctx, l, `SELECT EXISTS (SELECT FROM events WHERE stream = $1 AND sequence = $2 AND hash = $3)`,
		r.Stream, r.Sequence, r.Hash[:])
}

// FindKeys returns the bid events that are stored under any of these keys.
func (l *Log) FindKeys(ctx context.Context, keys []Key) (map[Key]Record, error) {
	found := map[Key]Record{}
	return found, l.each(ctx, func(r Record, more [][]byte) { found[Key(more[0])] = r },
		`SELECT `+recordColumns+`, e.key FROM events e WHERE key = ANY ($1)`, bulk.RawIDs(keys))
}

// EachBidOf visits one bidder's accepted and refused bids on an auction, in the page's order and
// whatever its limit. Its cost follows their number, not the auction's length, and it keeps none.
func (l *Log) EachBidOf(ctx context.Context, auction uuid.UUID, bidder string, page Page, visit func(Record)) error {
	low := KeyOf(auction, bidder, "")
	high := low
	for i := keyPrefixLength; i < len(low); i++ {
		low[i], high[i] = 0, 0xff
	}
	var damage error
	err := l.each(ctx, func(r Record, _ [][]byte) {
		if damaged, ok := r.Event.(*Damaged); ok && damage == nil {
			damage = damaged
		}
		if damage == nil && AttemptOf(r.Event).BidderID == bidder {
			visit(r)
		}
	}, `WITH near AS MATERIALIZED (SELECT * FROM events WHERE key BETWEEN $2 AND $3 AND type <> ALL ($6))
		SELECT `+recordColumns+` FROM near e
		WHERE stream = $1 AND sequence > $4 AND sequence < $5 ORDER BY sequence `+page.order(),
		auction, [16]byte(low), [16]byte(high), min(page.After, Latest), page.before(), page.except())
	return cmp.Or(err, damage)
}

func one[T any](ctx context.Context, l *Log, sql string, args ...any) (T, error) {
	var value T
	if err := l.pool.QueryRow(ctx, sql, args...).Scan(&value); err != nil {
		return value, fmt.Errorf("read the event log: %w", err)
	}
	return value, nil
}

func all[T any](ctx context.Context, l *Log, sql string, args ...any) ([]T, error) {
	rows, _ := l.pool.Query(ctx, sql, args...) // the rows carry the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		return nil, fmt.Errorf("read the event log: %w", err)
	}
	return values, nil
}
