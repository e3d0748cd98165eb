package eventlog

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// A Position is an event's place in the one order of all events. Zero stands before the first.
type Position struct {
	Commit int64
	Place  int64 // in that commit's records, from 0
}

// ErrNoPosition means that the log has no event at a position.
var ErrNoPosition = errors.New("the log has no event at that position")

// EndOf returns the position of a commit's last event, or zero for commit 0.
func (l *Log) EndOf(ctx context.Context, commit int64) (end Position, _ error) {
	row := l.pool.QueryRow(ctx, `SELECT number, events - 1 FROM outbox WHERE number = $1`, commit)
	if err := row.Scan(&end.Commit, &end.Place); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return end, fmt.Errorf("read the outbox: %w", err)
	}
	return end, nil
}

// ReadFrom returns up to limit records from a position on, and the position of each. It reads
// only those events, however large their commits are. One that cannot be read is a *Damaged.
func (l *Log) ReadFrom(ctx context.Context, from Position, limit int) ([]Record, []Position, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT number, span.* FROM (
			SELECT *, sum(events) OVER (ORDER BY number ROWS UNBOUNDED PRECEDING) - events AS earlier
			FROM outbox WHERE number >= $1 ORDER BY number LIMIT $3
		) commit, LATERAL (
			SELECT stream, first, last, sum(last - first + 1) OVER (ORDER BY index) - (last - first + 1) AS place
			FROM unnest(streams, first_sequence, last_sequence) WITH ORDINALITY s (stream, first, last, index)
		) span
		WHERE earlier < $2::bigint + $3 AND earlier + place < $2 + $3 AND earlier + place + last - first >= $2
		ORDER BY number, place`, from.Commit, from.Place, limit)

	var page Commit
	var positions []Position
	var spans []span
	var at Position
	var stream [16]byte
	var first, last int32
	_, err := pgx.ForEachRow(rows, []any{&at.Commit, &stream, &first, &last, &at.Place}, func() error {
		if at.Commit == from.Commit && at.Place < from.Place {
			first, at.Place = first+int32(from.Place-at.Place), from.Place
		}
		last = min(last, first+int32(limit-len(positions))-1)
		spans = append(spans, span{stream, first, last, &page, len(positions)})
		for i := range int64(last - first + 1) {
			positions = append(positions, Position{at.Commit, at.Place + i})
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, nil, fmt.Errorf("read the outbox: %w", err)
	case from != Position{} && (len(positions) == 0 || positions[0] != from):
		return nil, nil, ErrNoPosition
	}
	page.Records = make([]Record, len(positions))
	return page.Records, positions, l.readSpans(ctx, spans)
}
