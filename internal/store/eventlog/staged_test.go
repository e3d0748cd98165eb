package eventlog_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
)

func TestSlicesHoldEveryEventInOrder(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		var changes, unpacked []domain.Change
		for i, step := range domaintest.Random(t).Steps {
			changes = append(changes, domain.Change{Stream: uuid.UUID{byte(i)}, Events: []domain.Event{step.Event}})
		}
		const length = 7
		packed, err := eventlog.Pack(changes, domaintest.Start, length)
		require.NoError(t, err)
		for _, p := range packed {
			slice, err := eventlog.Unpack(p.Data)
			require.NoError(t, err)
			require.Equal(t, domaintest.Start, slice.Time)
			require.LessOrEqual(t, len(slice.Changes), length)
			unpacked = append(unpacked, slice.Changes...)
		}
		require.Equal(t, hashOf(t, changes), hashOf(t, unpacked))
	})
}

func hashOf(t *rapid.T, changes []domain.Change) domain.Digest {
	var chain eventlog.Chain
	for _, change := range changes {
		_, err := chain.Link(eventlog.Record{Stream: change.Stream, Event: change.Events[0]})
		require.NoError(t, err)
	}
	return chain.Last
}

func FuzzUnpack(f *testing.F) {
	events := []domain.Event{&domain.AuctionPaused{}, &domain.BidPlaced{Alias: 1}}
	packed, err := eventlog.Pack([]domain.Change{{Events: events}}, domaintest.Start, 10)
	require.NoError(f, err)
	f.Add(packed[0].Data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if slice, err := eventlog.Unpack(data); err == nil {
			_, err = eventlog.Pack(slice.Changes, slice.Time, 10)
			require.NoError(t, err)
		}
	})
}
