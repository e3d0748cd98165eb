package notify_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// drainFeed reads from a cursor until it has caught up.
func drainFeed(c outcrytest.Client, cursor string, limit int) (events []outcrytest.JSON, next string) {
	for {
		page := c.Get(fmt.Sprintf("/v1/feed?limit=%d&cursor=%s", limit, cursor)).Expect(200)
		if page.Value("next_cursor") == nil {
			return events, cursor
		}
		events, cursor = append(events, page.Items()...), page.String("next_cursor")
	}
}

func TestAFeedConsumerResumesAnywhereAndMissesNothing(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	events, cursor := drainFeed(s.Client, "", 10)
	require.Empty(t, events)

	const auctions, rounds, perRound = 5, 6, 40
	var ids []string
	for range auctions {
		ids = append(ids, s.Auction())
	}
	var bidding sync.WaitGroup
	for round := range rounds {
		var bids []outcrytest.JSON
		for i := range perRound {
			bids = append(bids, outcrytest.JSON{
				"auction_id": ids[i%auctions], "bidder_id": "ann", "amount": 1000,
				"idempotency_key": fmt.Sprint(round, "-", i),
			})
		}
		node := []*outcrytest.Server{s, other}[round%2]
		bidding.Go(func() { _, _ = node.Try(http.MethodPost, "/v1/bids", outcrytest.JSON{"bids": bids}) })
		var more []outcrytest.JSON
		more, cursor = drainFeed(node.Client, cursor, 7)
		events = append(events, more...)
	}
	bidding.Wait()
	require.NoError(t, s.Stop())
	more, _ := drainFeed(other.Client, cursor, 3)
	events = append(events, more...)

	require.Len(t, events, auctions+rounds*perRound)
	last := map[any]float64{}
	for _, event := range events {
		last[event["auction_id"]]++
		require.Equal(t, last[event["auction_id"]], event["sequence"])
	}
	for _, from := range []int{0, 17, len(events) - 2} {
		rest, _ := drainFeed(other.Client, events[from]["cursor"].(string), 1000)
		require.Equal(t, events[from+1:], rest)
	}
}

func TestReadingAnOpenAuctionsSecretsInTheFeedIsLogged(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	s.Auction()
	open := s.Auction(outcrytest.JSON{"ends_at": s.In(9 * time.Hour)})
	for _, wait := range []time.Duration{2 * time.Hour, 0, 2 * time.Minute} {
		s.Advance(wait)
		s.As(auth.Host).Get("/v1/feed").Expect(200)
		s.As(auth.Audit).Get("/v1/feed").Expect(200)
	}
	reads := s.Get("/v1/secret-reads").Items()
	require.Len(t, reads, 2)
	for _, read := range reads {
		require.Subset(t, read, outcrytest.JSON{"auction_id": open, "key_name": "audit", "route": "feed"})
	}
}

func TestTheFeed(t *testing.T) {
	t.Parallel()
	server := outcrytest.Start(t)
	id := server.Auction(outcrytest.JSON{"reserve_price": 88_777})
	server.Bid(id, outcrytest.JSON{"bidder_id": "ann", "max_amount": 55_444}).Expect(201)

	t.Run("shows each role what it may see", func(t *testing.T) {
		s := server.For(t)
		host, audit := s.As(auth.Host).Get("/v1/feed").Expect(200), s.As(auth.Audit).Get("/v1/feed").Expect(200)
		require.Equal(t, 88_777, host.Int("items.0.data.reserve_price"))
		require.Equal(t, "ann", host.String("items.1.data.bidder_id"))
		require.NotContains(t, string(host.Body), "max_amount")
		require.NotContains(t, string(host.Body), audit.String("items.0.data.secret"))
		require.Equal(t, 55_444, audit.Int("items.1.data.max_amount"))
	})

	t.Run("waits for the next event", func(t *testing.T) {
		s := server.For(t)
		cursor := s.Get("/v1/feed?cursor=now").Expect(200).String("next_cursor")
		require.JSONEq(t, `{"items": [], "next_cursor": null}`, string(s.Get("/v1/feed?cursor="+cursor).Body))
		quiet := s.Get("/v1/feed?wait_ms=20&cursor=" + cursor).Expect(200)
		require.JSONEq(t, `{"items": [], "next_cursor": "`+cursor+`"}`, string(quiet.Body))

		polled := make(chan outcrytest.Reply)
		go func() {
			reply, _ := s.Try(http.MethodGet, "/v1/feed?wait_ms=30000&cursor="+cursor, nil)
			polled <- reply
		}()
		s.Get("/v1/feed?wait_ms=200&cursor=" + cursor).Expect(200) // time for the other to start waiting
		s.Do(http.MethodPut, "/v1/bidders/bob/block", nil).Expect(200)
		event := (<-polled).Expect(200).Items()[0]
		require.Equal(t, "BidderBlocked", event["type"])
		require.NotContains(t, event, "auction_id")
	})

	t.Run("refuses a cursor of another history", func(t *testing.T) {
		s, elsewhere := server.For(t), outcrytest.Start(t)
		cursor := s.Get("/v1/feed").String("items.0.cursor")
		elsewhere.Get("/v1/feed?cursor="+cursor).ExpectCode(409, "CURSOR_UNKNOWN")
		elsewhere.Auction()
		elsewhere.Get("/v1/feed?cursor="+cursor).ExpectCode(409, "CURSOR_UNKNOWN")
		for _, bad := range []string{"7", "!", cursor + "AAAA", "___________________________"} {
			s.Get("/v1/feed?cursor="+bad).ExpectCode(400, "VALIDATION")
		}
	})
}
