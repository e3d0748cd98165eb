package eventlog

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
)

// A Recount is an auction's bids as read for a void, or the damage that stopped the reading.
type Recount struct {
	*domain.Recount
	Err error
}

// A Scanner is a Log, or the simulator's model of one.
type Scanner interface {
	ScanEach(ctx context.Context, ids []uuid.UUID, through []int32, visit func(int, Record)) error
}

// Recounts reads the bids of each auction, through the sequence that stands beside its id.
func Recounts(ctx context.Context, log Scanner, ids []uuid.UUID, through []int32) ([]Recount, error) {
	recounts := make([]Recount, len(ids))
	for i := range recounts {
		recounts[i].Recount = new(domain.Recount)
	}
	return recounts, log.ScanEach(ctx, ids, through, func(i int, r Record) {
		if recount := &recounts[i]; recount.Err == nil {
			if recount.Err = r.Follows(recount.Sequence); recount.Err == nil {
				recount.Add(r.Event)
			}
		}
	})
}
