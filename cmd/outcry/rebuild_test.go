package main_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestRebuildMendsTheListsOfARunningServer(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	s.Bidder("bob").Bid(id, outcrytest.JSON{"amount": 2000}).Expect(201)
	s.CatchUp()
	notices := s.Get("/v1/bidders/ann/notices").Items()
	require.Len(t, notices, 1)
	_, err := s.Pool.Exec(t.Context(), `DELETE FROM auctions`)
	require.NoError(t, err)

	output, code := outcrytest.Run(t, "rebuild", "--database-url", s.DatabaseURL, "--allow-fsync-off")
	require.Zero(t, code, output)
	require.Contains(t, output, "3 of 3 events")
	s.Bidder("cy").Bid(id, outcrytest.JSON{"amount": 3000}).Expect(201)
	s.CatchUp()
	require.Equal(t, 3, s.Get("/v1/auctions").Int("items.0.bid_count"))
	require.Equal(t, notices, s.Get("/v1/bidders/ann/notices").Items())
}
