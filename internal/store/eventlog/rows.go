package eventlog

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// recordColumns are what readRecord reads, from events named e.
const recordColumns = `e.stream, e.sequence, e.decided_at, e.type, e.schema_version, e.hash, e.data`

const afterRecordColumns = 7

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
	if r.Event = event; err != nil {
		r.Event = &Damaged{r.Stream, r.Sequence, err}
	}
	return r
}

// each runs a query that starts with recordColumns. The row lasts only for the call.
func (l *Log) each(ctx context.Context, visit func(r Record, row [][]byte), sql string, args ...any) error {
	rows, err := l.pool.Query(ctx, sql, append([]any{pgx.QueryResultFormats{pgx.BinaryFormatCode}}, args...)...)
	if err != nil {
		return fmt.Errorf("read events: %w", err)
	}
	defer rows.Close()
	for rows.Next() {
		row := rows.RawValues()
		visit(readRecord(row), row)
	}
	if err := rows.Err(); err != nil {
		return fmt.Errorf("read events: %w", err)
	}
	return nil
}

// collect returns the records of a query up to the first damaged one, which is its error.
func (l *Log) collect(ctx context.Context, sql string, args ...any) ([]Record, error) {
	var records []Record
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
