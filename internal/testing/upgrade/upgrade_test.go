//go:build slow

package upgrade

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestThisVersionTakesOverFromTheReleasedOne(t *testing.T) {
	t.Parallel()
	database := pgtest.EmptyURL(t)
	old := outcrytest.Launch(t, released(t, database, "--webhook-allow", "127.0.0.1"))
	other := outcrytest.Launch(t, released(t, database, "--webhook-allow", "127.0.0.1"))
	h := &history{Client: old.Client, t: t}
	hooks := receiveWebhooks(h)
	shop := object{"name": "shop", "role": "host"}
	hostKey := h.do(http.StatusCreated, http.MethodPost, "/v1/keys", shop).String("key")

	crowded := h.Auction(object{"ends_at": h.In(day), "rules": object{"max_jump_steps": 0}})
	stop := keepBidding(other.Client, crowded)
	h.auctionsAndOffers()
	h.voidsAndBlocks()
	h.salesOpenAndClosed()
	for _, command := range [][]string{{"serve", "--listen", "127.0.0.1:0"}, {"verify"}} {
		output, code := outcrytest.Run(t, append(command, "--database-url", database)...)
		require.Equal(t, 1, code, output)
		require.Contains(t, output, "Stop every node of that version, then start this one")
	}
	h.outage()
	long := h.longStream()
	crowdsBids := stop()
	require.NotEmpty(t, crowdsBids)
	require.Zero(t, other.Interrupt())

	pool := pgtest.Connect(t, database)
	count := func(sql string) (n int) {
		require.NoError(t, pool.QueryRow(t.Context(), sql).Scan(&n))
		return n
	}
	outcrytest.Eventually(t, "the released version has caught up", func() bool {
		return !regexp.MustCompile(`"commits":[1-9]`).Match(h.Get("/v1/lag").Expect(http.StatusOK).Body) &&
			count(`SELECT count(*) FROM webhook_deliveries`) == 0
	})
	require.Positive(t, count(`SELECT count(*) FROM snapshots WHERE era > 0`))
	reads, outages, calls := h.reads(long, crowded), h.Get("/v1/outages").Items(), hooks.count()
	longExport := h.Get("/v1/auctions/" + long + "/export").Expect(http.StatusOK).Body
	require.Zero(t, old.Interrupt())

	s := outcrytest.Start(t, outcrytest.On(database), func(c *node.Config) { c.WebhookAllow = []string{"127.0.0.1"} })
	s.CatchUp()
	events := count(`SELECT count(*) FROM events`)
	everyReadAgrees := func(t *testing.T) {
		mayChange := h.mayChange()
		for _, r := range reads {
			r.assertAgrees(t, s.For(t).Client, mayChange)
		}
	}
	t.Run("every read agrees", everyReadAgrees)
	t.Run("the premium is charged", func(t *testing.T) { h.requireCharges(t, s.For(t).Client) })
	t.Run("also after a rebuild", func(t *testing.T) {
		succeed(t, "rebuild", "--database-url", database)
		everyReadAgrees(t)
		h.requireCharges(t, s.For(t).Client)
	})
	t.Run("outages are kept", func(t *testing.T) {
		now := s.For(t).Get("/v1/outages").Items()
		for _, was := range outages {
			require.True(t, slices.ContainsFunc(now, func(is object) bool { return changes("", was, is) == nil }), was)
		}
	})
	t.Run("old retries get their answers, and nothing happens twice", func(t *testing.T) {
		for _, w := range slices.Concat(h.writes, crowdsBids) {
			w.requireReplayed(t, s.For(t).Client)
		}
		first := s.For(t).WithKey("0").Bid(long, object{"bidder_id": "long-0", "amount": 1000})
		require.Equal(t, 2, first.Expect(http.StatusCreated).Int("sequence"))
		s.CatchUp()
		require.Equal(t, events, count(`SELECT count(*) FROM events`))
		require.Equal(t, calls, hooks.count())
	})
	t.Run("old exports verify", func(t *testing.T) {
		exports := [][]byte{longExport}
		for _, r := range reads {
			if strings.HasSuffix(r.path, "/export") {
				exports = append(exports, r.answer.Body)
			}
		}
		for _, export := range exports {
			requireVerifies(t, export)
		}
	})
	t.Run("open auctions go on and close", func(t *testing.T) {
		s := s.For(t)
		carryOn(t, s, s.WithCredential(hostKey), h, long)
		h.requireChargesOnLaterCloses(t, s)
		for _, id := range h.open {
			outcrytest.Eventually(t, "the old secret signs Bob's win", func() bool { return hooks.won(id, "bob") })
		}
	})
	t.Run("the database verifies", func(t *testing.T) { succeed(t, "verify", "--database-url", database) })
	t.Logf("compared %d reads and %d retries, over %d events", len(reads), len(h.writes)+len(crowdsBids), events)
}

// carryOn relies on each kind of state that the released version left:
// maxima, blocks, limits, links, offers and timers.
func carryOn(t *testing.T, s *outcrytest.Server, host outcrytest.Client, h *history, long string) {
	bid := func(auction, bidder string, amount int) outcrytest.Reply {
		return host.Bid(auction, object{"bidder_id": bidder, "amount": amount})
	}
	require.False(t, bid(h.open[0], "bob", 4000).Expect(http.StatusCreated).Bool("leading"))
	for _, id := range h.open {
		bid(id, "mallory", 6000).ExpectCode(http.StatusConflict, "BIDDER_BLOCKED")
		bid(id, "bob", 6000).Expect(http.StatusCreated)
	}
	bid(long, "bob", 80_000).Expect(http.StatusCreated)
	bid(h.lots[1], "eve", 60_000).ExpectCode(http.StatusConflict, "OVER_SPENDING_LIMIT")
	host.Post("/v1/auctions/"+h.offered+"/offer/pay", object{"bidder_id": "ann"}).Expect(http.StatusOK)

	endOf := func(auction string) time.Time { return s.Get("/v1/auctions/" + auction).Time("ends_at") }
	end := endOf(h.lots[0])
	s.Advance(end.Sub(s.Clock.Now().Time()) - 100*time.Second)
	s.Do(http.MethodPut, h.sales[0]+"/approvals/bob", object{}).Expect(http.StatusOK)
	bid(h.lots[0], "bob", 70_000).Expect(http.StatusCreated)
	s.CatchUp()
	require.True(t, endOf(h.lots[1]).After(end), "a linked lot is extended too")

	s.Advance(time.Hour)
	for _, id := range slices.Concat(h.open, []string{long, h.lots[0]}) {
		require.Equal(t, "bob", s.Get("/v1/auctions/"+id).String("outcome.winner_id"))
	}
}

// A receiver keeps the webhooks whose signatures hold.
type receiver struct {
	sync.Mutex
	notices []object
}

func receiveWebhooks(h *history) *receiver {
	r, server := &receiver{}, httptest.NewUnstartedServer(nil)
	secret := h.do(http.StatusCreated, http.MethodPost, "/v1/webhooks", object{
		"url": "http://" + server.Listener.Addr().String(), "types": []string{"won", "sold", "unsold"},
	}).String("secret")
	signatures, err := standardwebhooks.NewWebhook(secret)
	require.NoError(h.t, err)
	server.Config.Handler = http.HandlerFunc(func(_ http.ResponseWriter, call *http.Request) {
		var notice object
		body, _ := io.ReadAll(call.Body)
		if signatures.VerifyIgnoringTimestamp(body, call.Header) == nil && json.Unmarshal(body, &notice) == nil {
			r.Lock()
			defer r.Unlock()
			r.notices = append(r.notices, notice)
		}
	})
	server.Start()
	h.t.Cleanup(server.Close)
	return r
}

func (r *receiver) count() int {
	r.Lock()
	defer r.Unlock()
	return len(r.notices)
}

func (r *receiver) won(auction, bidder string) bool {
	r.Lock()
	defer r.Unlock()
	return slices.ContainsFunc(r.notices, func(n object) bool {
		return n["type"] == "won" && n["auction_id"] == auction && n["bidder_id"] == bidder
	})
}
