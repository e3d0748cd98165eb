package bids_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/outcrytest"
)

func TestRefusalsAfterTheEndAreStoredOnlyUpToALimit(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	s.Advance(48 * time.Hour)
	late := func(bidder string, key int) outcrytest.Reply {
		return s.WithKey(fmt.Sprint(key)).Post("/v1/auctions/"+id+"/bids", object{"bidder_id": bidder, "amount": 1000})
	}
	var bids []object
	for key := range domain.MaxLateBids {
		bids = append(bids, object{
			"auction_id": id, "bidder_id": "bot", "idempotency_key": fmt.Sprint(key), "amount": 1000,
		})
		if len(bids) == 250 {
			s.Post("/v1/bids", object{"bids": bids}).Expect(200)
			bids = nil
		}
	}
	stored := s.Get("/v1/auctions/" + id + "/replay").Int("sequence")

	late("bot", domain.MaxLateBids).ExpectCode(429, "TOO_MANY_BIDS")

	require.Equal(t, stored, s.Get("/v1/auctions/"+id+"/replay").Int("sequence"))
	late("bot", 7).ExpectCode(409, "AUCTION_CLOSED")
	late("ann", 1).ExpectCode(409, "AUCTION_CLOSED")
}
