package notices

import (
	"context"
	"math"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"outcry/internal/eventlog"
	"outcry/outbox"
)

const cacheBytes = 64 << 20

// states remembers streams as the last batch left them, so that a busy auction is loaded once.
type states struct {
	log    *eventlog.Log
	cached *simplelru.LRU[uuid.UUID, *eventlog.Stream]
	bytes  int
}

func newStates(log *eventlog.Log) *states {
	s := &states{log: log}
	s.cached, _ = simplelru.NewLRU(math.MaxInt, func(_ uuid.UUID, stream *eventlog.Stream) { s.bytes -= stream.Bytes() })
	return s
}

// before takes out the state of each of a batch's streams as it was before the batch.
func (s *states) before(ctx context.Context, batch outbox.Batch) (map[uuid.UUID]*eventlog.Stream, error) {
	if !batch.Continues {
		s.cached.Purge()
	}
	streams := map[uuid.UUID]*eventlog.Stream{}
	var missing []uuid.UUID
	var sequences []int32
	for _, commit := range batch.Commits {
		for _, r := range commit.Records {
			if streams[r.Stream] != nil {
				continue
			}
			stream, known := s.cached.Peek(r.Stream)
			if !s.cached.Remove(r.Stream) {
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

// keep puts streams back after a batch.
func (s *states) keep(streams map[uuid.UUID]*eventlog.Stream) {
	for id, stream := range streams {
		s.cached.Add(id, stream)
		s.bytes += stream.Bytes()
	}
	for s.bytes > cacheBytes && s.cached.Len() > 1 {
		s.cached.RemoveOldest()
	}
}
