package eventlog

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
)

func TestABidSurvivesPackingAndExport(t *testing.T) {
	key := rapid.OneOf(rapid.String(), rapid.StringMatching(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{11}[0-9a-fA-Fx]`))
	rapid.Check(t, func(t *rapid.T) {
		money := func(name string) domain.Money { return domain.Money(rapid.Int64Range(0, 1<<53).Draw(t, name)) }
		instant := func(name string) domain.Instant { return domain.Instant(rapid.Int64Range(1, 7e15).Draw(t, name)) }
		attempt := domain.Attempt{
			Bid: domain.Bid{
				BidderID: rapid.String().Draw(t, "bidder"), IdempotencyKey: key.Draw(t, "key"), Amount: money("amount"),
				MaxAmount: money("maximum"), BuyNow: rapid.Bool().Draw(t, "buy now"),
				EnteredBy: rapid.String().Draw(t, "staff"),
			},
			ReceivedAt: instant("received"), DecidedAt: instant("decided"), EndsAt: instant("ends"),
			Account: domain.Account{
				Unapproved: rapid.Bool().Draw(t, "unapproved"), Limit: money("limit"), Committed: money("committed"),
			},
			Leading: rapid.Bool().Draw(t, "leading"), Price: money("price"), MinNextBid: money("next"),
			Reserve: rapid.SampledFrom([]domain.Reserve{domain.ReserveNone, domain.ReserveUnmet, domain.ReserveMet}).
				Draw(t, "reserve"),
		}
		attempt.Format = rapid.SampledFrom([]domain.Format{domain.Timed, domain.Sealed}).Draw(t, "format")
		at := instant("at")
		for _, event := range []domain.Event{
			&domain.BidPlaced{Attempt: attempt, Alias: rapid.IntMin(1).Draw(t, "alias")},
			&domain.BidRejected{Attempt: attempt, Code: domain.CodeBidTooLow},
		} {
			stored, err := encode(nil, event, at)
			require.NoError(t, err)
			decoded, err := decode(numbers[event.Type()], Schema, stored, at)
			require.NoError(t, err)
			require.Equal(t, event, decoded)

			exported, err := json.Marshal(decoded)
			require.NoError(t, err)
			imported := event.Type().Kind().New()
			require.NoError(t, json.Unmarshal(exported, imported))
			require.Equal(t, event, imported)
		}
	})
}

func TestAnUnknownSchemaIsRefused(t *testing.T) {
	_, err := decode(numbers["AuctionStarted"], Schema+1, []byte(`{}`), 0)
	require.ErrorContains(t, err, "unknown to this version")
}

func FuzzDecode(f *testing.F) {
	bid := domain.Bid{BidderID: "ann", Amount: 100, EnteredBy: "desk"}
	packed, err := encode(nil, &domain.BidPlaced{Attempt: domain.Attempt{Bid: bid}}, 5)
	require.NoError(f, err)
	f.Add(numbers["BidPlaced"], packed)
	f.Add(numbers["BidRejected"], packed[:9])
	f.Add(numbers["AuctionClosed"], []byte(`{"result":"sold","price":5,"ends_at":"2030-01-01T00:00:00Z"}`))
	f.Fuzz(func(t *testing.T, number int16, data []byte) {
		event, err := decode(number, Schema, data, 5)
		if err != nil || AttemptOf(event) == nil {
			return
		}
		stored, err := encode(nil, event, 5)
		require.NoError(t, err)
		again, err := decode(number, Schema, stored, 5)
		require.NoError(t, err)
		require.Equal(t, event, again)
	})
}
