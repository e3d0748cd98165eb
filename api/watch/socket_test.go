package watch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/api/watch"
	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func bidMessage(id, key string, more object) object {
	more["type"], more["id"], more["auction_id"], more["idempotency_key"] = "bid", key, id, key
	return more
}

func requireError(t *testing.T, w *outcrytest.Watcher, message any, status int, says string) outcrytest.Reply {
	t.Helper()
	w.Send(message)
	reply := w.Next("error")
	require.Equal(t, status, reply.Int("status"), "%s", reply.Body)
	require.Contains(t, reply.String("detail"), says)
	return reply
}

// saleOf returns a sale that is still a draft, and its lots.
func saleOf(s *outcrytest.Server, lots int, description string) (sale string, ids []string) {
	sale = "/v1/sales/" + s.Post("/v1/sales", object{
		"title": "Clocks", "seller_id": "seller", "currency": "USD", "time_zone": "UTC",
		"first_close_at": s.In(time.Hour), "stagger_ms": 1000,
	}).Expect(http.StatusCreated).String("id")
	sheet := "lot_number,title,starting_price,description\n"
	for i := range lots {
		sheet += fmt.Sprintf("%d,Clock,10,%s\n", i+1, description)
	}
	s.Post(sale+"/import", sheet).Expect(http.StatusOK)
	s.CatchUp()
	for _, lot := range s.Get(sale + "/lots?limit=1000").Items() {
		ids = append(ids, lot["id"].(string))
	}
	return sale, ids
}

func TestOneSocketFollowsACatalogueOnceItIsPublished(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, ids := saleOf(s, 500, strings.Repeat("tick ", 600)) // far more than may wait for one client
	s.Handshake(path(ids[0])).Expect(http.StatusNotFound)
	s.WithHeader("Accept", watch.EventStream).Get(path(ids[0])).Expect(http.StatusNotFound)
	w := s.Bidder("ann").Watch("/v1/watch")
	require.Equal(t, ids[0], requireError(t, w, object{"type": "subscribe", "auction_ids": ids[:1]},
		http.StatusNotFound, "").String("auction_id"))
	w.Next("ok")

	s.Post(sale+"/publish", nil).Expect(http.StatusOK)
	w.Send(object{"type": "subscribe", "id": "page", "auction_ids": ids})
	for _, id := range ids {
		require.Equal(t, id, w.Next("snapshot").String("auction.id"))
	}
	require.Equal(t, "page", w.Next("ok").String("id"))

	w.Send(object{"type": "unsubscribe", "auction_ids": ids[:499]})
	w.Next("ok")
	require.Equal(t, 1, s.Hub.Stats().Auctions)
	bid(s, ids[0], "ann", "amount", 1000)
	bid(s, ids[499], "ann", "amount", 1000)
	require.Equal(t, ids[499], w.Next("update").String("auction.id"))

	w.Send(object{"type": "subscribe", "auction_ids": ids[499:]})
	require.Equal(t, "leading", w.Next("snapshot").String("auction.you.standing"))
	w.Close()
	outcrytest.Eventually(t, "the hub is empty", func() bool {
		return s.Hub.Stats().Watchers+s.Hub.Stats().Auctions == 0
	})
}

func TestSockets(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	run := func(name string, test func(*testing.T, *outcrytest.Server)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s.For(t))
		})
	}

	run("a bid has the decisions and keys of HTTP", func(t *testing.T, s *outcrytest.Server) {
		id, ann := s.Auction(), s.Bidder("ann")
		w := ann.Watch("/v1/watch")
		w.Send(bidMessage(id, "first", object{"max_amount": 5000}))
		reply := w.Next("decision")
		require.Equal(t, "first", reply.String("id"))
		require.Nil(t, reply.Value("replayed"))
		require.Equal(t, reply.Object("decision"),
			ann.WithKey("first").Bid(id, object{"max_amount": 5000}).Expect(http.StatusCreated).Object(""))

		refused := ann.WithKey("second").Bid(id, object{"amount": 2000}).
			ExpectCode(http.StatusConflict, "ALREADY_LEADING")
		w.Send(bidMessage(id, "second", object{"amount": 2000}))
		reply = w.Next("decision")
		require.True(t, reply.Bool("replayed"))
		require.Equal(t, refused.Object(""), reply.Object("decision"))
		require.Equal(t, "IDEMPOTENCY_MISMATCH",
			requireError(t, w, bidMessage(id, "second", object{"amount": 3000}), 422, "").String("code"))
		requireError(t, w, bidMessage(uuid.NewString(), "k", object{"amount": 3000}), http.StatusNotFound, "")
	})

	run("bids sent ahead of their answers are stamped and decided in order", func(t *testing.T, s *outcrytest.Server) {
		const bids = 1000
		id, w := s.Auction(object{"preset": "fixed"}), s.As(auth.Host).Watch("/v1/watch")
		for i := range bids {
			w.Send(bidMessage(id, fmt.Sprint(i), object{
				"bidder_id": fmt.Sprint("b", i%2), "amount": 1_000_000 + 25_000*i,
			}))
		}
		stamps := make([]time.Time, bids)
		for range bids {
			reply := w.Next("decision")
			require.True(t, reply.Bool("decision.accepted"), "%s", reply.Body)
			i := reply.Int("decision.sequence") - 2
			require.Equal(t, fmt.Sprint(i), reply.String("id"))
			stamps[i] = reply.Time("decision.received_at")
		}
		for i, stamp := range stamps[1:] {
			require.False(t, stamp.Before(stamps[i]))
		}
	})

	run("a bid needs the permission that HTTP needs", func(t *testing.T, s *outcrytest.Server) {
		id := s.Auction()
		asBob := bidMessage(id, "k", object{"bidder_id": "bob", "amount": 1000})
		requireError(t, s.Anonymous().Watch("/v1/watch"), asBob, http.StatusUnauthorized, "")
		for _, c := range []outcrytest.Client{
			s.Bidder("ann"), s.As(auth.Support), s.As(auth.Analyst), s.As(auth.Audit),
		} {
			requireError(t, c.Watch("/v1/watch"), asBob, http.StatusForbidden, "")
		}
		key := s.Post("/v1/keys", object{"name": "short-lived", "role": "host"}).Expect(http.StatusCreated)
		w := s.WithCredential(key.String("key")).Watch("/v1/watch")
		s.Do(http.MethodDelete, "/v1/keys/"+key.String("id"), nil).Expect(http.StatusOK)
		requireError(t, w, asBob, http.StatusUnauthorized, "revoked")
		require.Equal(t, 1, s.Get("/v1/auctions/"+id).Int("sequence"))
	})

	run("a malformed message is named, and the socket goes on", func(t *testing.T, s *outcrytest.Server) {
		id, w := s.Auction(), s.Bidder("mal").Watch("/v1/watch")
		for says, message := range map[string]any{
			"not valid JSON":  `{"type":`,
			"type must be":    object{"type": "shout"},
			"Amount":          bidMessage(id, "k", object{"Amount": 1000}),
			"max_amount":      bidMessage(id, "k", object{"amount": 1000, "max_amount": 0}),
			"idempotency_key": bidMessage(id, "", object{"amount": 1000}),
			"auction_id is":   object{"type": "bid", "idempotency_key": "k", "amount": 1000},
			"auction_ids":     object{"type": "subscribe"},
			"auction_ids[0]":  object{"type": "subscribe", "auction_ids": []string{"lot 1"}},
			"id must be":      object{"type": "subscribe", "id": strings.Repeat("x", 256)},
			"token must be":   object{"type": "token", "token": outcrytest.AdminKey},
		} {
			requireError(t, w, message, http.StatusBadRequest, says)
		}
		require.Equal(t, "k", requireError(t, w, bidMessage(id, "k", object{"amount": "1,000"}), http.StatusBadRequest,
			"amount").String("id"))
		w.Send(bidMessage(id, "k", object{"amount": 1000}))
		require.Equal(t, 2, w.Next("decision").Int("decision.sequence"))
	})

	run("a message over the limit ends the socket", func(t *testing.T, s *outcrytest.Server) {
		w := s.Anonymous().Watch("/v1/watch")
		w.Send(strings.Repeat(" ", watch.MaxMessageBytes+1))
		_, err := w.End()
		require.Equal(t, websocket.StatusMessageTooBig, websocket.CloseStatus(err))
	})

	run("a token's expiry ends its connections, unless it was refreshed", func(t *testing.T, s *outcrytest.Server) {
		id, fresh := s.Auction(), s.Bidder("eve").Credential
		brief := s.WithCredential(s.Post("/v1/tokens", object{"bidder_id": "eve", "ttl_ms": 5000}).String("token"))
		refreshed, socket, stream := brief.Watch("/v1/watch"), brief.Watch(path(id)), brief.Events(path(id))
		refreshed.Send(object{"type": "token", "token": fresh})
		refreshed.Next("ok")
		requireError(t, refreshed, object{
			"type": "token", "token": s.Bidder("bob").Credential,
		}, http.StatusForbidden, "keeps its bidder")
		requireError(t, refreshed, object{"type": "token", "token": fresh + "x"}, http.StatusUnauthorized, "")

		_, err := socket.End()
		require.EqualValues(t, 4401, websocket.CloseStatus(err))
		_, _ = stream.End()
		brief.Handshake(path(id)).Expect(http.StatusUnauthorized)
		refreshed.Send(bidMessage(id, "k", object{"amount": 1000}))
		require.True(t, refreshed.Next("decision").Bool("decision.accepted"))
	})

	run("an anonymous socket signs in", func(t *testing.T, s *outcrytest.Server) {
		id := s.Auction()
		bid(s, id, "ann", "max_amount", 2000)
		w := s.Anonymous().Watch(path(id))
		require.Nil(t, w.Next("snapshot").Value("auction.you"))
		w.Send(object{"type": "token", "token": s.Bidder("ann").Credential})
		require.Equal(t, 2000, w.Next("snapshot").Int("auction.you.max_amount"))
		w.Next("ok")
		bid(s, id, "bob", "max_amount", 3000)
		w.Next("outbid")
	})
}

func TestBidsOverASocketShareTheRateOfHTTP(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Edge.BidderWrites = auth.Rate{PerSecond: 0.001, Burst: 2} })
	id, ann := s.Auction(), s.Bidder("ann")
	w := ann.Watch("/v1/watch")
	ann.Bid(id, object{"amount": 1000}).Expect(http.StatusCreated)
	w.Send(bidMessage(id, "a", object{"max_amount": 2000}))
	w.Next("decision")
	require.Positive(t, requireError(t, w, bidMessage(id, "b", object{"max_amount": 3000}), http.StatusTooManyRequests,
		"").Int("retry_after_ms"))
	ann.Bid(id, object{"max_amount": 3000}).Expect(http.StatusTooManyRequests)
}

func TestABidIsStampedWhenItsLastFragmentArrives(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"preset": "fixed", "rules": object{"clock": "arrival"}})
	conn, _, err := websocket.Dial(t.Context(), s.URL+"/v1/watch?token="+s.Bidder("ann").Credential, nil)
	require.NoError(t, err)
	defer func() { _ = conn.CloseNow() }()
	message, err := conn.Writer(t.Context(), websocket.MessageText)
	require.NoError(t, err)
	_, err = fmt.Fprintf(message, `{"type":"bid","auction_id":%q,"idempotency_key":"k","amount":1000}%s`, id,
		strings.Repeat(" ", 10_000))
	require.NoError(t, err)

	other := s.Bidder("bob").Watch("/v1/watch")
	requireError(t, other, `{`, http.StatusBadRequest, "")
	requireError(t, other, bidMessage(id, "k", object{"amount": -1}), http.StatusBadRequest, "")

	s.Advance(time.Hour) // which would never return if any of those three held up the close
	require.NoError(t, message.Close())
	_, reply, err := conn.Read(t.Context())
	require.NoError(t, err)
	require.Contains(t, string(reply), "AUCTION_CLOSED")
}
