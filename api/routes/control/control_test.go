package control_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

type object = outcrytest.JSON

// requireCause checks the latest event of an auction, and who it says asked for it.
func requireCause(t *testing.T, s *outcrytest.Server, id, eventType, reason string) {
	t.Helper()
	events := s.Get("/v1/auctions/" + id + "/events").Items()
	last := events[len(events)-1]
	require.Equal(t, eventType, last["type"])
	require.Subset(t, last["data"].(object)["cause"], object{"actor": "desk-2", "reason": reason})
}

func because(reason string, fields object) object {
	if fields == nil {
		fields = object{}
	}
	fields["actor"], fields["reason"] = "desk-2", reason
	return fields
}

func TestLiveControlOfAnAuction(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, ann := s.Auction(object{"reserve_price": 5000}), s.Bidder("ann")
	path := "/v1/auctions/" + id
	ends := s.Get(path).Time("ends_at")

	ends = ends.Add(-10 * time.Minute)
	require.Equal(t, ends, s.Post(path+"/reschedule", object{"ends_at": ends}).Expect(200).Time("ends_at"))
	ann.Bid(id, object{"max_amount": 3000}).Expect(201)
	s.Post(path+"/reschedule", object{"by_ms": -1000}).ExpectCode(409, "UNFAIR_TO_BIDDERS")
	s.Post(path+"/reschedule", nil).Expect(400)
	s.Post(path+"/reschedule", because("storm", object{"by_ms": 600_000})).Expect(200)
	requireCause(t, s, id, "AuctionRescheduled", "storm")
	ends = ends.Add(10 * time.Minute)

	s.Post(path+"/resume", nil).ExpectCode(409, "NOT_PAUSED")
	left := ends.Sub(s.As(auth.Support).Post(path+"/pause", because("photo", nil)).Expect(200).Time("paused_at"))
	requireCause(t, s, id, "AuctionPaused", "photo")
	s.Advance(3 * time.Hour)
	s.Bidder("bob").Bid(id, object{"amount": 2000}).ExpectCode(409, "AUCTION_NOT_LIVE")
	resumed := s.Post(path+"/resume", because("fixed", nil)).Expect(200)
	requireCause(t, s, id, "AuctionResumed", "fixed")
	require.WithinDuration(t, resumed.Time("server_time").Add(left), resumed.Time("ends_at"), time.Minute)

	s.Post(path+"/lower-reserve", nil).Expect(400)
	s.Post(path+"/lower-reserve", object{"reserve_price": nil}).Expect(400)
	s.Post(path+"/lower-reserve", object{"reserve_price": 6000}).Expect(409)
	lowered := s.Post(path+"/lower-reserve", because("seller rang", object{"reserve_price": 2500})).Expect(200)
	requireCause(t, s, id, "ReserveLowered", "seller rang")
	require.Equal(t, 1000, lowered.Int("price"))
	require.Equal(t, 2500, ann.Bid(id, object{"max_amount": 3000}).Expect(201).Int("price"))

	require.Equal(t, "withdrawn", s.Post(path+"/withdraw", because("damaged", nil)).Expect(200).String("status"))
	requireCause(t, s, id, "AuctionWithdrawn", "damaged")
	s.Post(path+"/pause", nil).ExpectCode(409, "AUCTION_CLOSED")
}

func TestAmendingIsFairToBidders(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"reserve_price": 5000, "description": "Brass."})
	amend := func(fields object) outcrytest.Reply { return s.Do(http.MethodPatch, "/v1/auctions/"+id, fields) }

	amended := amend(because("typo", object{
		"title": "Sextant", "starting_price": 2000, "rules": object{"max_extensions": 5},
	})).Expect(200)
	require.Equal(t, []any{"Sextant", 2000, 5},
		[]any{amended.String("title"), amended.Int("min_next_bid"), amended.Int("rules.max_extensions")})
	requireCause(t, s, id, "AuctionAmended", "typo")
	require.Equal(t, "titel", amend(object{"titel": "x"}).Expect(400).String("errors.0.field"))
	require.Equal(t, "starting_price", amend(object{"starting_price": "5"}).Expect(400).String("errors.0.field"))

	s.Bidder("ann").Bid(id, object{"amount": 2000}).Expect(201)
	for field, value := range (object{
		"title": "Telescope", "starting_price": 1000, "reserve_price": 6000, "description": nil,
		"ends_at": s.In(time.Minute),
	}) {
		require.Equal(t, field,
			amend(object{field: value}).ExpectCode(409, "UNFAIR_TO_BIDDERS").String("errors.0.field"))
	}
	amended = amend(object{"description": "Brass. One dent.", "reserve_price": nil, "metadata": object{"shelf": 4}}).
		Expect(200)
	require.Nil(t, amended.Value("reserve_price"))
	require.Equal(t, 4, amended.Int("metadata.shelf"))
}

func TestOperatorsActOnOffersAndStrikes(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	lapsing, cancelled := s.Auction(), s.Auction()
	for _, id := range []string{lapsing, cancelled} {
		s.Bidder("bob").Bid(id, object{"max_amount": 2000}).Expect(201)
		s.Bidder("ann").Bid(id, object{"max_amount": 3000}).Expect(201)
	}
	act := func(id, action string, body object) outcrytest.Reply {
		return s.Post("/v1/auctions/"+id+"/"+action, body)
	}
	act(lapsing, "offer/cancel", nil).ExpectCode(409, "NO_OPEN_OFFER")
	s.Advance(2 * time.Hour)

	act(cancelled, "offer/extend", nil).Expect(400)
	act(cancelled, "offer/extend", because("abroad", object{"expires_at": s.In(9 * 24 * time.Hour)})).Expect(200)
	requireCause(t, s, cancelled, "OfferExtended", "abroad")
	s.Advance(5 * 24 * time.Hour)
	act(cancelled, "offer/cancel", because("ill", nil)).Expect(200)
	requireCause(t, s, cancelled, "OfferCancelled", "ill")
	act(cancelled, "strike/remove", nil).ExpectCode(409, "NO_STRIKE")
	act(cancelled, "offer", object{"amount": 2001}).ExpectCode(409, "CANNOT_OFFER")
	require.Equal(t, "bob", act(cancelled, "offer", object{"amount": 1800}).Expect(200).String("offer.bidder_id"))

	act(lapsing, "strike/remove", because("first time", nil)).Expect(200)
	requireCause(t, s, lapsing, "StrikeRemoved", "first time")
	require.Equal(t, "unsold", act(lapsing, "mark-unsold", nil).Expect(200).String("status"))
	act(lapsing, "offer", because("asked", object{"bidder_id": "bob", "amount": 1500})).Expect(200)
	requireCause(t, s, lapsing, "OfferMade", "asked")
	require.Equal(t, 1500, act(lapsing, "offer/pay", object{"bidder_id": "bob"}).Expect(200).Int("settlement.price"))
}

func TestLiveControlOfASale(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	sale, lot := apitest.LiveSale(s, nil, "Lot,Title,Start,Reserve\n1,a,10,100\n2,b,90,100\n3,c,10,\n4,d,10,100\n")
	s.Post("/v1/auctions/"+lot["4"]+"/withdraw", nil).Expect(200)
	s.Bidder("ann").Bid(lot["2"], object{"amount": 9000}).Expect(201)
	changed := func(action string, body object) int {
		defer s.CatchUp()
		return other.Post(sale.Path+"/"+action, body).Expect(200).Int("lots_changed")
	}
	ends := func(number string) time.Time { return sale.Lot(lot[number]).Time("ends_at") }
	planned := ends("1")

	require.Contains(t, s.Post(sale.Path+"/reschedule", object{"by_ms": -60_000}).ExpectCode(409,
		"UNFAIR_TO_BIDDERS").String("detail"), "lot 2")
	require.Equal(t, 3, changed("reschedule", object{"by_ms": 60_000}))
	require.Equal(t, planned.Add(time.Minute), ends("1"))

	require.Equal(t, 3, changed("pause", because("fire alarm", nil)))
	requireCause(t, s, lot["3"], "AuctionPaused", "fire alarm")
	s.Advance(3 * time.Hour)
	require.Equal(t, 3, changed("resume", nil))
	require.WithinDuration(t, planned.Add(3*time.Hour+time.Minute), ends("1"), time.Minute)
	require.Equal(t, 20*time.Second, ends("3").Sub(ends("1")))

	require.Equal(t, 2, changed("lower-reserves", object{"percent": 25}))
	require.Equal(t, []string{"4 10000", "1 7500", "2 9000", "3 <nil>"},
		apitest.Columns(sale.Lots(), "lot_number", "reserve_price"))
	require.Equal(t, 2, s.Post(sale.Path+"/lower-reserves", object{"percent": 100}).Expect(200).Int("lots_changed"))

	require.Equal(t, 3, changed("withdraw", nil))
	s.Post(sale.Path+"/pause", nil).ExpectCode(409, "AUCTION_CLOSED")
	apitest.RequireVerified(t, s)
}

func TestSupportMovesACloseOnlyLater(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := apitest.LiveSale(s, nil, "lot_number,title,starting_price\n1,Clock,10\n")
	support := s.As(auth.Support)

	for _, path := range []string{sale.Path, "/v1/auctions/" + lots["1"]} {
		support.Post(path+"/reschedule", object{"by_ms": -1000}).Expect(403)
		support.Post(path+"/reschedule", object{"by_ms": 1000}).Expect(200)
	}
	support.Post("/v1/auctions/"+lots["1"]+"/reschedule", object{"ends_at": s.In(time.Minute)}).Expect(403)
}

func TestAWinnerWhoseOfferIsCancelledHasNotWon(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, winner := s.Auction(), s.Bidder("ann")
	s.Bidder("bob").Bid(id, object{"amount": 1000}).Expect(201)
	winner.Bid(id, object{"amount": 2000}).Expect(201)
	s.Advance(2 * time.Hour)

	s.Post("/v1/auctions/"+id+"/offer/cancel", nil).Expect(200)

	require.Equal(t, "lost", winner.Get("/v1/auctions/"+id).String("you.standing"))
}
