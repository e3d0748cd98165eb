package audit

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestALotHasOnlyItsSalesRatesAndTheLatest(t *testing.T) {
	at := func(points int64) domain.Rates { return domain.Rates{Premium: []domain.Tier{{BasisPoints: points}}} }
	sale, lot := []domain.Rates{at(2500), at(2000), at(1500)}, &domain.State{Auction: domain.Auction{Sequence: 9}}
	require.Nil(t, ratesFault(lot, []inherited{{1, at(2000)}, {5, at(1500)}}, sale))
	require.EqualValues(t, 1, ratesFault(lot, []inherited{{1, at(3000)}, {5, at(1500)}}, sale).Sequence)
	require.EqualValues(t, 5, ratesFault(lot, []inherited{{1, at(2000)}, {5, at(2500)}}, sale).Sequence)
	require.EqualValues(t, 10, ratesFault(lot, []inherited{{1, at(2000)}}, sale).Sequence)
}
