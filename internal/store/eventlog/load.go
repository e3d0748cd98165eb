package eventlog

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// Latest stands for a stream's last sequence, whatever that is.
const Latest = math.MaxInt32

// The row of the event at which a snapshot was taken carries the snapshot.
const loadSQL = `
	SELECT ` + recordColumns + `, wanted.index, e.key, CASE WHEN e.sequence = snapshot.sequence THEN snapshot.state END
	FROM unnest($1::uuid[], $2::integer[]) WITH ORDINALITY wanted (stream, through, index)
	LEFT JOIN LATERAL (
		SELECT sequence, state FROM snapshots
		WHERE stream = wanted.stream AND sequence <= wanted.through AND format = $3
		ORDER BY era DESC LIMIT 1
	) snapshot ON true,
	LATERAL (
		SELECT * FROM events
		WHERE stream = wanted.stream AND sequence BETWEEN coalesce(snapshot.sequence, 1) AND wanted.through
		ORDER BY sequence
	) e`

// Load returns the present state of each stream, in order, in one round trip. A stream
// with no events has Sequence 0, and a damaged one has Err. If sawKey is not nil, it gets
// the key of each bid that was read, with the index of its stream.
func (l *Log) Load(ctx context.Context, ids []uuid.UUID, sawKey func(int, Key)) ([]*Stream, error) {
	return l.load(ctx, ids, slices.Repeat([]int32{Latest}, len(ids)), sawKey)
}

// LoadEachAt is Load for the state of each stream after the sequence that stands beside its id.
func (l *Log) LoadEachAt(ctx context.Context, ids []uuid.UUID, sequences []int32) ([]*Stream, error) {
	return l.load(ctx, ids, sequences, nil)
}

// LoadAt returns the state of one stream after the given sequence, or after its last.
func (l *Log) LoadAt(ctx context.Context, id uuid.UUID, sequence int64) (*Stream, error) {
	streams, err := l.load(ctx, []uuid.UUID{id}, []int32{int32(min(sequence, Latest))}, nil)
	if err != nil {
		return nil, err
	}
	return streams[0], streams[0].Err
}

// Auction returns an auction's present state, or domain.ErrNoAuction.
func (l *Log) Auction(ctx context.Context, id uuid.UUID) (*domain.State, error) {
	stream, err := l.LoadAt(ctx, id, Latest)
	if err != nil {
		return nil, err
	}
	if stream.Auction == nil {
		return nil, domain.ErrNoAuction
	}
	return stream.Auction, nil
}

// Sale returns a sale's present state, or domain.ErrNoSale.
func (l *Log) Sale(ctx context.Context, id uuid.UUID) (*domain.Sale, error) {
	stream, err := l.LoadAt(ctx, id, Latest)
	if err != nil {
		return nil, err
	}
	if stream.Sale == nil {
		return nil, domain.ErrNoSale
	}
	return stream.Sale, nil
}

func (l *Log) load(ctx context.Context, ids []uuid.UUID, through []int32, sawKey func(int, Key)) ([]*Stream, error) {
	streams, err := l.loadFrom(ctx, ids, through, snapshotFormat, sawKey)
	if err != nil {
		return nil, err
	}
	for i, stream := range streams {
		if stream.Err != nil && !stream.Whole() { // perhaps only the snapshot is at fault
			const noFormat = 0
			again, err := l.loadFrom(ctx, ids[i:i+1], through[i:i+1], noFormat, func(_ int, key Key) {
				if sawKey != nil {
					sawKey(i, key)
				}
			})
			if err != nil {
				return nil, err
			}
			streams[i] = again[0]
		}
	}
	return streams, nil
}

func (l *Log) loadFrom(ctx context.Context, ids []uuid.UUID, through []int32, format int, sawKey func(int, Key)) ([]*Stream, error) {
	streams := make([]*Stream, len(ids))
	for i, id := range ids {
		streams[i] = &Stream{ID: id}
	}
	return streams, l.each(ctx, func(r Record, row [][]byte) {
		index, key, snapshot := row[afterRecordColumns], row[afterRecordColumns+1], row[afterRecordColumns+2]
		i := int(binary.BigEndian.Uint64(index)) - 1
		stream := streams[i]
		switch {
		case stream.Err != nil:
		case snapshot != nil:
			stream.Err = stream.restore(snapshot, r)
		default:
			stream.Err = stream.Apply(r)
		}
		if key != nil && sawKey != nil {
			sawKey(i, Key(key))
		}
	}, loadSQL, bulk.RawIDs(ids), through, format)
}

// ScanEach shows visit the records of each stream, from its first through the sequence that stands
// beside its id, in one round trip. An event that cannot be read is there as a *Damaged.
func (l *Log) ScanEach(ctx context.Context, ids []uuid.UUID, through []int32, visit func(index int, r Record)) error {
	return l.each(ctx, func(r Record, row [][]byte) { visit(int(binary.BigEndian.Uint64(row[afterRecordColumns]))-1, r) }, `
		SELECT `+recordColumns+`, wanted.index
		FROM unnest($1::uuid[], $2::integer[]) WITH ORDINALITY wanted (stream, through, index),
		LATERAL (SELECT * FROM events WHERE stream = wanted.stream AND sequence <= wanted.through ORDER BY sequence) e`,
		bulk.RawIDs(ids), through)
}
