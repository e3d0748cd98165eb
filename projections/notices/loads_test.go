package notices_test

import (
	"log/slog"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
	"outcry/projections/notices"
)

// The consumer has no log and no connection here, so any load would panic.
func TestWhatHappensToAWholeSaleLoadsNoLot(t *testing.T) {
	t.Parallel()
	consumer := notices.NewConsumer(nil, nil, slog.Default())
	var records []eventlog.Record
	for _, event := range []domain.Event{
		&domain.AuctionAmended{}, &domain.AuctionPublished{}, &domain.AuctionStarted{}, &domain.AuctionPaused{},
		&domain.AuctionResumed{}, &domain.AuctionRescheduled{}, &domain.LotsChanged{}, &domain.SalePublished{},
	} {
		records = append(records, eventlog.Record{Stream: uuid.New(), Sequence: 2, Event: event})
	}
	batch := outbox.Batch{Commits: []eventlog.Commit{{Number: 1, Records: records}}}
	require.NoError(t, consumer.Handle(t.Context(), batch))
}
