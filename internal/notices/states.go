package notices

import (
	"context"

	"github.com/google/uuid"

	"outcry/internal/eventlog"
	"outcry/internal/lru"
	"outcry/outbox"
)

const cacheBytes = 64 << 20

// states remembers streams as the last batch left them, so that a busy auction is loaded once.
type states struct {
	log    *eventlog.Log
	cached *lru.Cache[uuid.UUID, *eventlog.Stream]
}

func newStates(log *eventlog.Log) *states {
	return &states{log, lru.New[uuid.UUID, *eventlog.Stream](cacheBytes)}
}

// before returns the state of each of a batch's streams as it was before the batch.
func (s *states) before(ctx context.Context, batch outbox.Batch) (map[uuid.UUID]*eventlog.Stream, error) {
	if !batch.Continues {
		s.cached.Clear()
	}
	streams := map[uuid.UUID]*eventlog.Stream{}
	var missing []uuid.UUID
	var sequences []int32
	for _, commit := range batch.Commits {
		for _, r := range commit.Records {
			if streams[r.Stream] != nil {
				continue
			}
			stream, known := s.cached.Get(r.Stream)
			if !known {
				stream = &eventlog.Stream{ID: r.Stream}
			}
			if streams[r.Stream] = stream; !known && r.Sequence > 1 {
				missing, sequences = append(missing, r.Stream), append(sequences, int32(r.Sequence-1))
			}
		}
	}
	if len(missing) == 0 {
		return streams, nil
	}
	loaded, err := s.log.LoadEachAt(ctx, missing, sequences)
	for _, stream := range loaded {
		streams[stream.ID] = stream
	}
	return streams, err
}

// keep takes streams after a batch. The last stays, even if it alone is over the budget.
func (s *states) keep(streams map[uuid.UUID]*eventlog.Stream) {
	for id, stream := range streams {
		s.cached.Put(id, stream, stream.Bytes())
	}
	s.cached.Trim(func(*eventlog.Stream) bool { return s.cached.Len() > 1 })
}
