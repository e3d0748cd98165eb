package eventlog

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// recordColumns are what readRecord reads, from events named e.
const recordColumns = `e.stream, e.sequence, e.decided_at, e.type, e.schema_version, e.hash, e.data,
	CASE WHEN e.sequence = 1 THEN (SELECT premium FROM format1_premiums WHERE lot = e.stream) END`

const recordColumnCount = 8

// readRecord decodes a row in PostgreSQL's binary format. Scanning into values would
// double the cost of reading a long stream.
func readRecord(row [][]byte) Record {
	r := Record{
		Stream:   uuid.UUID(row[0]),
		Sequence: int64(binary.BigEndian.Uint32(row[1])),
		Time:     domain.Instant(binary.BigEndian.Uint64(row[2])) + bulk.Epoch,
	}
	copy(r.Hash[:], row[5])
	event, err := decode(int16(binary.BigEndian.Uint16(row[3])), int16(binary.BigEndian.Uint16(row[4])), row[6], r.Time)
	if created, ok := event.(*domain.AuctionCreated); ok && err == nil && row[7] != nil {
		created.RatesSupplied, err = true, json.Unmarshal(row[7], &created.SaleRates.Premium)
	}
	if r.Event = event; err != nil {
		r.Event = &Damaged{r.Stream, r.Sequence, err}
	}
	return r
}

// each runs a query that starts with recordColumns. The columns after those last only for the call.
func (l *Log) each(ctx context.Context, visit func(r Record, more [][]byte), sql string, args ...any) error {
	args = append([]any{pgx.QueryResultFormats{pgx.BinaryFormatCode}}, args...)
	rows, _ := l.pool.Query(ctx, sql, args...) // the rows carry the error
	defer rows.Close()
	for rows.Next() {
		row := rows.RawValues()
		visit(readRecord(row), row[recordColumnCount:])
	}
	if err := rows.Err(); err != nil {
		return fmt.Errorf("read events: %w", err)
	}
	return nil
}

// indexIn reads a column of WITH ORDINALITY as an index from 0.
func indexIn(column []byte) int { return int(binary.BigEndian.Uint64(column)) - 1 }

// eachBetween visits, in order, the records of each stream from the first sequence beside its id through the last.
func (l *Log) eachBetween(ctx context.Context, ids []uuid.UUID, firsts, lasts []int32, visit func(int, Record)) error {
	return l.each(ctx, func(r Record, more [][]byte) { visit(indexIn(more[0]), r) }, `
		SELECT `+recordColumns+`, span.index
		FROM unnest($1::uuid[], $2::integer[], $3::integer[]) WITH ORDINALITY span (stream, first, last, index),
		LATERAL (SELECT * FROM events WHERE stream = span.stream AND sequence BETWEEN first AND last
			ORDER BY sequence) e`,
		bulk.RawIDs(ids), firsts, lasts)
}

// collect returns the records that a WHERE clause selects, up to the first damaged one, which is its error.
func (l *Log) collect(ctx context.Context, where string, args ...any) ([]Record, error) {
	var records []Record
	sql := `SELECT ` + recordColumns + ` FROM events e ` + where
	if err := l.each(ctx, func(r Record, _ [][]byte) { records = append(records, r) }, sql, args...); err != nil {
		return nil, err
	}
	for i, r := range records {
		if damaged, ok := r.Event.(*Damaged); ok {
			return records[:i], damaged
		}
	}
	return records, nil
}
