//go:build slow

package api_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/outcrytest"
)

func TestTheLargestSale(t *testing.T) {
	s := outcrytest.Start(t)
	sale, sheet := draftSale(s, nil), numberedLots(domain.MaxLots)
	require.Equal(t, domain.MaxLots, sale.upload("", sheet).Expect(200).Int("added"))
	require.Equal(t, domain.MaxLots, sale.upload("", sheet).Expect(200).Int("unchanged"))
	require.Contains(t, sale.upload("", "Lot,Title,Start\nextra,Chair,10\n").Expect(400).String("detail"), "50000")
	require.Equal(t, domain.MaxLots, s.Post(sale.path+"/publish", nil).Expect(200).Int("lots"))
	require.Equal(t, domain.MaxLots, s.Post(sale.path+"/pause", nil).Expect(200).Int("lots_changed"))
	require.Equal(t, "1000 paused", columns(sale.lots(), "lot_number", "status")[999])
}
