//go:build slow

package upgrade

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// A write is a request under an idempotency key, and the answer that the released version gave.
type write struct {
	method, path, key string
	body              any
	answer            outcrytest.Reply
}

func (w write) requireReplayed(t *testing.T, c outcrytest.Client) {
	t.Helper()
	retry := c.WithKey(w.key).Do(w.method, w.path, w.body).Expect(w.answer.Status)
	require.Equal(t, "true", retry.Header.Get("Idempotent-Replayed"), "%s %s under %s", w.method, w.path, w.key)
	require.Empty(t, changes("", w.answer.Value(""), retry.Value("")), "%s %s", w.method, w.path)
}

// keepBidding has a few bidders bid on an auction until stop, which returns the bids that were decided.
func keepBidding(c outcrytest.Client, auction string) (stop func() []write) {
	const bidders, most = 4, 20_000
	var (
		crowd    sync.WaitGroup
		stopped  atomic.Bool
		sent     atomic.Int64
		answered [bidders][]write
	)
	for i := range bidders {
		crowd.Go(func() {
			for n := sent.Add(1); n <= most && !stopped.Load(); n = sent.Add(1) {
				w := write{method: http.MethodPost, path: "/v1/auctions/" + auction + "/bids"}
				w.key = fmt.Sprint("crowd-", n)
				w.body = object{"bidder_id": fmt.Sprint("crowd-", n%50), "amount": 1000 + 60*n}
				var err error
				w.answer, err = c.WithKey(w.key).Try(w.method, w.path, w.body)
				if err != nil || w.answer.Status != http.StatusCreated && w.answer.Status != http.StatusConflict {
					return
				}
				answered[i] = append(answered[i], w)
			}
		})
	}
	return func() (last []write) {
		stopped.Store(true)
		crowd.Wait()
		for _, writes := range answered {
			last = append(last, writes[max(0, len(writes)-50):]...)
		}
		return last
	}
}
