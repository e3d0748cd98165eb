package auctions_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

// everyItem follows a list's cursor, two items at a time. The path has a query already.
func everyItem(c outcrytest.Client, path string) (items []object) {
	for cursor := ""; ; {
		page := c.Get(path + "&limit=2&cursor=" + cursor)
		if items = append(items, page.Items()...); page.Value("next_cursor") == nil {
			return items
		}
		cursor = page.String("next_cursor")
	}
}

func TestListingAuctions(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	s.Auction(object{
		"title": "Oak table", "ends_at": s.In(3 * time.Hour), "category": "Furniture", "external_id": "stock-1",
	})
	s.Auction(object{"title": "Oak chair", "ends_at": s.In(time.Hour), "category": "Furniture", "seller_id": "other"})
	s.Auction(object{"title": "Telescope", "ends_at": s.In(2 * time.Hour), "starts_at": s.In(time.Hour)})
	apitest.DraftLot(s)

	for query, titles := range map[string][]string{
		"":                         {"Telescope", "Oak chair", "Oak table"},
		"order=ending":             {"Oak chair", "Telescope", "Oak table"},
		"order=ending&status=live": {"Oak chair", "Oak table"},
		"q=oak+table":              {"Oak table"},
		"category=Furniture":       {"Oak chair", "Oak table"},
		"status=draft":             {},
		"q=clock":                  {},
	} {
		items := everyItem(s.Anonymous(), "/v1/auctions?"+query)
		require.Equal(t, titles, apitest.Columns(items, "title"), query)
		for _, item := range items {
			require.NotContains(t, item, "seller_id")
		}
	}
	for query, title := range map[string]string{
		"seller_id=other": "Oak chair", "external_id=stock-1": "Oak table", "status=draft": "Clock",
	} {
		require.Equal(t, []string{title}, apitest.Columns(everyItem(s.As(auth.Host), "/v1/auctions?"+query), "title"),
			query)
	}
	s.Anonymous().Get("/v1/auctions?seller_id=other").Expect(401)
	s.Bidder("ann").Get("/v1/auctions?external_id=stock-1").Expect(403)
	require.JSONEq(t, `{"items":[],"next_cursor":null}`, string(s.Get("/v1/auctions?status=settled").Body))
}

func TestBidHistoryAndStandings(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c, ann, bob := apitest.ContractOf(t, s), s.Bidder("ann"), s.Bidder("bob")
	first := s.Auction(object{"title": "first"})
	second := s.Auction(object{"title": "second", "ends_at": s.In(30 * 24 * time.Hour)})
	ann.Bid(first, object{"max_amount": 987_654}).Expect(201)
	bob.Bid(first, object{"amount": 876}).Expect(409)
	bob.Bid(first, object{"amount": 2000}).Expect(201)
	bob.Bid(first, object{"max_amount": 3000}).Expect(201)
	ann.Bid(second, object{"amount": 1000}).Expect(201)
	bob.Bid(second, object{"amount": 1100}).Expect(201)
	s.CatchUp()

	history := "/v1/auctions/" + first + "/bids?"
	require.Equal(t, []string{"2 Bidder 1 1000 <nil>", "4 Bidder 2 2100 <nil>", "5 Bidder 2 3100 <nil>"},
		apitest.Columns(everyItem(bob, history), "sequence", "bidder", "price", "bidder_id"))
	require.Equal(t, []string{"5 bob true <nil>", "4 bob true <nil>", "3 bob false BID_TOO_LOW", "2 ann true <nil>"},
		apitest.Columns(everyItem(s.As(auth.Support), history+"order=newest"), "sequence", "bidder_id", "accepted",
			"code"))
	require.NotContains(t, string(c.Holds(t, "GET /v1/auctions/{id}/bids", s.As(auth.Host).Get(history)).Body),
		"amount")
	_, draft := apitest.DraftLot(s)
	ann.Get("/v1/auctions/" + draft + "/bids").Expect(404)

	standings := func(query string) []string {
		return apitest.Columns(everyItem(s.As(auth.Host), "/v1/bidders/ann/auctions?"+query), "title", "standing",
			"you")
	}
	require.Equal(t, []string{"second outbid <nil>", "first leading <nil>"}, standings(""))
	own := c.Holds(t, "GET /v1/bidders/{id}/auctions", ann.Get("/v1/bidders/ann/auctions?standing=leading"))
	require.Equal(t, 987_654, own.Int("items.0.you.max_amount"))

	s.Advance(2 * time.Hour)
	require.Equal(t, []string{"first won <nil>"}, standings("standing=won"))
	s.Advance(4 * 24 * time.Hour)
	s.Do(http.MethodPut, "/v1/bidders/ann/block", nil).Expect(200)
	s.CatchUp()
	require.Equal(t, []string{"first won <nil>"}, standings("standing=won"), "a late payment is still taken")
	require.Equal(t, object{"id": "ann", "strikes": 1.0, "blocked": true}, ann.Get("/v1/bidders/ann").Object(""))
	require.Equal(t, "environment", s.Get("/v1/bidders/ann").String("block.key"), "only a key learns who")
	require.Equal(t, object{"id": "auth0|7", "strikes": 0.0, "blocked": false},
		s.Get("/v1/bidders/auth0%7C7").Object(""))
	require.Contains(t, s.Get("/v1/bidders/ann@shop.example").Expect(400).String("detail"), "e-mail")
}
