package eventlog

import (
	"context"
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

// Saw is shown a record as it is loaded.
type Saw = func(index int, r Record, key Key)

// Load returns the present state of each stream, in order, in one round trip. A stream
// with no events has Sequence 0, and a damaged one has Err. If saw is not nil, it gets
// each record that was read, with the index of its stream and, for a bid, its key.
func (l *Log) Load(ctx context.Context, ids []uuid.UUID, saw Saw) ([]*Stream, error) {
	return l.load(ctx, ids, slices.Repeat([]int32{Latest}, len(ids)), saw)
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

func (l *Log) load(ctx context.Context, ids []uuid.UUID, through []int32, saw Saw) ([]*Stream, error) {
	streams := make([]*Stream, len(ids))
	// read loads the streams from first up to end, starting at their snapshots of a format.
	read := func(first, end, format int) error {
		for i := first; i < end; i++ {
			streams[i] = &Stream{ID: ids[i]}
		}
		return l.each(ctx, func(r Record, more [][]byte) {
			i, key, snapshot := first+indexIn(more[0]), more[1], more[2]
			switch stream := streams[i]; {
			case stream.Err != nil:
			case snapshot != nil:
				stream.Err = stream.restore(snapshot, r)
			default:
				stream.Err = stream.Apply(r)
			}
			if saw != nil {
				var bid Key
				copy(bid[:], key)
				saw(i, r, bid)
			}
		}, loadSQL, bulk.RawIDs(ids[first:end]), through[first:end], format)
	}
	err := read(0, len(ids), snapshotFormat)
	for i, stream := range streams {
		if err == nil && stream.Err != nil && !stream.Whole() { // perhaps only the snapshot is at fault
			const noFormat = 0
			err = read(i, i+1, noFormat)
		}
	}
	if err != nil {
		return nil, err
	}
	return streams, nil
}

// ScanEach shows visit the records of each stream, from its first through the sequence that stands
// beside its id, in one round trip. An event that cannot be read is there as a *Damaged.
func (l *Log) ScanEach(ctx context.Context, ids []uuid.UUID, through []int32, visit func(index int, r Record)) error {
	return l.eachBetween(ctx, ids, make([]int32, len(ids)), through, visit)
}
