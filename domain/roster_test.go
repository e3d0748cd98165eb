package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

func TestCommitmentsOnAWholeSaleDoNotOverflow(t *testing.T) {
	ledBy := func(bidderID string, ceiling Money) *State {
		lead := Lead{BidderID: bidderID, Ceiling: ceiling}
		return &State{Auction: Auction{Terms: &Terms{}, Status: StatusLive, Lead: lead}}
	}
	dear, cheap, bobs := ledBy("ann", MaxMoney), ledBy("ann", 700), ledBy("bob", 5)
	roster := NewRoster([]*State{cheap})
	for range MaxLots {
		roster.Add(dear, nil)
		require.Equal(t, MaxMoney, roster.CommittedBesides(bobs, "ann"))
	}
	for range MaxLots {
		roster.Remove(dear, nil)
		roster.Add(bobs, nil)
	}
	require.EqualValues(t, 700, roster.CommittedBesides(bobs, "ann"))
	require.Zero(t, roster.CommittedBesides(cheap, "ann"))
	require.Zero(t, roster.CommittedBesides(cheap, "cy"))
}
