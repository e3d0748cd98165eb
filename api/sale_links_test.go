package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func (f saleFixture) closes() map[string]string {
	closes := map[string]string{}
	for _, lot := range f.lots() {
		closes[lot["lot_number"].(string)] = lot["ends_at"].(string)
	}
	return closes
}

func TestLinkedLotsKeepOneClose(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := liveSale(s, nil, "Lot,Title,Start,Link Group\n1,a,10,pair\n2,b,10,pair\n3,c,10,\n4,d,10,\n5,e,10,\n")
	path := func(number string) string { return "/v1/auctions/" + lot[number] }
	before := sale.closes()
	closing := func(one, two, three, four string) map[string]string {
		return map[string]string{"1": one, "2": two, "3": three, "4": four, "5": before["5"]}
	}

	s.Do(http.MethodPatch, path("3"), object{"link_group": "pair"}).Expect(200)
	require.Equal(t, closing(before["3"], before["3"], before["3"], before["4"]), sale.closes())

	s.Bidder("ann").Bid(lot["2"], object{"amount": 1000}).Expect(201)
	moved := s.As(auth.Support).Post(path("1")+"/reschedule", object{"by_ms": 60_000}).Expect(200).String("ends_at")
	require.Equal(t, closing(moved, moved, moved, before["4"]), sale.closes())

	refused := s.Do(http.MethodPatch, path("1"), object{"ends_at": before["1"]}).ExpectCode(409, "UNFAIR_TO_BIDDERS")
	require.Contains(t, refused.String("detail"), "lot 2")

	sale.upload("", "Lot,Link Group\n4,pair\n").Expect(200)
	require.Equal(t, closing(moved, moved, moved, moved), sale.closes())
	requireVerified(t, s)
}

func TestALotAddedToAPausedSaleWaitsWithIt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := liveSale(s, nil, "Lot,Title,Start,Link Group\n1,a,10,pair\n")
	s.Post(sale.path+"/pause", nil).Expect(200)
	s.Advance(2 * time.Hour)
	sale.upload("", "Lot,Title,Start,Link Group\n2,b,10,\n3,c,10,pair\n").Expect(200)
	require.Equal(t, []string{"paused", "paused", "paused"}, columns(sale.lots(), "status"))
	added := sale.ids()
	s.Bidder("ann").Bid(added["2"], object{"amount": 1000}).ExpectCode(409, "AUCTION_NOT_LIVE")

	s.Post(sale.path+"/resume", nil).Expect(200)
	s.Settle()
	first := sale.lot(lot["1"]).Time("ends_at")
	require.Equal(t, first.Add(10*time.Second), sale.lot(added["2"]).Time("ends_at"))
	require.Equal(t, first, sale.lot(added["3"]).Time("ends_at"))
	requireVerified(t, s)
}

func TestLinkedLotsStopAndStartTogether(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := liveSale(s, nil, "Lot,Title,Start,Link Group\n1,a,10,pair\n2,b,10,pair\n3,c,10,\n4,d,10,\n")
	statuses := func() []string { s.Settle(); return columns(sale.lots(), "status") }

	s.Post("/v1/auctions/"+lot["1"]+"/pause", nil).Expect(200)
	require.Equal(t, []string{"paused", "paused", "live", "live"}, statuses())
	s.Do(http.MethodPatch, "/v1/auctions/"+lot["3"], object{"link_group": "pair"}).Expect(200)
	require.Equal(t, []string{"paused", "paused", "paused", "live"}, statuses())
	s.Do(http.MethodPatch, "/v1/auctions/"+lot["4"], object{"link_group": "other"}).Expect(200)
	refused := sale.upload("?dry_run=true", "Lot,Link Group\n3,other\n").Expect(422)
	require.Contains(t, string(refused.Body), "lot 4, which is running")
	s.Advance(time.Minute)

	endsAt := s.Post("/v1/auctions/"+lot["2"]+"/resume", nil).Expect(200).String("ends_at")
	require.Equal(t, []string{"live", "live", "live", "live"}, statuses())
	closes := sale.closes()
	require.Equal(t, []string{endsAt, endsAt, endsAt}, []string{closes["1"], closes["2"], closes["3"]})
	requireVerified(t, s)
}
