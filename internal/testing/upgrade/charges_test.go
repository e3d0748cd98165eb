//go:build slow

package upgrade

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	for _, lot := range []struct {
		reader           outcrytest.Client
		sale, id, member string
		want             object
	}{
		{c, h.sales[1], h.paidLot, "settlement", charges(60_000, 13_500)},
		{c, h.sales[1], h.dueLot, "offer", charges(1000, 250)},
		{c.Bidder("eve"), h.sales[0], h.lots[0], "you", charges(60_000, 13_500)},
	} {
		require.Equal(t, lot.want, lot.reader.Get("/v1/auctions/"+lot.id).Value(lot.member+".charges"))
		list := lot.reader.Get("/v1/auctions?sale_id=" + path.Base(lot.sale))
		place := slices.IndexFunc(list.Items(), func(item object) bool { return item["id"] == lot.id })
		require.Equal(t, lot.want, list.Value(fmt.Sprintf("items.%d.%s.charges", place, lot.member)))
	}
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
