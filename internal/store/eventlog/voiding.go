package eventlog

import (
	"context"
	"errors"
	"fmt"

	"outcry/domain"
	"outcry/internal/platform/work"
)

// Voiding reads the block with this sequence in a bidder's stream.
func (l *Log) Voiding(ctx context.Context, bidderID string, sequence int64) (domain.Voiding, error) {
	stream := BidderStream(bidderID)
	found, err := l.Read(ctx, stream, Page{After: sequence - 1, Limit: 1})
	if err != nil {
		return domain.Voiding{}, err
	}
	for _, r := range found {
		if block, ok := r.Event.(*domain.BidderBlocked); ok {
			return domain.Voiding{BidderID: bidderID, Sequence: sequence, Cause: block.Cause}, nil
		}
	}
	return domain.Voiding{}, &Damaged{stream, sequence, errors.New("it is not a block")}
}

// ReadVoiding is Voiding for the heartbeat, which has connections of its own.
func ReadVoiding(ctx context.Context, db work.DB, bidderID string, sequence int64) (domain.Voiding, error) {
	return (&Log{pool: db}).Voiding(ctx, bidderID, sequence)
}

// FinishVoiding removes the mark that a block's commit left for its voids, once they are all made. Until then the
// work outlives the request and the node that began it.
func (l *Log) FinishVoiding(ctx context.Context, v domain.Voiding) error {
	const finish = `UPDATE blocks SET voiding = NULL WHERE bidder_id = $1 AND voiding = $2`
	if _, err := l.pool.Exec(ctx, finish, v.BidderID, v.Sequence); err != nil {
		return fmt.Errorf("finish voiding a bidder's bids: %w", err)
	}
	return nil
}
