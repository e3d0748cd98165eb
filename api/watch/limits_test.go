package watch_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/api/watch"
	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func TestAConnectionFollowsNoMoreThanItsLimit(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, ids := saleOf(s, watch.MaxAuctions, "")
	s.Post(sale+"/publish", nil).Expect(http.StatusOK)
	oneMore, w := s.Auction(), s.Anonymous().Watch("/v1/watch")
	requireError(t, w, object{
		"type": "subscribe", "auction_ids": append(slices.Clip(ids), oneMore),
	}, http.StatusBadRequest, "1 to 1000")
	w.Send(object{"type": "subscribe", "auction_ids": ids})
	require.Len(t, w.Until(func(m outcrytest.Reply) bool { return m.String("type") != "snapshot" }),
		watch.MaxAuctions+1)
	requireError(t, w, object{
		"type": "subscribe", "auction_ids": []string{oneMore},
	}, http.StatusTooManyRequests, "may follow 1000")
}

func TestEachSubscriptionCountsAsARead(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Edge.BidderReads = auth.Rate{PerSecond: 0.001, Burst: 3} })
	ids, w := []string{s.Auction(), s.Auction(), s.Auction()}, s.Bidder("ann").Watch("/v1/watch")
	require.Equal(t, "RATE_LIMITED", requireError(t, w, object{"type": "subscribe", "auction_ids": ids},
		http.StatusTooManyRequests, "").String("code"))
}
