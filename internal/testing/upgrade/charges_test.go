//go:build slow

package upgrade

import (
	"net/http"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// The released version kept a premium in its sale's stream alone: here 25% up to 50,000, and 10% beyond.

func charges(hammer, premium float64) object {
	return object{"hammer": hammer, "premium": premium, "tax": 0.0, "total": hammer + premium}
}

// requireCharges reads each lot from its stream, and from the tables through a list.
func (h *history) requireCharges(t *testing.T, c outcrytest.Client) {
	require.Equal(t, charges(60_000, 13_500), c.Get("/v1/auctions/"+h.paidLot).Value("settlement.charges"))
	require.Equal(t, charges(1000, 250), c.Get("/v1/auctions/"+h.dueLot).Value("offer.charges"))
	require.Equal(t, charges(60_000, 13_500), c.Bidder("eve").Get("/v1/auctions/"+h.lots[0]).Value("you.charges"))

	listed := c.Get(h.sales[1] + "/lots")
	require.Equal(t, charges(60_000, 13_500), listed.Value("items.0.settlement.charges"))
	require.Equal(t, charges(1000, 250), listed.Value("items.3.offer.charges"))
	open := c.Bidder("eve").Get("/v1/auctions?order=ending&sale_id=" + path.Base(h.sales[0]))
	require.Equal(t, charges(60_000, 13_500), open.Value("items.0.you.charges"))
	require.Len(t, c.Get("/v1/bidders/fay/auctions?standing=won").Items(), 1)

	require.Subset(t, figuresOf(c, h.sales[1]), charges(61_000, 13_750))
}

func (h *history) requireChargesOnLaterCloses(t *testing.T, s *outcrytest.Server) {
	s.CatchUp()
	require.Equal(t, charges(70_000, 14_500), s.Get("/v1/auctions/"+h.lots[0]).Value("offer.charges"))
	require.Subset(t, figuresOf(s.Client, h.sales[0]), charges(71_000, 14_750))
	for _, lot := range []string{h.lots[0], h.paidLot, h.dueLot} {
		requireVerifies(t, s.Get("/v1/auctions/"+lot+"/export").Expect(http.StatusOK).Body)
	}
}

func figuresOf(c outcrytest.Client, salePath string) object {
	return c.Get("/v1/analytics/results?sale_id=" + path.Base(salePath)).Items()[0]
}

func requireVerifies(t *testing.T, export []byte) {
	file := filepath.Join(t.TempDir(), "auction.jsonl")
	require.NoError(t, os.WriteFile(file, export, 0o600))
	succeed(t, "verify", file)
}
