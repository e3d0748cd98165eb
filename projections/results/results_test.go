package results_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/projections/results"
)

func TestATotalIsExactOrRefused(t *testing.T) {
	dearest := []results.Lot{{BuyerID: "ann", ConsignorID: "carl", Price: domain.MaxMoney, Total: domain.MaxMoney}}
	for _, sum := range []func([]results.Lot) ([]results.Party, error){results.ByBuyer, results.ByConsignor} {
		parties, err := sum(slices.Repeat(dearest, 9223))
		require.NoError(t, err)
		require.Equal(t, 9223*domain.MaxMoney, parties[0].Total)
		_, err = sum(slices.Repeat(dearest, 9224))
		require.ErrorIs(t, err, &domain.Refusal{Code: domain.CodeTotalTooLarge})
	}
}
