package sales_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestParallelBidsOnDifferentLotsCannotBeatALimit(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	nodes := []*outcrytest.Server{s, s.Join()}
	sale, lot := apitest.LiveSale(s, object{"require_approval": true}, apitest.NumberedLots(40))
	s.Bidder("ann").Bid(lot["1"], object{"amount": 1000}).ExpectCode(409, "BIDDER_NOT_APPROVED")
	s.Do(http.MethodPut, sale.Path+"/approvals/ann", object{"limit": 10_000}).Expect(200)
	s.Do(http.MethodPut, sale.Path+"/approvals/bob", nil).Expect(200)
	require.Equal(t, []string{"ann 10000", "bob <nil>"},
		apitest.Columns(s.Get(sale.Path+"/approvals").Items(), "bidder_id", "limit"))

	replies, errs, start := make([]outcrytest.Reply, 40), make([]error, 40), make(chan struct{})
	var bidders sync.WaitGroup
	for i := range replies {
		bidders.Go(func() {
			<-start
			replies[i], errs[i] = nodes[i%2].TryBid(lot[fmt.Sprint(i+1)],
				object{"bidder_id": "ann", "max_amount": 3000})
		})
	}
	close(start)
	bidders.Wait()
	var led, refused []string
	for i, reply := range replies {
		require.NoError(t, errs[i])
		if id := lot[fmt.Sprint(i+1)]; reply.Status == 201 {
			led = append(led, id)
		} else {
			reply.ExpectCode(409, "OVER_SPENDING_LIMIT")
			refused = append(refused, id)
		}
	}
	require.Len(t, led, 3)

	s.Bidder("bob").Bid(led[0], object{"max_amount": 5000}).Expect(201)
	s.Bidder("ann").Bid(refused[0], object{"max_amount": 4001}).ExpectCode(409, "OVER_SPENDING_LIMIT")
	s.Bidder("ann").Bid(refused[0], object{"max_amount": 4000}).Expect(201)
	s.Do(http.MethodDelete, sale.Path+"/approvals/bob", nil).Expect(204)
	s.Bidder("bob").Bid(refused[1], object{"amount": 1000}).ExpectCode(409, "BIDDER_NOT_APPROVED")
}

func TestLinkedLotsExtendTogether(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, "Lot,Title,Start,Link Group\n1,Left,10,pair\n2,Rug,10,\n3,Right,10,pair\n")
	require.Equal(t, []string{"1", "3", "2"}, apitest.Columns(sale.Lots(), "lot_number"))
	rugCloses := sale.Lot(lot["2"]).Time("ends_at")
	s.Advance(59 * time.Minute)
	extended := s.Bidder("ann").Bid(lot["3"], object{"amount": 1000}).Expect(201).Time("ends_at")
	require.True(t, extended.After(rugCloses))
	require.Equal(t, extended, sale.Lot(lot["1"]).Time("ends_at"))
	require.Equal(t, rugCloses, sale.Lot(lot["2"]).Time("ends_at"))
	require.Equal(t, []string{"2", "1", "3"}, apitest.Columns(sale.Lots(), "lot_number"))
	apitest.RequireVerified(t, s)
}

func TestSpecialBidsAndConsignors(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil,
		"Lot,Title,Start,Reserve,Buy Now,Consignor\n1,a,10,,90,carl\n2,b,10,50,90,\n3,c,10,50,90,\n")
	post := func(c outcrytest.Client, key, number, route string, body object) outcrytest.Reply {
		return c.WithKey(key).Post("/v1/auctions/"+lot[number]+"/"+route, body)
	}
	ann, bob, carl := s.Bidder("ann"), s.Bidder("bob"), s.Bidder("carl")

	carl.Bid(lot["1"], object{"amount": 1000}).ExpectCode(409, "SELLER_CANNOT_BID")
	post(carl, "k", "1", "buy-now", object{"amount": 9000}).ExpectCode(409, "SELLER_CANNOT_BID")
	s.Bidder("house").Bid(lot["1"], object{"amount": 1000}).ExpectCode(409, "SELLER_CANNOT_BID")

	absentee := object{"bidder_id": "ann", "max_amount": 2000, "actor": "desk-2"}
	post(ann, "a", "1", "absentee-bids", absentee).Expect(403)
	post(s.Client, "", "1", "absentee-bids", absentee).Expect(400)
	placed := post(s.Client, "a", "1", "absentee-bids", absentee).Expect(201)
	require.Contains(t, s.Get("/v1/auctions/"+lot["1"]+"/events").String(fmt.Sprintf("items.%d.data.entered_by",
		placed.Int("sequence")-1)), "/desk-2")
	require.Equal(t, "true",
		post(s.Client, "a", "1", "absentee-bids", absentee).Expect(201).Header.Get("Idempotent-Replayed"))
	post(bob, "late", "1", "buy-now", object{"amount": 9000}).ExpectCode(409, "BUY_NOW_UNAVAILABLE")

	for _, number := range []string{"2", "3"} {
		s.Do(http.MethodPatch, "/v1/auctions/"+lot[number], object{"buy_now_until": "reserve_met"}).Expect(200)
		carl.Bid(lot[number], object{"amount": 1000}).Expect(201)
	}
	post(bob, "stale", "2", "buy-now", object{"amount": 8000}).ExpectCode(409, "BUY_NOW_UNAVAILABLE")
	post(bob, "now", "2", "buy-now", object{"amount": 9000}).Expect(201)
	require.Equal(t, "bob", sale.Lot(lot["2"]).String("outcome.winner_id"))
	require.Equal(t, 9000, sale.Lot(lot["2"]).Int("outcome.price"))
	ann.Bid(lot["3"], object{"amount": 5000}).Expect(201)
	post(bob, "now", "3", "buy-now", object{"amount": 9000}).ExpectCode(409, "BUY_NOW_UNAVAILABLE")
}

func TestAnOutageShiftsTheRestOfASale(t *testing.T) {
	t.Parallel()
	const lots, sold, down = 500, 142, 20 * time.Minute
	s := outcrytest.Start(t)
	sale, _ := apitest.LiveSale(s, nil, apitest.NumberedLots(lots))
	before := sale.Lots()
	var bids []object
	for _, lot := range before {
		bids = append(bids, object{"auction_id": lot["id"], "bidder_id": "ann", "idempotency_key": "k", "amount": 1000})
	}
	s.Post("/v1/bids", object{"bids": bids}).Expect(200)
	closes := func(lot object) time.Time {
		at, err := time.Parse(time.RFC3339Nano, lot["ends_at"].(string))
		require.NoError(t, err)
		return at
	}
	s.Clock.Advance(closes(before[sold-1]).Sub(s.Clock.Now().Time()))
	s.Advance(time.Millisecond)
	require.NoError(t, s.Stop())
	// On a loaded machine the next lot may have closed meanwhile.
	stoppedAt := s.Clock.Now().Time()
	s.Clock.Advance(down)
	sale.Server = s.Join()
	sale.Advance(time.Millisecond)

	after := sale.Lots()
	require.Equal(t, apitest.Columns(before, "id"), apitest.Columns(after, "id"))
	shift := closes(after[lots-1]).Sub(closes(before[lots-1]))
	require.InDelta(t, (down + 2*time.Minute).Seconds(), shift.Seconds(), 60, "the outage's length and the grace")
	for i, lot := range after {
		if i < sold {
			require.Equal(t, []any{"closed", before[i]["ends_at"]}, []any{lot["status"], lot["ends_at"]}, "lot %d", i+1)
		} else if closes(before[i]).After(stoppedAt) {
			require.Equal(t, "live", lot["status"], "lot %d", i+1)
			require.Equal(t, shift, closes(lot).Sub(closes(before[i])), "lot %d", i+1)
		}
	}
	apitest.RequireVerified(t, sale.Server)
}
