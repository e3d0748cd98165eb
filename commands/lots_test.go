package commands

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/eventlog"
)

func TestCommitmentsOnAWholeSaleDoNotOverflow(t *testing.T) {
	ledBy := func(bidderID string, ceiling domain.Money) *stream {
		auction := domain.Auction{Status: domain.StatusLive, Lead: domain.Lead{BidderID: bidderID, Ceiling: ceiling}}
		return &stream{Stream: &eventlog.Stream{Auction: &domain.State{Auction: auction}}}
	}
	sums, dear, cheap, bobs := commitments{}, ledBy("ann", domain.MaxMoney), ledBy("ann", 700), ledBy("bob", 5)
	sums.add(cheap, +1)
	for range domain.MaxLots {
		sums.add(dear, +1)
		require.Equal(t, domain.MaxMoney, sums.besides(bobs, "ann"))
	}
	for range domain.MaxLots {
		sums.add(dear, -1)
	}
	require.EqualValues(t, 700, sums.besides(bobs, "ann"))
	require.Zero(t, sums.besides(cheap, "ann"))
	require.Zero(t, sums.besides(cheap, "cy"))
}
