package projections_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/outbox"
	"outcry/projections"
)

// bidOnMany commits b.N bids, spread over so many auctions, with no consumer running.
func bidOnMany(b *testing.B, auctions int) *world {
	w := newWorld(b)
	w.stop()
	ids := make([]uuid.UUID, auctions)
	for i := range ids {
		ids[i] = w.Create(domain.Terms{Preset: domain.PresetFixed}, time.Hour)
	}
	for i := range b.N {
		if i%2000 == 0 {
			w.Commit()
		}
		id := pick(w, ids...)
		w.Bid(id, fmt.Sprint("bidder-", i%11), w.state(id).MinNextBid(), 0)
	}
	w.Commit()
	b.ReportAllocs()
	return w
}

// BenchmarkProjector takes one bid an operation, PostgreSQL's share included.
func BenchmarkProjector(b *testing.B) {
	for _, auctions := range []int{1, 2000} {
		b.Run(fmt.Sprint(auctions), func(b *testing.B) {
			w := bidOnMany(b, auctions)
			commits := must(w.Log.ReadCommits(b.Context(), 0, w.Last))
			conn := must(w.Pool.Acquire(b.Context()))
			defer conn.Release()
			consumer := projections.NewConsumer(w.Logger)
			for i := range commits {
				batch := outbox.Batch{Commits: commits[i : i+1], Conn: conn.Conn(), Continues: i > 0}
				require.NoError(b, consumer.Handle(b.Context(), batch))
				if i == 0 {
					b.ResetTimer()
				}
			}
		})
	}
}

func BenchmarkRebuild(b *testing.B) {
	w := bidOnMany(b, 1+b.N/10)
	b.ResetTimer()
	w.rebuild()
}
