//go:build slow

package upgrade

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestAnOldNodeKilledAMomentAgoIsNoObstacle(t *testing.T) {
	t.Parallel()
	database := pgtest.EmptyURL(t)
	old := outcrytest.Launch(t, released(t, database))
	id := old.Auction()
	old.Bid(id, object{"bidder_id": "ann", "max_amount": 5000}).Expect(http.StatusCreated)
	old.Kill()

	s := outcrytest.Serve(t, "--database-url", database)
	placed := s.Bid(id, object{"bidder_id": "bob", "amount": 2000})
	require.Equal(t, 2100, placed.Expect(http.StatusCreated).Int("price"))
	require.Contains(t, string(s.Get("/v1/outages").Body), "no_owner", "the time without service is on record")
}

// To the database, a node that was cut off is the same as one that was frozen.
func TestAnOldNodeThatWakesAfterTheUpgradeIsKeptOut(t *testing.T) {
	t.Parallel()
	database := pgtest.EmptyURL(t)
	old := outcrytest.Launch(t, released(t, database))
	earlier := old.Auction()
	stop := keepBidding(old.Client, earlier)
	outcrytest.Eventually(t, "bids are flowing", func() bool {
		return old.Get("/v1/auctions/"+earlier).Int("sequence") > 200
	})
	old.Signal(syscall.SIGSTOP)

	s := outcrytest.Start(t, outcrytest.On(database))
	later := s.Auction()
	s.CatchUp()
	state := func() (digest string) {
		require.NoError(t, s.Pool.QueryRow(t.Context(), `SELECT concat_ws(' ',
			(SELECT count(*) FROM events), (SELECT count(*) FROM nodes), (SELECT count(*) FROM set_aside_streams),
			(SELECT count(*) FROM api_keys), (SELECT count(*) FROM webhook_endpoints),
			(SELECT count(*) FROM outages WHERE kind = 'declared'))`).Scan(&digest))
		return digest
	}
	before := state()

	old.Signal(syscall.SIGCONT)
	outcrytest.Eventually(t, "it is told why", func() bool { return strings.Contains(old.Output(), "stop this node") })
	old.Get("/readyz").Expect(http.StatusServiceUnavailable)
	for _, reply := range []outcrytest.Reply{
		old.Get("/v1/auctions/" + later),
		old.Get("/v1/auctions/" + later + "/events"),
		old.Get("/v1/feed"),
		old.Bid(earlier, object{"bidder_id": "zoe", "amount": 1000}),
		old.Post("/v1/keys", object{"name": "late", "role": "host"}),
		old.Post("/v1/webhooks", object{"url": "https://shop.example/late"}),
		old.Post("/v1/outages", object{"started_at": old.In(-time.Minute), "reason": "late"}),
	} {
		require.GreaterOrEqual(t, reply.Status, http.StatusInternalServerError, "%s", reply.Body)
		require.NotEqual(t, "DAMAGED", reply.String("code"))
	}
	answered := stop()
	require.Equal(t, before, state())

	old.Kill()
	for _, bid := range answered {
		bid.requireReplayed(t, s.Client)
	}
	s.CatchUp()
	succeed(t, "verify", "--database-url", database)
}

func TestAnOldNodeThatWasStartingNeverJoins(t *testing.T) {
	t.Parallel()
	// A node fetches its issuer's keys after it has checked the schema, and before it joins.
	fetching := make(chan struct{}, 1)
	issuer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fetching <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(issuer.Close)
	database := pgtest.EmptyURL(t)
	old := outcrytest.Spawn(t, released(t, database,
		"--jwks-url", issuer.URL, "--token-issuer", "shop", "--token-audience", "bids"))
	outcrytest.Eventually(t, "it has checked the schema", func() bool { return len(fetching) > 0 })
	old.Signal(syscall.SIGSTOP)

	outcrytest.Start(t, outcrytest.On(database)).Auction()
	old.Signal(syscall.SIGCONT)
	require.Equal(t, 1, old.Wait())
	require.Contains(t, old.Output(), "stop this node")

	again := outcrytest.Spawn(t, released(t, database))
	require.Equal(t, 1, again.Wait())
	require.Contains(t, again.Output(), "upgrade outcry")
}
