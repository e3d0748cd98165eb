package gateway_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestAGatewayHidesAListingThatIsTakenDown(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.Auction(object{"title": "Call 555-0100"})
	s.CatchUp()
	watcher := s.watch("", id)
	s.Post("/v1/auctions/"+id+"/take-down", object{"reason": "a phone number"}).Expect(http.StatusOK)
	watcher.Until(func(m outcrytest.Reply) bool { return m.Value("auction.taken_down") == true })
	for _, bidder := range []string{"", "ann"} {
		require.NotContains(t, string(s.as(bidder).Watch(path(id)).Next("snapshot").Body), "555-0100")
	}
}
