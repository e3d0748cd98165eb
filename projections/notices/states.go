package notices

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// states remembers streams as the last batch left them, so that a busy auction is loaded once.
type states struct {
	log    *eventlog.Log
	cached *lru.Cache[uuid.UUID, *eventlog.Stream]
}

func newStates(log *eventlog.Log, cacheBytes int) *states {
	return &states{log, lru.New[uuid.UUID, *eventlog.Stream](cacheBytes)}
}

// silent reports whether an event gives no notice, whatever the state. These are all that an
// import, or the publishing, pausing or moving of a sale, adds to each of its many lots.
func silent(event domain.Event) bool {
	switch event.(type) {
	case *domain.AuctionCreated, *domain.AuctionAmended, *domain.AuctionPublished, *domain.AuctionStarted,
		*domain.AuctionPaused, *domain.AuctionResumed, *domain.AuctionRescheduled, *domain.AuctionExtended,
		*domain.BidRejected, *domain.SaleCreated, *domain.SaleAmended, *domain.LotsChanged, *domain.SalePublished,
		*domain.BidderApproved, *domain.ApprovalRevoked, *domain.BidderBlocked, *domain.BidderUnblocked:
		return true
	}
	return false
}

// before returns the state of a batch's streams as it was before the batch. It leaves out those
// that would have to be loaded only for silent events.
func (s *states) before(ctx context.Context, batch outbox.Batch) (map[uuid.UUID]*eventlog.Stream, error) {
	if !batch.Continues {
		s.cached.Clear()
	}
	streams := map[uuid.UUID]*eventlog.Stream{}
	passedOver := map[uuid.UUID]int64{} // the sequence of each such stream's first record
	var missing []uuid.UUID
	var sequences []int32
	for _, commit := range batch.Commits {
		for _, r := range commit.Records {
			if streams[r.Stream] != nil {
				continue
			}
			if stream, known := s.cached.Get(r.Stream); known {
				streams[r.Stream] = stream
				continue
			}
			first := cmp.Or(passedOver[r.Stream], r.Sequence)
			if silent(r.Event) {
				passedOver[r.Stream] = first
				continue
			}
			if streams[r.Stream] = (&eventlog.Stream{ID: r.Stream}); first > 1 {
				missing, sequences = append(missing, r.Stream), append(sequences, int32(first-1))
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
