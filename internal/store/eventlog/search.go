package eventlog

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
)

// Interventions returns the latest of an auction's extensions, voids, pauses, resumptions,
// reschedules, withdrawal and lowered reserves, in order. The index events_interventions
// has the same condition, so the cost does not follow the number of bids.
func (l *Log) Interventions(ctx context.Context, auction uuid.UUID, limit int) ([]Record, error) {
	records, err := l.collect(ctx, `WHERE stream = $1 AND type IN (4, 10, 14, 15, 16, 17, 19)
		ORDER BY sequence DESC LIMIT $2`, auction, limit)
	slices.Reverse(records)
	return records, err
}

// BidsWithKey returns every bidder's bids under one idempotency key, in order. It searches
// the whole stream: where the bidder is known, use FindKeys.
func (l *Log) BidsWithKey(ctx context.Context, auction uuid.UUID, idempotencyKey string) ([]Record, error) {
	packed, _ := appendKey(nil, idempotencyKey)
	records, err := l.collect(ctx, `WHERE stream = $1 AND key IS NOT NULL AND position($2 IN data) > 0
		ORDER BY sequence`, auction, packed)
	underAnother := func(r Record) bool { return AttemptOf(r.Event).IdempotencyKey != idempotencyKey }
	return slices.DeleteFunc(records, underAnother), err
}

var errWrongKey = errors.New("it is not stored under its bidder's idempotency key")

// ReadAll returns up to limit records of any streams that follow a given one, stream by
// stream. An event that cannot be read, or a bid that a retry would not find under its
// key, is there as a *Damaged.
func (l *Log) ReadAll(ctx context.Context, stream uuid.UUID, after int64, limit int) ([]Record, error) {
	records := make([]Record, 0, limit)
	err := l.each(ctx, func(r Record, more [][]byte) {
		if bid := AttemptOf(r.Event); bid != nil {
			if key := KeyOf(r.Stream, bid.BidderID, bid.IdempotencyKey); !slices.Equal(key[:], more[0]) {
				r.Event = &Damaged{r.Stream, r.Sequence, errWrongKey}
			}
		}
		records = append(records, r)
	}, `SELECT `+recordColumns+`, e.key FROM events e
		WHERE (stream, sequence) > ($1, $2) ORDER BY stream, sequence LIMIT $3`, stream, after, limit)
	return records, err
}

// Voids returns an auction's BidVoided events, in order. The index events_interventions finds them, so the cost
// does not follow the number of bids.
func (l *Log) Voids(ctx context.Context, auction uuid.UUID) ([]Record, error) {
	return l.collect(ctx, `WHERE stream = $1 AND type = 10 ORDER BY sequence`, auction)
}
