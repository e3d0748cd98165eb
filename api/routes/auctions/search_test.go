package auctions_test

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// houseSale has twelve lots that close together, and returns their ids by number.
func houseSale(s *outcrytest.Server) (sale string, lots map[string]string) {
	sale = s.Post("/v1/sales", object{
		"title": "Country House Clocks", "seller_id": "house", "currency": "USD", "time_zone": "UTC",
		"first_close_at": s.In(time.Hour), "stagger_ms": 0,
	}).Expect(201).String("id")
	rows := []object{
		{"lot_number": "047", "title": "Bracket clock", "category": "Clocks", "details": object{"Maker": "Tompion"}},
		{"lot_number": "2", "title": "47 silver knives", "category": "Silver"},
		{"lot_number": "3-A", "title": "江戸時代の古伊万里花瓶"},
		{"lot_number": "4", "title": "セイコー腕時計Seiko"},
		{"lot_number": "5", "title": "조선백자 달항아리"},
		{"lot_number": "6", "title": "พระเครื่องโบราณ"},
	}
	for n := 7; n <= 12; n++ {
		rows = append(rows, object{"lot_number": fmt.Sprint(n), "title": "Box"})
	}
	for _, row := range rows {
		row["starting_price"] = 1000
	}
	lots = map[string]string{}
	s.Post("/v1/sales/"+sale+"/lots", object{"lots": rows}).Expect(201)
	for _, lot := range s.Get("/v1/sales/" + sale + "/lots").Items() {
		lots[lot["lot_number"].(string)] = lot["id"].(string)
	}
	s.Post("/v1/sales/"+sale+"/publish", object{}).Expect(200)
	s.CatchUp()
	return sale, lots
}

// numbers pages through a list five at a time.
func numbers(c outcrytest.Client, path string) (found string) {
	for cursor := ""; ; {
		page := c.Get(path + "&limit=5&cursor=" + cursor).Expect(200)
		for _, lot := range page.Items() {
			found += fmt.Sprint(" ", lot["lot_number"])
		}
		if cursor, _ = page.Object("")["next_cursor"].(string); cursor == "" {
			return found
		}
	}
}

func TestSearchFindsWhatPeopleType(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := houseSale(s)
	const all = " 2 3-A 4 5 6 7 8 9 10 11 12 047"
	check := func(s *outcrytest.Server) {
		for text, want := range map[string]string{
			"Lot 47": " 047", "lot no. 047": " 047", "lot47": " 047", "Lot 3a": " 3-A", "lot 3-A": " 3-A", "47": " 2",
			"clocks": " 047", "knife": " 2", "boxes": " 7 8 9 10 11 12", "tompion": " 047",
			"伊万里": " 3-A", "瓶": " 3-A", "時計": " 4", "ｾｲｺｰ": " 4", "seiko": " 4", "백자": " 5", "โบราณ": " 6",
			"country house": all, "country knives": " 2", "house lot 5": " 5", "country sextant": "", "万伊": "",
			"https://auctions.example/auctions/" + lots["5"] + "?from=mail": " 5", "/sales/" + sale: all,
		} {
			found := numbers(s.As(auth.Anonymous), "/v1/auctions?order=ending&q="+url.QueryEscape(text))
			require.Equal(t, want, found, text)
		}
		require.Len(t, s.Get("/v1/sales?q=country+clock").Items(), 1)
		require.Empty(t, s.Get("/v1/sales?q=town").Items())
	}
	check(s)

	t.Log("what an earlier version indexed is indexed again")
	db, err := pgx.Connect(t.Context(), s.DatabaseURL)
	require.NoError(t, err)
	defer db.Close(t.Context())
	_, err = db.Exec(t.Context(), `UPDATE auction_terms SET search = ''; UPDATE sales SET search = '';
		INSERT INTO pending_rebuild DEFAULT VALUES`)
	require.NoError(t, err)
	check(s.Join())
}

func TestALotLeadsToItsSaleAndNeighbours(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := houseSale(s)
	s.Auction(object{"category": "Maps", "ends_at": s.In(time.Minute)})
	ann := s.Bidder("ann")
	for _, number := range []string{"047", "10", "2", "9", "8", "7", "5"} {
		ann.Bid(lots[number], object{"amount": 1000}).Expect(201)
	}
	s.Post("/v1/auctions/"+lots["5"]+"/withdraw", object{"reason": "broken"}).Expect(200)
	s.Advance(10 * time.Minute)

	require.Equal(t, sale, ann.Get("/v1/auctions/"+lots["9"]).String("sale_id"))
	around := "/v1/auctions?sale_id=" + sale + "&after=" + lots["9"]
	require.Equal(t, " 10 11 12 047", numbers(ann, around+"&order=ending"))
	require.Equal(t, " 8 7 6 5 4 3-A 2", numbers(ann, around+"&order=ended"))
	require.Equal(t, "leading", ann.Get(around+"&order=ending").String("items.0.you.standing"))
	require.Equal(t, "none", ann.Get(around+"&order=ending").String("items.1.you.standing"))
	require.Equal(t, " 2 7 8 9 10 047", numbers(ann, "/v1/bidders/ann/auctions?status=open"))
	for query, want := range map[string][]any{
		"": {"Clocks", "Maps", "Silver"}, "limit=1": {"Clocks"}, "status=ended": {"Maps"},
		"sale_id=" + sale: {"Clocks", "Silver"},
	} {
		require.Equal(t, want, ann.Get("/v1/categories?" + query).Expect(200).Object("")["items"], query)
	}
}
