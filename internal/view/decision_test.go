package view_test

import (
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/view"
)

func TestADecisionAppendsWhatMarshalGives(t *testing.T) {
	for _, code := range []domain.Code{"", domain.CodeBidTooLow} {
		for _, attempt := range []domain.Attempt{
			{MinNextBid: 1, EndsAt: 1.9e15, ReceivedAt: 1.8e15 + 1, DecidedAt: 1.8e15 + 120_000},
			{Leading: true, Price: domain.MaxMoney, MinNextBid: domain.MaxMoney + 1, Reserve: domain.ReserveMet},
			{Price: 5, Reserve: domain.ReserveUnmet},
		} {
			decision := view.DecisionOf(&attempt, code, 7, domain.Digest{0xab, 31: 1})
			want, err := json.Marshal(decision)
			require.NoError(t, err)
			require.Equal(t, string(want), string(decision.AppendJSON(nil)))
		}
	}
}
