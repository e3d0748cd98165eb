package relay_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
	"outcry/outbox/relay"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = outcrytest.JSON

// duel places bids that each take the lead, in turn on each auction, in one request.
func duel(t *testing.T, s *outcrytest.Server, rounds int, ids ...string) {
	var bids []object
	for _, id := range ids {
		from := s.Get("/v1/auctions/" + id).Int("bid_count")
		for i := from; i < from+rounds; i++ {
			bids = append(bids, object{
				"auction_id": id, "idempotency_key": fmt.Sprint(i),
				"bidder_id": fmt.Sprint("secret-id-", i%2), "amount": 1_000_000 + 25_000*i,
			})
		}
	}
	require.NotContains(t, string(s.Post("/v1/bids", object{"bids": bids}).Expect(http.StatusOK).Body),
		`"accepted":false`)
}

func fixed(s *outcrytest.Server) string {
	return s.Auction(object{"preset": "fixed", "reserve_price": 999_000_000})
}

func relayed(t *testing.T, server *outcrytest.NATS) (events []object) {
	for _, message := range server.Messages(relay.EventsStream) {
		var event object
		require.NoError(t, json.Unmarshal(message.Data, &event))
		require.Equal(t, relay.EventsSubject+event["stream_id"].(string), message.Subject)
		events = append(events, event)
	}
	return events
}

func feed(s *outcrytest.Server) (events []object) {
	for query := ""; ; {
		page := s.As(auth.Host).Get("/v1/feed?limit=1000" + query)
		if len(page.Items()) == 0 {
			return events
		}
		for _, event := range page.Items() {
			delete(event, "cursor")
			events = append(events, event)
		}
		query = "&cursor=" + page.String("next_cursor")
	}
}

// requireTheFeed shows that the stream has every event once, in order, as a host key sees it.
func requireTheFeed(t *testing.T, s *outcrytest.Server, server *outcrytest.NATS) {
	t.Helper()
	s.CatchUp()
	expected := feed(s)
	require.NotEmpty(t, expected)
	require.Equal(t, expected, relayed(t, server))
}

func TestTwoNodesRelayWhatTheFeedShowsAHostKey(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	before := outcrytest.Start(t)
	ids := []string{fixed(before), fixed(before), fixed(before)}
	duel(t, before, 3, ids...)
	require.NoError(t, before.Stop())

	first, second := before.Join(server.Relay), before.Join(server.Relay)
	duel(t, first, 200, ids...)
	duel(t, second, 5, ids...)
	first.Bid(ids[0], object{"bidder_id": "low", "amount": 1}).Expect(http.StatusConflict)
	first.Do(http.MethodPut, "/v1/bidders/low/block", object{"reason": "a test"})
	require.NoError(t, first.Stop())
	duel(t, second, 5, ids...)
	second.Advance(2 * time.Hour)
	requireTheFeed(t, second, server)
}

func TestLosingNATSTouchesNoBidAndLosesOrRepeatsNoEvent(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	server.Kill()
	s := outcrytest.Start(t, server.Relay)
	id := fixed(s)
	duel(t, s, 5, id)
	s.Get("/readyz").Expect(http.StatusOK)
	server.Resume()
	requireTheFeed(t, s, server)

	// Frozen, it stores what it was sent only after the relay has given up on it.
	pool := pgtest.Connect(t, s.DatabaseURL)
	session := func() (pid int) { // A consumer hangs up when a batch fails.
		require.NoError(t, pool.QueryRow(t.Context(), `SELECT coalesce(max(pid), 0) FROM pg_stat_activity
			WHERE datname = current_database() AND application_name LIKE '% nats-events'`).Scan(&pid))
		return pid
	}
	before := session()
	require.NotZero(t, before)
	server.Signal(syscall.SIGSTOP)
	outcrytest.Eventually(t, "the relay has given up", func() bool {
		duel(t, s, 1, id) // A signal takes a moment, in which the first bids may still get through.
		return session() != before
	})
	duel(t, s, 5, id)
	server.Signal(syscall.SIGCONT)
	requireTheFeed(t, s, server)

	duel(t, s, 600, id)
	server.Kill()
	duel(t, s, 5, id)
	server.Resume()
	requireTheFeed(t, s, server)
}

func TestACursorThatWentBackSendsNothingTwice(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	s := outcrytest.Start(t, server.Relay)
	id := fixed(s)
	duel(t, s, 5, id)
	s.CatchUp()
	updates := len(server.Messages(relay.WatchStream))
	require.NoError(t, s.Stop())

	const rewind = `UPDATE outbox_cursors SET position = 0 WHERE consumer LIKE 'nats-%'`
	_, err := pgtest.Connect(t, s.DatabaseURL).Exec(t.Context(), rewind)
	require.NoError(t, err)
	requireTheFeed(t, s.Join(server.Relay), server)
	require.Len(t, server.Messages(relay.WatchStream), updates)
}

func TestWhatNATSAcknowledgedAndThenLostIsSentAgain(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	s := outcrytest.Start(t, server.Relay)
	id := fixed(s)
	s.CatchUp()
	server.Kill()
	earlier := t.TempDir()
	require.NoError(t, os.CopyFS(earlier, os.DirFS(server.Dir)))
	server.Resume()
	duel(t, s, 5, id)
	s.CatchUp()

	server.Kill()
	server.Dir = earlier
	server.Resume()
	duel(t, s, 1, id)
	requireTheFeed(t, s, server)
}

func TestAStreamFromAnotherHistoryMakesTheRelaySkipNothing(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	var expected []object
	for _, auctions := range []int{3, 1} {
		s := outcrytest.Start(t, server.Relay)
		for range auctions {
			fixed(s)
		}
		s.CatchUp()
		expected = append(expected, feed(s)...)
		require.NoError(t, s.Stop())
	}
	require.Len(t, expected, 4)
	require.Equal(t, expected, relayed(t, server))
}

func TestAnEventTooLargeForNATSGoesWithoutItsData(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	s := outcrytest.Start(t, server.Relay)
	images := make([]string, 100)
	for i := range images {
		images[i] = "https://shop.example/" + strings.Repeat("x", 2000)
	}
	id, details := s.Auction(object{"images": images}), object{}
	for i := range 50 {
		details[fmt.Sprint("c", i)] = strings.Repeat("x", 19_000)
	}
	s.Do(http.MethodPatch, "/v1/auctions/"+id, object{"details": details}).Expect(http.StatusOK)
	s.Bid(id, object{"bidder_id": "ann", "amount": 1000}).Expect(http.StatusCreated)
	s.CatchUp()
	events := relayed(t, server)
	require.Len(t, events, 3)
	require.Nil(t, events[1]["data"])
	require.NotNil(t, events[2]["data"])
}

func TestAnEventOverTheStreamsOwnLimitStopsNoOther(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	s := outcrytest.Start(t, server.Relay)
	long := object{"description": strings.Repeat("x", 5000)}
	s.Auction(long)
	s.CatchUp()

	conn, err := nats.Connect(server.URL)
	require.NoError(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	stream, err := js.Stream(t.Context(), relay.EventsStream)
	require.NoError(t, err)
	config := stream.CachedInfo().Config
	config.MaxMsgSize = 2048
	_, err = js.UpdateStream(t.Context(), config)
	require.NoError(t, err)

	s.Bid(s.Auction(long), object{"bidder_id": "ann", "amount": 1000}).Expect(http.StatusCreated)
	s.CatchUp()
	events := relayed(t, server)
	require.Len(t, events, 3)
	require.NotNil(t, events[0]["data"])
	require.Nil(t, events[1]["data"])
	require.NotNil(t, events[2]["data"])
}

func TestWatchSubjectsNameEachLostLeadBySeatAndNeverById(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	s := outcrytest.Start(t, server.Relay)
	ids := []string{fixed(s), fixed(s)}
	s.CatchUp()
	duel(t, s, 4, ids...)
	s.Bid(ids[0], object{"bidder_id": "secret-id-refused", "amount": 1}).Expect(http.StatusConflict)
	s.Advance(2 * time.Hour)

	losses := map[string]int{}
	for _, message := range server.Messages(relay.WatchStream) {
		require.NotContains(t, fmt.Sprint(message.Header, string(message.Data)), "secret-id")
		var update relay.Update
		require.NoError(t, json.Unmarshal(message.Data, &update, json.RejectUnknownMembers(true)))
		losses[update.Outbid]++
	}
	delete(losses, "")
	expected := map[string]int{}
	for _, id := range ids {
		for bidder, lost := range map[string]int{"secret-id-0": 2, "secret-id-1": 1} {
			expected[s.Bidder(bidder).Get("/v1/auctions/"+id+"/watch/snapshot").String("seat")] = lost
		}
	}
	require.Len(t, expected, 4, "a seat is good for one auction")
	require.Equal(t, expected, losses)
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	_, err := relay.Dial("nats://user:hunter2@127.0.0.1:port", "test", nil)
	require.ErrorContains(t, err, "--nats-url")
	require.NotContains(t, err.Error(), "hunter2")
}
