package sales_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestLinkedLotsKeepOneClose(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil,
		"Lot,Title,Start,Link Group\n1,a,10,pair\n2,b,10,pair\n3,c,10,\n4,d,10,\n5,e,10,\n")
	path := func(number string) string { return "/v1/auctions/" + lot[number] }
	before := sale.Closes()
	closing := func(one, two, three, four string) map[string]string {
		return map[string]string{"1": one, "2": two, "3": three, "4": four, "5": before["5"]}
	}

	s.Do(http.MethodPatch, path("3"), object{"link_group": "pair"}).Expect(200)
	require.Equal(t, closing(before["3"], before["3"], before["3"], before["4"]), sale.Closes())

	s.Bidder("ann").Bid(lot["2"], object{"amount": 1000}).Expect(201)
	moved := s.As(auth.Support).Post(path("1")+"/reschedule", object{"by_ms": 60_000}).Expect(200).String("ends_at")
	require.Equal(t, closing(moved, moved, moved, before["4"]), sale.Closes())

	refused := s.Do(http.MethodPatch, path("1"), object{"ends_at": before["1"]}).ExpectCode(409, "UNFAIR_TO_BIDDERS")
	require.Contains(t, refused.String("detail"), "lot 2")

	sale.Upload("", "Lot,Link Group\n4,pair\n").Expect(200)
	require.Equal(t, closing(moved, moved, moved, moved), sale.Closes())
	apitest.RequireVerified(t, s)
}

func TestALotAddedToAPausedSaleWaitsWithIt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, "Lot,Title,Start,Link Group\n1,a,10,pair\n")
	s.Post(sale.Path+"/pause", nil).Expect(200)
	s.Advance(2 * time.Hour)
	sale.Upload("", "Lot,Title,Start,Link Group\n2,b,10,\n3,c,10,pair\n").Expect(200)
	require.Equal(t, []string{"paused", "paused", "paused"}, apitest.Columns(sale.Lots(), "status"))
	added := sale.IDs()
	s.Bidder("ann").Bid(added["2"], object{"amount": 1000}).ExpectCode(409, "AUCTION_NOT_LIVE")

	s.Post(sale.Path+"/resume", nil).Expect(200)
	s.CatchUp()
	first := sale.Lot(lot["1"]).Time("ends_at")
	require.Equal(t, first.Add(10*time.Second), sale.Lot(added["2"]).Time("ends_at"))
	require.Equal(t, first, sale.Lot(added["3"]).Time("ends_at"))
	apitest.RequireVerified(t, s)
}

func TestLinkedLotsStopAndStartTogether(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, "Lot,Title,Start,Link Group\n1,a,10,pair\n2,b,10,pair\n3,c,10,\n4,d,10,\n")
	statuses := func() []string { s.CatchUp(); return apitest.Columns(sale.Lots(), "status") }

	s.Post("/v1/auctions/"+lot["1"]+"/pause", nil).Expect(200)
	require.Equal(t, []string{"paused", "paused", "live", "live"}, statuses())
	s.Do(http.MethodPatch, "/v1/auctions/"+lot["3"], object{"link_group": "pair"}).Expect(200)
	require.Equal(t, []string{"paused", "paused", "paused", "live"}, statuses())
	s.Do(http.MethodPatch, "/v1/auctions/"+lot["4"], object{"link_group": "other"}).Expect(200)
	refused := sale.Upload("?dry_run=true", "Lot,Link Group\n3,other\n").Expect(422)
	require.Contains(t, string(refused.Body), "lot 4, which is running")
	s.Advance(time.Minute)

	endsAt := s.Post("/v1/auctions/"+lot["2"]+"/resume", nil).Expect(200).String("ends_at")
	require.Equal(t, []string{"live", "live", "live", "live"}, statuses())
	closes := sale.Closes()
	require.Equal(t, []string{endsAt, endsAt, endsAt}, []string{closes["1"], closes["2"], closes["3"]})
	apitest.RequireVerified(t, s)
}
