package notices_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/pgtest"
	"outcry/outbox"
	"outcry/outbox/webhooks"
	"outcry/projections/notices"
)

// BenchmarkLeadChange derives and stores one outbid notice an operation, PostgreSQL's share included.
func BenchmarkLeadChange(b *testing.B) {
	const perBatch, bidders = 4000, 1000
	conn, err := pgtest.Pool(b).Acquire(b.Context())
	require.NoError(b, err)
	defer conn.Release()
	consumer := notices.NewConsumer(nil, webhooks.New(webhooks.Config{Clock: clock.New()}), slog.Default())
	bids := make([]domain.Event, bidders)
	for i := range bids {
		bids[i] = &domain.BidPlaced{
			Attempt: domain.Attempt{Bid: domain.Bid{BidderID: fmt.Sprint("bidder-", i), Amount: 1}, Leading: true},
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	records := []eventlog.Record{
		{Stream: auctionID, Sequence: 1, Event: &domain.AuctionCreated{Terms: domain.Terms{Currency: "USD"}}},
	}
	b.ReportAllocs()
	b.ResetTimer()
	for i := range int64(b.N) {
		records = append(records,
			eventlog.Record{Stream: auctionID, Sequence: i + 2, Event: bids[random.IntN(bidders)]})
		if len(records) == perBatch || i == int64(b.N)-1 {
			batch := outbox.Batch{
				Commits:   []eventlog.Commit{{Number: i, Records: records}},
				Conn:      conn.Conn(),
				Continues: true,
			}
			require.NoError(b, consumer.Handle(b.Context(), batch))
			records = records[:0]
		}
	}
}
