package demo_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/api/client"
	"outcry/cmd/outcry/demo"
	"outcry/internal/testing/outcrytest"
)

func TestAGuestIsOutbidAndSnipedAndCanWinWithinTwoMinutes(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	room := demo.NewRoom(client.Client{URL: s.URL, Key: outcrytest.AdminKey}, s.URL+"/", s.Clock)
	opened := s.Clock.Now().Time()
	first, err := room.OpenSale(t.Context())
	require.NoError(t, err)
	guest, path := s.Bidder(demo.Guest), "/v1/auctions/"+first.String()

	leads := 0
	lot := guest.Get(path)
	for ; lot.String("status") == "live"; lot = guest.Get(path) {
		if lot.String("you.standing") != "leading" {
			if guest.Bid(first.String(), outcrytest.JSON{"amount": lot.Int("min_next_bid")}).Bool("leading") {
				leads++
			}
			continue
		}
		s.Advance(demo.Tick)
		require.NoError(t, room.Step(t.Context()))
	}
	require.Equal(t, 3, leads, "the first lead, and one after the rival and the sniper each")
	require.Positive(t, lot.Int("extensions"))
	require.Equal(t, "winner", lot.String("you.offer.kind"))
	require.Less(t, lot.Time("outcome.closed_at").Sub(opened), 100*time.Second)

	for range 100 {
		s.Advance(4 * demo.Tick)
		require.NoError(t, room.Step(t.Context()))
	}
	s.CatchUp()
	require.Positive(t, s.Get("/v1/analytics/results").Int("items.0.winners_paid"))
	require.Positive(t, s.Get("/v1/bidders/sly-fox").Int("strikes"))
	require.Len(t, s.Get("/v1/sales").Items(), 2, "another sale follows")
}
