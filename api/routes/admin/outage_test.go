package admin_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestALotThatIsResumedWithinAnOutageIsExtended(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	path := "/v1/auctions/" + s.Auction(object{"ends_at": s.In(time.Minute)})
	s.Post(path+"/pause", nil).Expect(200)
	outage := s.Post("/v1/outages", object{"started_at": s.In(0), "ended_at": s.In(10 * time.Minute)}).Expect(201)
	s.Post(path+"/pause", nil).Expect(409) // the owner looks at the lot while its clock stands

	resumed := s.Post(path+"/resume", nil).Expect(200)

	require.Greater(t, resumed.Time("ends_at"), outage.Time("ended_at").Add(2*time.Minute))
	s.Advance(11 * time.Minute)
	require.Equal(t, "live", s.Get(path).String("status"))
	apitest.RequireVerified(t, s)
}

func TestAPausedLotKeepsItsPlaceWhenAnOutageMovesItsSale(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, object{"first_close_at": s.In(time.Minute), "stagger_ms": 600_000},
		"Lot,Title,Start\n1,a,10\n2,b,10\n3,c,10\n")
	s.Post("/v1/auctions/"+lot["2"]+"/pause", nil).Expect(200)
	s.Post("/v1/outages", object{"started_at": s.In(-20 * time.Minute)}).Expect(201)

	s.Post("/v1/auctions/"+lot["2"]+"/resume", nil).Expect(200)

	s.Advance(time.Second)
	closes := sale.Closes()
	require.Less(t, closes["1"], closes["2"])
	require.Less(t, closes["2"], closes["3"])
	require.Greater(t, closes["1"], s.In(20*time.Minute))
	apitest.RequireVerified(t, s)
}
