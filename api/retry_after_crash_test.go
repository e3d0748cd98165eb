package api_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

// loseReplies has the storing of replies fail, as it does when a node dies just before, until it is undone. The keys
// are then free for a retry at once.
func loseReplies(t *testing.T, s *outcrytest.Server) (undo func()) {
	exec := func(sql string) {
		_, err := s.Pool.Exec(t.Context(), sql)
		require.NoError(t, err)
	}
	exec(`CREATE OR REPLACE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
		CREATE TRIGGER die BEFORE UPDATE OF sealed_reply ON idempotent_replies FOR EACH ROW EXECUTE FUNCTION die()`)
	return func() {
		exec(`DROP TRIGGER die ON idempotent_replies; UPDATE idempotent_replies SET held_until = now()`)
	}
}

func rowsIn(t *testing.T, s *outcrytest.Server, table string) (rows int) {
	require.NoError(t, s.Pool.QueryRow(t.Context(), `SELECT count(*) FROM `+table).Scan(&rows))
	return rows
}

var serverTime = regexp.MustCompile(`"server_time":"[^"]*"`)

func requireSameAnswer(t *testing.T, first, retry outcrytest.Reply) {
	t.Helper()
	require.Equal(t, first.Status, retry.Status, "%s", retry.Body)
	timeless := func(r outcrytest.Reply) string { return serverTime.ReplaceAllString(string(r.Body), "") }
	require.Equal(t, timeless(first), timeless(retry))
}

func TestARetryGetsTheAnswerThatWasLost(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	twice := func(method, path string, body any) outcrytest.Reply {
		t.Helper()
		key, undo := uuid.NewString(), loseReplies(t, s)
		first := s.WithKey(key).Do(method, path, body)
		require.Less(t, first.Status, 300, "%s: %s", path, first.Body)
		undo()
		written := rowsIn(t, s, "events") + rowsIn(t, s, "outages")
		requireSameAnswer(t, first, other.WithKey(key).Do(method, path, body))
		require.Equal(t, written, rowsIn(t, s, "events")+rowsIn(t, s, "outages"), "%s was carried out again", path)
		return first
	}
	post := func(path string, body any) outcrytest.Reply { return twice(http.MethodPost, path, body) }

	for _, lots := range []int{2, 300} { // one commit, and slices
		sale := "/v1/sales/" + post("/v1/sales", apitest.SaleTerms(s, nil)).String("id")
		require.Equal(t, lots, post(sale+"/import", apitest.NumberedLots(lots)).Int("added"))
		post(sale+"/import", "Lot,Title,Reserve\n1,Stool,90\n")
		added := outcrytest.JSON{"lot_number": "900", "title": "Rug", "starting_price": 100}
		lot := "/v1/auctions/" + post(sale+"/lots", outcrytest.JSON{"lots": []any{added}}).String("items.0.id")
		twice(http.MethodPatch, lot, outcrytest.JSON{"lot_number": "901"})
		twice(http.MethodPatch, sale, outcrytest.JSON{"title": "Summer sale"})
		post(sale+"/publish", nil)
		twice(http.MethodPut, sale+"/approvals/ann", outcrytest.JSON{"limit": 5000})
		twice(http.MethodDelete, sale+"/approvals/ann", nil)
		require.Equal(t, lots+1, post(sale+"/pause", nil).Int("lots_changed"))
		post(sale+"/resume", nil)
		post(sale+"/reschedule", outcrytest.JSON{"by_ms": 1000})
		post(sale+"/lower-reserves", outcrytest.JSON{"percent": 10})
		post(sale+"/withdraw", nil)
	}

	terms := outcrytest.JSON{"title": "Clock", "seller_id": "s", "starting_price": 1000, "reserve_price": 1500}
	terms["ends_at"] = s.In(time.Hour)
	id := post("/v1/auctions", terms).String("id")
	auction := "/v1/auctions/" + id
	for i, bidder := range []string{"ann", "ben", "cyd", "dee"} {
		s.Bidder(bidder).Bid(id, outcrytest.JSON{"amount": 1000 + 100*i}).Expect(201)
	}
	post(auction+"/pause", nil)
	post(auction+"/resume", nil)
	post(auction+"/reschedule", outcrytest.JSON{"by_ms": 1000})
	post(auction+"/lower-reserve", outcrytest.JSON{"reserve_price": 0})
	post(auction+"/bids/5/void", outcrytest.JSON{"reason": "a slip"})
	require.Equal(t, 1, post("/v1/bidders/cyd/block-and-void", outcrytest.JSON{"reason": "fraud"}).Int("bid_count"))
	twice(http.MethodDelete, "/v1/bidders/cyd/block", nil)
	post("/v1/outages", outcrytest.JSON{"started_at": s.In(-time.Minute)})
	s.Advance(2 * time.Hour)
	post(auction+"/offer/pay", outcrytest.JSON{"bidder_id": "ben"})

	_, err := s.Pool.Exec(t.Context(), `DELETE FROM idempotent_replies`)
	require.NoError(t, err)
	require.Zero(t, rowsIn(t, s, "effects"), "an effect goes with its key")
}

func TestARetryDoesNotUndoWhatCameAfterItsFirstAttempt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	auction := "/v1/auctions/" + s.Auction()
	undo := loseReplies(t, s)
	first := s.WithKey("pause").Post(auction+"/pause", nil).Expect(200)
	undo()
	s.Post(auction+"/resume", nil).Expect(200)

	requireSameAnswer(t, first, s.WithKey("pause").Post(auction+"/pause", nil))
	require.Equal(t, "live", s.Get(auction).String("status"))
}

func TestAWriteToATableIsStoredWithItsReplyOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	retried := func(method, path string, body any) outcrytest.Reply {
		t.Helper()
		client, undo := s.WithKey(uuid.NewString()), loseReplies(t, s)
		require.GreaterOrEqual(t, client.Do(method, path, body).Status, 500)
		undo()
		reply := client.Do(method, path, body)
		requireSameAnswer(t, reply, client.Do(method, path, body))
		return reply
	}
	key := retried(http.MethodPost, "/v1/keys", outcrytest.JSON{"name": "shop", "role": "host"}).Expect(201)
	s.WithCredential(key.String("key")).Auction()
	s.WithKey("again").Post("/v1/keys", outcrytest.JSON{"name": "shop", "role": "host"}).ExpectCode(409, "NAME_TAKEN")

	hook := retried(http.MethodPost, "/v1/webhooks", outcrytest.JSON{"url": "https://shop.example/hook"}).Expect(201)
	path := "/v1/webhooks/" + hook.String("id")
	secrets := func() (current, previous []byte) {
		const both = `SELECT secret, previous_secret FROM webhook_endpoints`
		require.NoError(t, s.Pool.QueryRow(t.Context(), both).Scan(&current, &previous))
		return current, previous
	}
	original, _ := secrets()
	retried(http.MethodPost, path+"/rotate-secret", nil).Expect(200)
	_, previous := secrets()
	require.Equal(t, original, previous, "the secret that the endpoint knows still signs")
	retried(http.MethodDelete, path, nil).Expect(204)
}

func TestARetryAfterAKillGetsTheFirstAnswer(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := apitest.LiveSale(s, nil, apitest.NumberedLots(150))
	for _, id := range lots {
		s.Bidder("shill").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	}
	doomed := outcrytest.Serve(t, "--database-url", s.DatabaseURL)
	paths, why := []string{"/v1/bidders/shill/block-and-void", sale.Path + "/pause"}, outcrytest.JSON{"reason": "fraud"}
	undo := loseReplies(t, s)
	var first []outcrytest.Reply
	for i, path := range paths {
		first = append(first, doomed.WithKey(fmt.Sprint(i)).Post(path, why).Expect(200))
	}
	require.Equal(t, 150, first[0].Int("bid_count"))
	doomed.Kill()
	undo()
	alone := func() bool { return len(s.Engine.Cluster().View().Nodes) == 1 }
	outcrytest.Eventually(t, "the node is declared dead", alone)

	for i, path := range paths {
		requireSameAnswer(t, first[i], s.WithKey(fmt.Sprint(i)).Post(path, why))
	}
}
