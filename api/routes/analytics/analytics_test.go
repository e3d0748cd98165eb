package analytics_test

import (
	"bytes"
	"encoding/csv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

type object = outcrytest.JSON

func TestAnalyticsAnswerAsJSONAndCSV(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	euros := s.Auction(outcrytest.JSON{"preset": "proxy", "currency": "EUR", "category": "=1+1"})
	s.Auction(outcrytest.JSON{"preset": "proxy", "category": "Maps"})
	s.Bidder("ann").Bid(euros, outcrytest.JSON{"max_amount": 987_654}).Expect(201)
	s.Bidder("bob").Bid(euros, outcrytest.JSON{"amount": 1250}).Expect(201)
	s.Bidder("bob").Bid(euros, outcrytest.JSON{"amount": 1}).Expect(409)
	s.Advance(2 * time.Hour)
	analyst := s.As(auth.Analyst)

	first := analyst.Get("/v1/analytics/results?limit=1").Expect(200)
	require.Equal(t, "EUR", first.String("items.0.currency"))
	require.Equal(t, 1350, first.Int("items.0.hammer"))
	require.Equal(t, 1, first.Int("items.0.sell_through"))
	require.Nil(t, first.Value("items.0.payment_rate"))
	require.Positive(t, first.Int("freshness.commit"))
	require.Zero(t, first.Int("freshness.lag_ms"))
	second := analyst.Get("/v1/analytics/results?limit=1&cursor=" + first.String("next_cursor")).Expect(200)
	require.Equal(t, 1, second.Int("items.0.no_bids"))
	require.Nil(t, second.Value("next_cursor"))
	for _, from := range []string{"1970-01-01", "2020-01-01T02:00:00+02:00"} {
		require.Len(t, analyst.Get("/v1/analytics/results?from="+from).Items(), 2, from)
	}
	require.Equal(t, "BID_TOO_LOW", analyst.Get("/v1/analytics/refusals").Expect(200).String("items.0.code"))
	require.Equal(t, 1350, analyst.Get("/v1/auctions/"+euros+"/price-curve").Expect(200).Int("items.1.price"))

	for path, want := range map[string]map[string]string{
		"/v1/analytics/results?by=category&limit=1&": {"key": "'=1+1", "hammer": "13.50", "offered": "1",
			"payment_rate": ""},
		"/v1/analytics/bids?category=%3D1%2B1&":   {"voided": "0"},
		"/v1/analytics/refusals?":                 {"code": "BID_TOO_LOW", "bids": "1"},
		"/v1/auctions/" + euros + "/price-curve?": {"price": "10.00", "currency": "EUR"},
	} {
		body := analyst.Get(path + "format=csv").Expect(200).Body
		require.NotContains(t, string(body), "9876.54")
		rows, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(body, []byte("\ufeff")))).ReadAll()
		require.NoError(t, err)
		got := map[string]string{}
		for i, name := range rows[0] {
			got[name] = rows[1][i]
		}
		require.Subset(t, got, want, path)
		require.NotEmpty(t, got["as_of"])
	}

	for _, query := range []string{
		"results?from=yesterday", "results?from=2030-01-01T10:00:00Z", "results?from=2030-01-02&until=2030-01-01",
		"results?by=colour",
		"results?seller_id=%00", "results?by=sale&cursor=" + first.String("next_cursor"),
		"bids?until=2030-01-01T10:00:01Z", "refusals?sale_id=7",
	} {
		analyst.Get("/v1/analytics/"+query).ExpectCode(400, "VALIDATION")
	}
}

func TestAnalyticsHonourACurrencyAndALimit(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	s.Auction(object{"currency": "EUR"})
	id := s.Auction(object{"currency": "USD"})
	for _, bid := range []object{
		{"bidder_id": "ann", "amount": 1}, {"bidder_id": "seller", "amount": 1000},
		{"bidder_id": "ann", "amount": 1000}, {"bidder_id": "bob", "amount": 2000},
	} {
		s.Bid(id, bid)
	}
	s.CatchUp()
	lines := s.Get("/v1/analytics/results?currency=EUR").Items()
	require.Len(t, lines, 1)
	require.Equal(t, "EUR", lines[0]["currency"])

	for _, path := range []string{"/v1/analytics/refusals", "/v1/auctions/" + id + "/price-curve"} {
		first := s.Get(path + "?limit=1")
		second := s.Get(path + "?limit=1&cursor=" + first.String("next_cursor"))
		require.Nil(t, second.Value("next_cursor"))
		require.Equal(t, s.Get(path).Items(), append(first.Items(), second.Items()...))
	}
}
