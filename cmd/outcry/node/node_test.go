package node_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestANodeIsReadyOnceStartedAndGoneOnceStopped(t *testing.T) {
	t.Parallel()
	first := outcrytest.Start(t)
	second := first.Join()
	first.Anonymous().Get("/readyz").Expect(http.StatusOK)
	first.CatchUp()

	require.NoError(t, first.Stop())
	_, err := first.Try(http.MethodGet, "/healthz", nil)
	require.Error(t, err)
	second.Anonymous().Get("/readyz").Expect(http.StatusOK)
}

func TestAnOrdinaryNodeHasNoTestClock(t *testing.T) {
	t.Parallel()
	outcrytest.Start(t).Post("/v1/test/clock", outcrytest.JSON{"advance_ms": 1}).Expect(http.StatusNotFound)
}

func TestAnyNodeTakesABidForAnyAuction(t *testing.T) {
	t.Parallel()
	first := outcrytest.Start(t)
	second := first.Join()
	id := first.Auction()
	// One of the two does not own the auction, and must forward.
	first.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)
	second.Bidder("bob").Bid(id, outcrytest.JSON{"amount": 2000}).Expect(http.StatusCreated)
}
