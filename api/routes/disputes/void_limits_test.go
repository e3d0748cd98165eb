package disputes_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestAVoidThatALimitDoesNotCoverGoesOnToTheNextBidder(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, apitest.NumberedLots(2))
	s.Do(http.MethodPut, sale.Path+"/approvals/ann", object{"limit": 10_000}).Expect(200)
	s.Bidder("cyd").Bid(lot["1"], object{"amount": 1000}).Expect(201)
	s.Bidder("ann").Bid(lot["1"], object{"amount": 9000}).Expect(201)
	shill := s.Bidder("shill").Bid(lot["1"], object{"amount": 9500}).Expect(201).Int("sequence")
	s.Bidder("ann").Bid(lot["2"], object{"amount": 9000}).Expect(201)
	path := "/v1/auctions/" + lot["1"]

	for _, dryRun := range []bool{true, false} {
		void := object{"reason": "shill", "dry_run": dryRun}
		reply := s.Post(fmt.Sprintf("%s/bids/%d/void", path, shill), void).Expect(200)
		require.Equal(t, []any{"cyd", 1000, "shill"},
			[]any{reply.String("leader_id"), reply.Int("price"), reply.String("void.bidder_id")})
		require.Equal(t, []any{
			object{"bidder_id": "shill", "notice": "bid_voided"},
			object{"bidder_id": "cyd", "notice": "lead_regained"},
			object{"bidder_id": "ann", "notice": "bid_voided"},
		}, reply.Value("void.told"))
	}

	s.CatchUp()
	require.Equal(t, "bid_voided", s.Get("/v1/bidders/ann/notices").String("items.0.type"))
	require.Contains(t, s.Get(path+"/explain?bidder_id=ann").String("text"), "would have gone over your spending limit")
	require.NotContains(t, s.Get(path+"/explain?bidder_id=cyd").String("text"), "limit")
	apitest.RequireVerified(t, s)
}

func TestBlockAndVoidSharesOutOneLimitAsItsDryRunSays(t *testing.T) {
	t.Parallel()
	const lots, fitting = 140, 131 // more than one chunk, and a large sale to its owner
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, apitest.NumberedLots(lots))
	s.Do(http.MethodPut, sale.Path+"/approvals/ann", object{"limit": fitting*2000 + 1500}).Expect(200)
	for _, id := range lot {
		s.Bidder("ann").Bid(id, object{"max_amount": 2000}).Expect(201)
		s.Bidder("shill").Bid(id, object{"amount": 5000}).Expect(201)
	}
	results := func(dryRun bool) (results []any) {
		reply := s.Post("/v1/bidders/shill/block-and-void", object{"reason": "shill", "dry_run": dryRun}).Expect(200)
		for _, voided := range reply.Value("auctions").([]any) {
			a := voided.(object)
			results = append(results, []any{a["id"], a["leader_id"], a["price"], a["void"].(object)["told"]})
		}
		return results
	}

	preview := results(true)
	require.Len(t, preview, lots)
	require.Equal(t, preview, results(false))

	s.CatchUp()
	leading, atStake := s.Bidder("ann").Get("/v1/bidders/ann/auctions?standing=leading&limit=1000").Items(), 0.0
	for _, a := range leading {
		atStake += a["you"].(object)["max_amount"].(float64)
	}
	require.Len(t, leading, fitting+1)
	require.EqualValues(t, fitting*2000+1500, atStake)
	lowered := preview[fitting].([]any)
	require.Contains(t, lowered[3], object{"bidder_id": "ann", "notice": "maximum_lowered"})
	require.Contains(t, s.Get(fmt.Sprintf("/v1/auctions/%s/explain?bidder_id=ann", lowered[0])).String("text"),
		"To stay within your spending limit, your maximum was lowered")
	apitest.RequireVerified(t, s)
}

func TestAPreviewDoesNotHoldASealedBidAgainstALimit(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, object{"format": "sealed"}, apitest.NumberedLots(1))
	bid := func(amount int) int {
		return s.Bidder("ann").Bid(lot["1"], object{"amount": amount}).Expect(201).Int("sequence")
	}
	lowest, replaced, last := bid(1000), bid(4400), bid(4300)
	void := func(limit int, dryRun bool) outcrytest.Reply {
		s.Do(http.MethodPut, sale.Path+"/approvals/ann", object{"limit": limit}).Expect(200)
		path := fmt.Sprintf("/v1/auctions/%s/bids/%d/void", lot["1"], last)
		return s.Post(path, object{"reason": "a slip", "dry_run": dryRun}).Expect(200)
	}

	covered, uncovered := void(4400, true), void(4399, true)
	require.Equal(t, covered.Object("void"), uncovered.Object("void"))
	require.Equal(t, covered.Int("bid_count"), uncovered.Int("bid_count"))
	require.Equal(t, replaced, covered.Int("void.standing_sequence"))

	made := void(4399, false)
	require.Equal(t, []any{float64(replaced)}, made.Value("void.over_limit_sequences"))
	require.Equal(t, lowest, made.Int("void.standing_sequence"))
	statement := s.Get("/v1/auctions/" + lot["1"] + "/explain?bidder_id=ann").String("text")
	require.Contains(t, statement, fmt.Sprintf("which left your bid #%d standing", lowest))
	apitest.RequireVerified(t, s)
}
