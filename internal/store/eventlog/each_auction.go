package eventlog

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
)

// EachAuction visits the present state of many auctions. It holds few at a time, and leaves its connection to others
// in between.
func (l *Log) EachAuction(ctx context.Context, ids []uuid.UUID, visit func(*domain.State)) error {
	const atOnce = 500
	for some := range slices.Chunk(ids, atOnce) {
		streams, err := l.Load(ctx, some, nil)
		if err != nil {
			return err
		}
		for _, stream := range streams {
			if stream.Err != nil {
				return stream.Err
			}
			visit(stream.Auction)
		}
	}
	return nil
}
