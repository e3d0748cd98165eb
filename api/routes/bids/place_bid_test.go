package bids_test

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

type object = outcrytest.JSON

func TestBidding(t *testing.T) {
	t.Parallel()
	shared := outcrytest.Start(t)

	t.Run("a decision is a receipt for its event", func(t *testing.T) {
		s := shared.For(t)
		id := s.Auction(outcrytest.JSON{"reserve_price": 9000})
		early := s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 999}).ExpectCode(409, "BID_TOO_LOW")
		require.Equal(t, "application/json", early.Header.Get("Content-Type"))
		require.Contains(t, string(early.Body), `"price":null`)

		s.Bidder("ann").Bid(id, outcrytest.JSON{"max_amount": 5000}).Expect(201)
		reply := s.As(auth.Host).Bid(id, outcrytest.JSON{"bidder_id": "bob", "amount": 2000}).Expect(201)
		event := s.Get("/v1/auctions/" + id + "/events")
		require.Equal(t, outcrytest.JSON{
			"accepted": true, "leading": false, "price": 2100.0, "min_next_bid": 2200.0, "reserve_met": false,
			"sequence": 4.0,
			"ends_at":  event.Value("items.0.data.ends_at"), "hash": event.Value("items.3.hash"),
			"received_at": event.Value("items.3.data.received_at"), "decided_at": event.Value("items.3.time"),
		}, reply.Object(""))
	})

	t.Run("a token bids only as its own bidder", func(t *testing.T) {
		s := shared.For(t)
		id := s.Auction()
		s.Bidder("ann").Bid(id, outcrytest.JSON{"bidder_id": "bob", "amount": 1000}).ExpectCode(403, "FORBIDDEN")
		s.Bidder("ann").Bid(id, outcrytest.JSON{"bidder_id": "ann", "amount": 1000}).Expect(201)
		require.Equal(t, []string{"AuctionCreated", "BidPlaced"}, apitest.StoredTypes(s, id))
	})

	t.Run("an unknown auction is 404", func(t *testing.T) {
		for _, id := range []string{uuid.NewString(), "lot-7", uuid.Nil.String()} {
			shared.For(t).Bid(id, outcrytest.JSON{"bidder_id": "ann", "amount": 1000}).ExpectCode(404, "NOT_FOUND")
		}
	})

	t.Run("50 equal bids give one acceptance", func(t *testing.T) {
		s := shared.For(t)
		id := s.Auction(outcrytest.JSON{"preset": "flash"})
		statuses := map[int]int{}
		for _, reply := range apitest.AllAtOnce(t, 50, func(i int) (outcrytest.Reply, error) {
			return s.TryBid(id, outcrytest.JSON{"bidder_id": fmt.Sprint("b", i), "amount": 1000})
		}) {
			statuses[reply.Status]++
		}
		require.Equal(t, map[int]int{201: 1, 409: 49}, statuses)
		require.Len(t, apitest.StoredTypes(s, id), 51)
	})

	t.Run("retries racing their original give one event", func(t *testing.T) {
		s := shared.For(t)
		id, ann := s.Auction(), s.Bidder("ann").WithKey("once")
		replies := apitest.AllAtOnce(t, 20, func(int) (outcrytest.Reply, error) {
			return ann.TryBid(id, outcrytest.JSON{"amount": 1000})
		})
		replayed := 0
		for _, reply := range replies {
			require.Equal(t, replies[0].Body, reply.Expect(201).Body)
			if reply.Header.Get("Idempotent-Replayed") == "true" {
				replayed++
			}
		}
		require.Equal(t, 19, replayed)
		ann.Bid(id, outcrytest.JSON{"amount": 2000}).ExpectCode(422, "IDEMPOTENCY_MISMATCH")
		require.Equal(t, []string{"AuctionCreated", "BidPlaced"}, apitest.StoredTypes(s, id))
	})

	t.Run("a batch answers each bid, and a bad one spoils no other", func(t *testing.T) {
		s := shared.For(t)
		id := s.Auction(outcrytest.JSON{"preset": "fixed"})
		item := func(auction, bidder string, amount any) outcrytest.JSON {
			return outcrytest.JSON{"auction_id": auction, "idempotency_key": "k", "bidder_id": bidder, "amount": amount}
		}
		batch := outcrytest.JSON{"bids": []any{
			item(id, "ann", 1000), item(id, "bob", 1000), item(id, "cy", "1,000"), item(id, "di@shop.example", 1100), 7,
			item(uuid.NewString(), "ed", 1100), item(id, "ann", 1000), item(id, "ann", 5000), item(id, "flo", 1100),
		}}
		reply := s.Post("/v1/bids", batch).Expect(200)
		for i, code := range []any{
			nil, "BID_TOO_LOW", "VALIDATION", "VALIDATION", "VALIDATION", "NOT_FOUND", nil, "IDEMPOTENCY_MISMATCH", nil,
		} {
			result := reply.Object(fmt.Sprint("results.", i))
			require.Equal(t, code, result["code"], i)
			require.Equal(t, code == nil, result["accepted"], i)
		}
		require.Contains(t, reply.String("results.2.detail"), "amount")
		require.Equal(t, reply.Object("results.0"), reply.Object("results.6"))
		require.Empty(t, reply.Header.Get("Idempotent-Replayed"))
		require.Equal(t, reply.Body, s.Post("/v1/bids", batch).Body)
		require.Equal(t, "true",
			s.Post("/v1/bids", outcrytest.JSON{"bids": []any{item(id, "ann", 1000)}}).Header.Get("Idempotent-Replayed"))
		require.Equal(t, []string{"AuctionCreated", "BidPlaced", "BidRejected", "BidPlaced"},
			apitest.StoredTypes(s, id))
	})

	t.Run("a block refuses bids until it is lifted", func(t *testing.T) {
		s := shared.For(t)
		id, shill := s.Auction(), s.Bidder("shill")
		s.As(auth.Support).Do(http.MethodPut, "/v1/bidders/shill/block", outcrytest.JSON{"reason": "bids on own lots"}).
			Expect(200)
		shill.Bid(id, outcrytest.JSON{"amount": 1000}).ExpectCode(409, "BIDDER_BLOCKED")
		s.As(auth.Support).Do(http.MethodDelete, "/v1/bidders/shill/block", nil).Expect(200)
		shill.Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	})
}

func TestABodyThatArrivesAfterTheDeadlineIsLate(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	for _, batch := range []bool{false, true} {
		id := s.Auction(outcrytest.JSON{"preset": "proxy"})
		target, body := "POST /v1/auctions/"+id+"/bids", `{"bidder_id":"sniper","amount":1000}`
		if batch {
			target, body = "POST /v1/bids", `{"bids":[{"auction_id":"`+id+`","idempotency_key":"k",`+body[1:]+`]}`
		}
		conn, reply := apitest.StartRawRequest(t, s, target, fmt.Sprint("Content-Length: ", len(body)),
			"Expect: 100-continue")
		status, _ := reply()
		require.Equal(t, http.StatusContinue, status, "the handler is now reading")
		_, err := io.WriteString(conn, body[:len(body)-1])
		require.NoError(t, err)

		s.Advance(time.Hour + time.Second)
		require.Equal(t, "unsold", s.Get("/v1/auctions/"+id).String("status"),
			"an unfinished request holds up no close")
		_, err = io.WriteString(conn, "}")
		require.NoError(t, err)
		_, decision := reply()
		require.Contains(t, decision, "AUCTION_CLOSED")
	}
}

func TestAFullQueueIs503(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.MaxQueue = 2 })
	id := s.Auction()
	bid := outcrytest.JSON{"auction_id": id, "idempotency_key": "k", "bidder_id": "ann", "amount": 1000}
	reply := s.Post("/v1/bids", outcrytest.JSON{"bids": []any{bid, bid, bid}}).ExpectCode(503, "UNAVAILABLE")
	require.Equal(t, "1", reply.Header.Get("Retry-After"))
	require.Equal(t, []string{"AuctionCreated"}, apitest.StoredTypes(s, id))
}
