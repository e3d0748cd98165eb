package webhooks_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// crowded opens an auction on which so many bidders have each bid once.
func crowded(s *outcrytest.Server, bidders int) string {
	id := s.Auction(JSON{"preset": "fixed", "ends_at": s.In(time.Hour)})
	var bids []JSON
	for n := range bidders {
		bids = append(bids, JSON{
			"auction_id": id, "idempotency_key": "k", "bidder_id": fmt.Sprint("b", n), "amount": 1_000_000 + n*25_000,
		})
	}
	s.Post("/v1/bids", JSON{"bids": bids}).Expect(200)
	return id
}

func TestACrowdedCloseIsQueuedInSmallStepsAndEveryEndpointGetsAllOfIt(t *testing.T) {
	t.Parallel()
	const bidders, endpoints = 400, 6
	s := outcrytest.Start(t, allowLoopback)
	var receivers []*receiver
	for range endpoints {
		receivers = append(receivers, listen(t, s.Client, http.StatusOK, "lost"))
		s.Do(http.MethodPatch, receivers[len(receivers)-1].path, JSON{"enabled": false}).Expect(200)
	}
	crowded(s, bidders+1)
	s.Advance(2 * time.Hour)
	for _, r := range receivers {
		require.Equal(t, bidders, s.Get(r.path).Int("pending"), "the backlog counts")
	}
	var rows, largest int
	outcrytest.Eventually(t, "the backlog is unpacked", func() bool {
		require.NoError(t, s.Pool.QueryRow(t.Context(), `
			SELECT sum(n), max(n)
			FROM (SELECT count(*) n FROM webhook_deliveries GROUP BY xmin::text) transactions`).Scan(&rows, &largest))
		return rows == bidders*endpoints
	})
	require.LessOrEqual(t, largest, 1000)

	for _, r := range receivers {
		s.Do(http.MethodPatch, r.path, JSON{"enabled": true}).Expect(200)
	}
	for _, r := range receivers {
		told := map[any]bool{}
		for _, c := range r.awaitDrained(s.Client) {
			told[c.notice()["bidder_id"]] = true
		}
		require.Len(t, told, bidders)
	}
}

func TestAnUnrelatedNoticeOvertakesACrowd(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, hang, "withdrawn")
	s.Post("/v1/auctions/"+crowded(s, 300)+"/withdraw", nil).Expect(200)
	r.awaitCalls(1)

	// The crowd's calls hang and the rest of them wait, so only overtaking can bring this one.
	lone := crowded(s, 1)
	s.Post("/v1/auctions/"+lone+"/withdraw", nil).Expect(200)
	outcrytest.Eventually(t, "the lone notice is sent", func() bool {
		return slices.ContainsFunc(r.seen(), func(c call) bool { return c.notice()["auction_id"] == lone })
	})
	require.LessOrEqual(t, len(r.seen()), 16)
}

func TestAnOutbidFromTheBacklogLeavesANewerOneInPlace(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, http.StatusOK, "outbid")
	s.Do(http.MethodPatch, r.path, JSON{"enabled": false}).Expect(200)
	outbid(s.Client)
	s.CatchUp()
	before := s.Get(r.path + "/deliveries").Items()
	_, err := s.Pool.Exec(t.Context(), `
		INSERT INTO webhook_backlog (rank, queued_at, endpoints, ids, notice_ids, sequences, payloads)
		SELECT 2, queued_at, ARRAY[endpoint_id], ARRAY[id],
			ARRAY[gen_random_uuid()], ARRAY[sequence - 1], ARRAY['{}'::bytea]
		FROM webhook_deliveries`)
	require.NoError(t, err)
	outcrytest.Eventually(t, "the backlog is unpacked", func() bool { return s.Get(r.path).Int("pending") == 1 })
	require.Equal(t, before, s.Get(r.path+"/deliveries").Items())
}
