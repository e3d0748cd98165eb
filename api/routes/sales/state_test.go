package sales_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestASaleSaysWhatItsLotsAreDoing(t *testing.T) {
	t.Parallel()
	type object = outcrytest.JSON
	s := outcrytest.Start(t)
	sale := "/v1/sales/" + s.Post("/v1/sales", object{
		"title": "Clocks", "seller_id": "house", "currency": "USD", "time_zone": "UTC",
		"starts_at": s.In(time.Hour), "first_close_at": s.In(3 * time.Hour), "stagger_ms": 1000,
	}).Expect(201).String("id")
	var lots []object
	for i := range 3 {
		lots = append(lots, object{"lot_number": fmt.Sprint(i), "title": "Clock", "starting_price": 1000})
	}
	added := s.Post(sale+"/lots", object{"lots": lots}).Expect(201)
	own, other := added.String("items.0.id"), added.String("items.1.id")
	requireState := func(want string) {
		t.Helper()
		s.CatchUp()
		require.Equal(t, want, s.Get(sale).String("state"))
		require.Equal(t, want, s.Get("/v1/sales").String("items.0.state"))
	}
	requireState("draft")
	s.Post(sale+"/publish", nil).Expect(200)
	requireState("upcoming")
	s.Advance(2 * time.Hour)
	s.Bidder("bob").Bid(other, object{"amount": 1000}).Expect(201)
	s.Bidder("ann").Bid(other, object{"amount": 2000}).Expect(201)
	s.Post("/v1/auctions/"+own+"/pause", nil).Expect(200)
	requireState("open")
	s.Post(sale+"/pause", nil).Expect(200)
	requireState("paused")

	together := object{"paused_at": s.Get("/v1/auctions/" + other).String("paused_at")}
	require.Equal(t, 2, s.Post(sale+"/resume", together).Expect(200).Int("lots_changed"))
	require.Equal(t, "paused", s.Get("/v1/auctions/"+own).String("status"), "it was paused for its own reason")
	s.Post(sale+"/resume", together).ExpectCode(409, "NOT_PAUSED")
	s.Post(sale+"/resume", nil).Expect(200)
	s.Advance(2 * time.Hour)
	requireState("ended")

	require.Empty(t, s.Get("/v1/auctions?awaiting=operator").Items(), "the winner still has time")
	s.Advance(5 * 24 * time.Hour)
	for _, more := range []string{"", "&order=ending", "&q=clock", "&seller_id=house"} {
		waiting := s.Get("/v1/auctions?awaiting=operator" + more)
		require.Len(t, waiting.Items(), 1, more)
		require.Equal(t, "ann", waiting.String("items.0.struck_id"))
	}
	s.Post("/v1/auctions/"+other+"/mark-unsold", nil).Expect(200)
	s.CatchUp()
	require.Empty(t, s.Get("/v1/auctions?awaiting=operator").Items())
}
