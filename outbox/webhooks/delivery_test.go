package webhooks_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestAnEndpointGetsItsTypesSignedAndAsInTheInbox(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	all, outcomes := listen(t, s.Client, 200), listen(t, s.Client, 200, "unsold")
	outbid(s.Client)
	s.CatchUp()
	requireNotices(t, inboxes(s.Client, "ann"), all.awaitDrained(s.Client), all.secret)
	require.False(t, all.accepted()[0].signedWith(outcomes.secret))

	id := s.Auction()
	s.Advance(2 * time.Hour)
	calls := outcomes.awaitDrained(s.Client)
	require.Len(t, calls, 1)
	require.Subset(t, calls[0].notice(), JSON{"type": "unsold", "auction_id": id, "bidder_id": nil})
	require.Subset(t, outcomes.awaitAttempts(s.Client, 1)[0],
		JSON{"notice_id": calls[0].notice()["id"], "status": 200.0, "attempt": 1.0})
}

func TestBothSecretsSignUntilTheOverlapEnds(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, 200)
	signs := func(secrets ...string) (valid []bool) {
		outbid(s.Client)
		s.CatchUp()
		calls := r.awaitDrained(s.Client)
		for _, secret := range secrets {
			valid = append(valid, calls[len(calls)-1].signedWith(secret))
		}
		return valid
	}
	second := s.Post(r.path+"/rotate-secret", nil).Expect(200).String("secret")
	require.Equal(t, []bool{true, true}, signs(r.secret, second))
	s.Advance(25 * time.Hour)
	require.Equal(t, []bool{false, true}, signs(r.secret, second))
	third := s.Post(r.path+"/rotate-secret", JSON{"overlap_ms": 0}).Expect(200).String("secret")
	require.Equal(t, []bool{false, true}, signs(second, third))
}

func TestAFailingDeliveryIsTriedForDaysThenDeadUntilResent(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, 500)
	outbid(s.Client)
	began := s.Clock.Now()
	for n := 1; s.Get(r.path).Int("dead") == 0; n++ {
		r.awaitAttempts(s.Client, n)
		if waiting := s.Get(r.path + "/deliveries?status=pending"); len(waiting.Items()) > 0 {
			s.Clock.Advance(max(0, waiting.Time("items.0.next_attempt_at").Sub(s.Clock.Now().Time())))
		}
	}
	require.Greater(t, s.Clock.Now().Sub(began), 51*time.Hour)
	dead := s.Get(r.path + "/deliveries?status=dead").Items()[0]
	require.Subset(t, dead, JSON{"attempts": 15.0, "last_error": "the endpoint answered 500", "next_attempt_at": nil})
	require.Len(t, r.seen(), 15)
	backlog, err := s.Webhooks.Backlog(t.Context())
	require.NoError(t, err)
	require.Equal(t, []int64{0, 1}, []int64{backlog.Pending, backlog.Dead})

	r.status.Store(200)
	require.Equal(t, 1, s.Post(r.path+"/resend", JSON{"delivery_id": dead["id"]}).Expect(200).Int("deliveries"))
	requireNotices(t, []JSON{dead["notice"].(JSON)}, r.awaitDrained(s.Client), r.secret)
	s.Post(r.path+"/resend", JSON{"delivery_id": dead["id"]}).Expect(404)
	require.Len(t, s.Get(r.path+"/attempts?notice_id="+dead["notice"].(JSON)["id"].(string)).Items(), 16)
	require.Empty(t, s.Get(r.path+"/attempts?notice_id="+dead["id"].(string)).Expect(200).Items())
}

func TestAnEndpointThatHangsDelaysNoOtherAndNodesShareTheWork(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	other := s.Join(allowLoopback)
	stuck, sound := listen(t, s.Client, hang), listen(t, other.Client, 200)
	for range 40 { // more than both nodes call at once
		outbid(s.Client)
	}
	s.CatchUp()
	want := inboxes(s.Client, "ann")
	require.Len(t, want, 40)
	requireNotices(t, want, sound.awaitDrained(s.Client), sound.secret)
	stuck.awaitCalls(32)
	require.Empty(t, s.Get(stuck.path+"/attempts").Items())

	require.NoError(t, other.Stop()) // which hands its calls back, uncounted
	stuck.status.Store(200)
	stuck.awaitDrained(s.Client)
	for _, attempt := range stuck.awaitAttempts(s.Client, 40) {
		require.Subset(t, attempt, JSON{"attempt": 1.0, "status": 200.0})
	}
}

func TestANewerOutbidReplacesOneThatWaitsOrIsInFlight(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, hang)
	id := s.Auction(JSON{"preset": "fixed"})
	duel := func(from, to int) {
		var bids []JSON
		for i := from; i < to; i++ {
			bids = append(
				bids,
				JSON{
					"auction_id":      id,
					"bidder_id":       []string{"ann", "bob"}[i%2],
					"idempotency_key": fmt.Sprint(i),
					"amount":          25_000 * (i + 1),
				},
			)
		}
		s.Post("/v1/bids", JSON{"bids": bids}).Expect(200)
		s.CatchUp()
	}
	duel(0, 3)
	r.awaitCalls(2)
	duel(3, 500)
	duel(500, 1000)
	require.Equal(t, 2, s.Get(r.path).Int("pending"))

	r.status.Store(200)
	ann, bob := inboxes(s.Client, "ann"), inboxes(s.Client, "bob")
	require.Len(t, ann, 500)
	requireNotices(t, []JSON{ann[0], ann[len(ann)-1], bob[0], bob[len(bob)-1]}, r.awaitDrained(s.Client), r.secret)
}

func TestAReceiverThatFailsHangsAndRecoversGetsEverythingThoughTheServerIsKilled(t *testing.T) {
	t.Parallel()
	p := outcrytest.Serve(t, "--database-url", pgtest.URL(t), "--webhook-allow", "127.0.0.1", "--webhook-timeout", "2s")
	r := listen(t, p.Client, 500)
	const auctions = 30
	for i := range auctions {
		if i == auctions/3 {
			r.awaitCalls(i)
			r.status.Store(hang)
		}
		if i == 2*auctions/3 {
			r.awaitCalls(auctions/3 + 1)
			p.Kill()
			p = p.Restart()
			r.status.Store(200)
		}
		outbid(p.Client)
	}
	outcrytest.Eventually(t, "every notice is stored", func() bool { return len(inboxes(p.Client, "ann")) == auctions })
	calls := r.awaitDrained(p.Client)
	slices.SortFunc(calls, func(a, b call) int { return slices.Compare(a.body, b.body) })
	calls = slices.CompactFunc(calls, func(a, b call) bool { return slices.Equal(a.body, b.body) })
	requireNotices(t, inboxes(p.Client, "ann"), calls, r.secret)
}

func TestAnEndpointCanAskForAPauseOrAStop(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	busy, gone := listen(t, s.Client, 429), listen(t, s.Client, 410)
	busy.answerWith("Retry-After", "1800")
	outbid(s.Client)
	busy.awaitAttempts(s.Client, 1)
	require.WithinDuration(t, s.Clock.Now().Time().Add(30*time.Minute),
		s.Get(busy.path+"/deliveries").Time("items.0.next_attempt_at"), 3*time.Minute)

	gone.awaitAttempts(s.Client, 1)
	gone.status.Store(200)
	outbid(s.Client)
	s.Advance(time.Hour)
	busy.awaitCalls(3)
	require.Subset(t, s.Get("/v1/webhooks").Items()[1], JSON{"enabled": false, "pending": 2.0})
	s.Do(http.MethodPatch, gone.path, JSON{"enabled": true}).Expect(200)
	require.Len(t, gone.awaitDrained(s.Client), 2)
}

func TestACallWithNoAnswerTimesOut(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback, func(c *node.Config) { c.WebhookTimeout = 50 * time.Millisecond })
	r := listen(t, s.Client, hang)
	outbid(s.Client)
	require.Subset(t, r.awaitAttempts(s.Client, 1)[0], JSON{"status": nil, "error": "no answer within 50ms"})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	moved, target := listen(t, s.Client, 307), listen(t, s.Client, 200, "sold")
	moved.answerWith("Location", target.URL)
	outbid(s.Client)
	require.Contains(t, moved.awaitAttempts(s.Client, 1)[0]["error"], "redirects are not followed")
	require.Empty(t, target.seen())
}

func TestLoopbackIsRefusedAtConnectTimeUnlessItsNameIsAllowed(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	byAddress, byName := listen(t, s.Client, 200), listen(t, s.Client, 200)
	s.Do(http.MethodPatch, byName.path, JSON{"url": strings.Replace(byName.URL, "127.0.0.1", "localhost", 1)}).Expect(
		200,
	)
	require.NoError(t, s.Stop())

	s = s.Join()
	s.Post("/v1/webhooks", JSON{"url": byAddress.URL}).ExpectCode(400, "VALIDATION")
	outbid(s.Client)
	for _, r := range []*receiver{byAddress, byName} {
		require.Contains(t, r.awaitAttempts(s.Client, 1)[0]["error"], "is not a public address")
		require.Empty(t, r.seen())
	}
	require.NoError(t, s.Stop())

	s = s.Join(func(c *node.Config) { c.WebhookAllow = []string{"localhost"} })
	s.Advance(time.Hour)
	require.Len(t, byName.awaitDrained(s.Client), 1)
	byAddress.awaitAttempts(s.Client, 2)
	require.Empty(t, byAddress.seen())
}
