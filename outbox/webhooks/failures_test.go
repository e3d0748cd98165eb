package webhooks_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestFailuresAreCountedByTypeAndADisabledEndpointIsNotResentTo(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, http.StatusTeapot, "won", "lost")
	id := s.Auction()
	for i, bidder := range []string{"ann", "bob", "cat"} {
		s.Bidder(bidder).Bid(id, JSON{"amount": 1000 * (i + 1)}).Expect(201)
	}
	s.Advance(2 * time.Hour)
	outcrytest.Eventually(t, "all three have failed", func() bool {
		failures := s.Get(r.path + "/failures").Items()
		return len(failures) == 2 && failures[0]["deliveries"] == 2.0
	})
	require.Equal(t, []JSON{
		{"type": "lost", "deliveries": 2.0, "error": "the endpoint answered 418"},
		{"type": "won", "deliveries": 1.0, "error": "the endpoint answered 418"},
	}, s.Get(r.path+"/failures").Items())

	s.Do(http.MethodPatch, r.path, JSON{"enabled": false}).Expect(200)
	s.Post(r.path+"/resend", nil).ExpectCode(409, "ENDPOINT_DISABLED")
	r.status.Store(http.StatusOK)
	s.Do(http.MethodPatch, r.path, JSON{"enabled": true}).Expect(200)
	s.Post(r.path+"/resend", nil).Expect(200)
	outcrytest.Eventually(t, "nothing fails", func() bool { return len(s.Get(r.path+"/failures").Items()) == 0 })
}
