package analytics_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// lines pages through an answer, and gives some figures of each line.
func lines(s *outcrytest.Server, question string, names ...string) (found []string) {
	s.CatchUp()
	for cursor := ""; ; {
		page := s.As(auth.Analyst).Get("/v1/analytics/" + question + "&limit=2&cursor=" + cursor).Expect(200)
		for _, line := range page.Items() {
			var figures []string
			for _, name := range names {
				figures = append(figures, fmt.Sprint(line[name]))
			}
			found = append(found, strings.Join(figures, " "))
		}
		if page.Value("next_cursor") == nil {
			return found
		}
		cursor = page.String("next_cursor")
	}
}

func TestChargesFollowEachCorrection(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{
		"preset": "standard", "quantity": 4, "premium": []object{{"from": 0, "basis_points": 2500}},
		"tax": object{"premium_basis_points": 2000}, "commission": []object{{"from": 0, "basis_points": 1000}},
		"rules": object{"second_chance": "manual"},
	})
	s.Bid(id, object{"bidder_id": "bob", "amount": 1000}).Expect(201)
	s.Bid(id, object{"bidder_id": "ann", "amount": 1500}).Expect(201)
	after := func(action string, body object, want string) {
		t.Helper()
		if action != "" {
			s.Post("/v1/auctions/"+id+"/"+action, body).Expect(200)
		}
		require.Equal(t, []string{want}, lines(s, "results?by=total", "sold", "unpaid", "cancelled",
			"hammer", "premium", "tax", "total", "commission", "payment_rate"))
	}
	s.Advance(2 * time.Hour)
	after("", nil, "1 0 0 6000 1500 300 7800 600 <nil>")
	s.Advance(10 * 24 * time.Hour)
	after("", nil, "0 1 0 0 0 0 0 0 0")
	after("offer/pay", object{"bidder_id": "ann"}, "1 0 0 6000 1500 300 7800 600 1")
	after("correct", object{"price": 1200, "reason": "chipped"}, "1 0 0 4800 1200 240 6240 480 1")
	after("payment/reverse", object{"reason": "bounced"}, "1 0 0 4800 1200 240 6240 480 <nil>")
	after("correct", object{"void_bidder_id": "ann", "reason": "a shill"}, "0 0 1 0 0 0 0 0 <nil>")
	after("offer/pay", object{"bidder_id": "bob"}, "1 0 0 4000 1000 200 5200 400 <nil>")
	require.Equal(t, []string{"bob 5200 1 1"}, lines(s, "results?by=buyer", "key", "total", "bids", "bidders"))
	require.Contains(t, string(s.Get("/v1/analytics/results?by=buyer&format=csv").Body), ",0,10.00,2.00,52.00,4.00,1,")
	after("cancel-sale", object{"reason": "broken"}, "0 0 1 0 0 0 0 0 <nil>")
	require.Empty(t, lines(s, "results?by=buyer", "key"))
}

func TestRankingsCoverEveryLine(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	for i, sold := range []struct {
		buyer, currency string
		price           int
	}{
		{"ann", "USD", 1000}, {"bob", "USD", 3000}, {"cy", "USD", 3000}, {"ann", "USD", 2000}, {"zed", "USD", 9000},
		{"bob", "JPY", 1000},
	} {
		id := s.Auction(object{"preset": "fixed", "seller_id": fmt.Sprint("s", i), "currency": sold.currency})
		s.Bid(id, object{"bidder_id": sold.buyer, "amount": sold.price}).Expect(201)
	}
	s.Advance(2 * time.Hour)
	require.Equal(t, []string{"JPY bob 1000", "USD zed 9000", "USD ann 3000", "USD bob 3000", "USD cy 3000"},
		lines(s, "results?by=buyer&sort=hammer", "currency", "key", "hammer"))
	require.Equal(t, []string{"s4", "s1", "s2", "s3", "s0"},
		lines(s, "results?by=consignor&sort=total&currency=USD", "key"))
	require.Equal(t, []string{"ann 2"}, lines(s, "results?by=buyer&repeat=true&sort=occasions", "key", "occasions"))
	require.Equal(t, []string{"s0", "s3"}, lines(s, "results?by=seller&buyer_id=ann", "key"))
	require.Equal(t, []string{"1"}, lines(s, "bids?currency=JPY", "accepted"))

	unranked := s.Get("/v1/analytics/results?by=buyer&limit=1").String("next_cursor")
	for _, query := range []string{
		"by=buyer&sort=hammer&cursor=" + unranked, "sort=occasions", "repeat=true", "sort=colour",
		"time_zone=Berlin", "time_zone=Local", "time_zone=Asia/Kolkata&from=2030-01-01T00:00:00Z",
	} {
		s.Get("/v1/analytics/results?"+query).ExpectCode(400, "VALIDATION")
	}
}

func TestDaysAreThoseOfTheZone(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	for _, end := range []string{
		"2040-03-31T18:14:59Z", "2040-03-31T18:15:00Z", "2040-03-31T18:30:00Z", "2040-03-31T22:00:00Z",
		"2040-10-27T22:00:00Z", "2040-10-28T22:59:59Z", "2040-10-28T23:00:00Z", // Europe's day of 25 hours
	} {
		s.Auction(object{"starts_at": end[:8] + "20T00:00:00Z", "ends_at": end})
	}
	for question, want := range map[string][]string{
		"by=month":                          {"2040-03-01 4", "2040-10-01 3"},
		"by=month&time_zone=Asia/Kathmandu": {"2040-03-01 1", "2040-04-01 3", "2040-10-01 3"},
		"by=month&time_zone=Asia/Calcutta":  {"2040-03-01 2", "2040-04-01 2", "2040-10-01 3"},
		"by=day&time_zone=CET":              {"2040-03-31 3", "2040-04-01 1", "2040-10-28 2", "2040-10-29 1"},

		"by=seller&time_zone=Europe/Berlin&from=2040-10-28&until=2040-10-29": {"seller 2"},
	} {
		require.Equal(t, want, lines(s, "results?"+question, "key", "lots"), question)
	}
}
