package eventlog

import (
	"context"

	"github.com/google/uuid"
)

// Voids returns an auction's BidVoided events, in order. The index events_interventions finds them, so the cost
// does not follow the number of bids.
func (l *Log) Voids(ctx context.Context, auction uuid.UUID) ([]Record, error) {
	return l.collect(ctx, `SELECT `+recordColumns+` FROM events e
		WHERE stream = $1 AND type = 10 ORDER BY sequence`, auction)
}
