//go:build slow

package sales_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestTheLargestSale(t *testing.T) {
	s := outcrytest.Start(t)
	sale, sheet := apitest.DraftSale(s, nil), apitest.NumberedLots(domain.MaxLots)
	require.Equal(t, domain.MaxLots, sale.Upload("", sheet).Expect(200).Int("added"))
	require.Equal(t, domain.MaxLots, sale.Upload("", sheet).Expect(200).Int("unchanged"))
	require.Contains(t, sale.Upload("", "Lot,Title,Start\nextra,Chair,10\n").Expect(400).String("detail"), "50000")
	require.Equal(t, domain.MaxLots, s.Post(sale.Path+"/publish", nil).Expect(200).Int("lots"))
	require.Equal(t, domain.MaxLots, s.Post(sale.Path+"/pause", nil).Expect(200).Int("lots_changed"))
	require.Equal(t, "1000 paused", apitest.Columns(sale.Lots(), "lot_number", "status")[999])
}
