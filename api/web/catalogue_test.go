package web_test

import (
	"fmt"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// publishSale returns a sale of clocks that close a minute apart, and its lots by number.
func publishSale(s *outcrytest.Server, title string, count int, more ...object) (sale string, lots map[int]string) {
	terms := object{
		"title": title, "seller_id": "house", "currency": "USD", "time_zone": "UTC",
		"first_close_at": s.In(30 * time.Minute), "stagger_ms": 60_000,
	}
	for _, fields := range more {
		maps.Copy(terms, fields)
	}
	sale, lots = s.Post("/v1/sales", terms).Expect(201).String("id"), map[int]string{}
	var rows []object
	for n := 1; n <= count; n++ {
		category := []string{"Even", "Odd"}[n%2]
		rows = append(rows, object{
			"lot_number": fmt.Sprint(n), "title": "Clock", "category": category, "starting_price": 1000,
		})
	}
	s.Post("/v1/sales/"+sale+"/lots", object{"lots": rows}).Expect(201)
	for i, lot := range s.Get("/v1/sales/" + sale + "/lots?limit=1000").Items() {
		lots[i+1] = lot["id"].(string)
	}
	s.Post("/v1/sales/"+sale+"/publish", object{}).Expect(200)
	s.CatchUp()
	return sale, lots
}

var listedID = regexp.MustCompile(`<li [^>]*id="(?:lot|sale)-([^"]+)"`)

// listed follows a list to its end.
func (v visitor) listed(path string) (ids []string) {
	v.t.Helper()
	for {
		page := v.get(200, path).text
		for _, found := range listedID.FindAllStringSubmatch(page, -1) {
			ids = append(ids, found[1])
		}
		next := nextPage.FindStringSubmatch(page)
		if next == nil {
			return ids
		}
		path = html.UnescapeString(next[1])
	}
}

func TestEveryLotAndSaleCanBeReachedInOrder(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := publishSale(s, "Spring sale", 190, object{"stagger_ms": 3_600_000})
	ann := s.Bidder("ann")
	for n := 1; n <= 190; n++ {
		s.Bid(lots[n], object{"bidder_id": "ann", "amount": 1000}).Expect(201)
	}
	s.Advance(70 * time.Hour) // 70 have closed, and two full pages are open.
	span := func(from, to, step int) (ids []string) {
		for n := from; n != to+step; n += step {
			ids = append(ids, lots[n])
		}
		return ids
	}
	v := newVisitor(t, s)
	v.get(303, "/?token="+ann.Credential)
	open, ended := span(71, 190, 1), span(70, 1, -1)
	for path, want := range map[string][]string{
		"/": open, "/?show=ended": ended, "/?show=all": slices.Concat(open, ended), "/?show=upcoming": nil,
		"/?q=clocks": slices.Concat(open, ended), "/?q=spring": slices.Concat(open, ended), "/?q=Lot+47": {lots[47]},
		"/?category=Odd": span(71, 189, 2), "/?show=all&closing=day": span(71, 94, 1),
		"/sales/" + sale: span(1, 190, 1), "/sales/" + sale + "?category=Even": span(2, 190, 2),
		"/my/bids?standing=leading": open,
	} {
		require.Equal(t, want, v.listed(path), path)
	}
	mine := v.listed("/my/bids")
	require.Equal(t, open, mine[:len(open)])
	require.ElementsMatch(t, ended, mine[len(open):])
	require.Contains(t, v.get(200, "/?show=ended").text, "Won, to pay")
	for _, page := range []string{"/auctions/" + lots[5], "/sales/" + sale} {
		require.Equal(t, page, v.get(303, "/?q="+url.QueryEscape(s.URL+page)).Header.Get("Location"))
	}

	sales := []string{sale}
	for range 55 {
		another, _ := publishSale(s, "Weekly sale", 1)
		sales = append(sales, another)
	}
	require.ElementsMatch(t, sales, v.listed("/sales"))
	require.Equal(t, sales[:1], v.listed("/sales?q=spring"))
}
