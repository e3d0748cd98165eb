package sales_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

type object = outcrytest.JSON

func lotSheet(t *testing.T, name string) string {
	data, err := os.ReadFile("../../../internal/sheets/lotsheet/testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

func TestASaleFromSheetToResults(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	premium := []object{{"from": 0, "basis_points": 2500}, {"from": 100_000, "basis_points": 2000}}
	sale := apitest.DraftSale(s, object{"premium": premium})
	require.Equal(t, 5, sale.Upload("", lotSheet(t, "semicolons-decimal-commas.csv")).Expect(200).Int("added"))
	s.Post(sale.Path+"/lots", object{
		"lots": []object{{"lot_number": "3", "title": "=1+1", "starting_price": 500, "consignor_id": "carl"}},
	}).Expect(201)
	lot := sale.IDs()

	s.Anonymous().Get(sale.Path).Expect(404)
	s.Anonymous().Get(sale.Path + "/lots").Expect(404)
	s.Anonymous().Get("/v1/auctions/" + lot["1"]).Expect(404)
	s.Bidder("ann").Bid(lot["1"], object{"amount": 60_000}).Expect(404)

	preview := s.Post(sale.Path+"/publish?dry_run=true", nil).Expect(200)
	require.Equal(t, "draft", preview.String("status"))
	require.Equal(t, 50*time.Second, preview.Time("last_close_local").Sub(preview.Time("first_close_at")))
	require.Regexp(t, `\+0[12]:00$`, preview.String("last_close_local"))
	require.Equal(t, preview.String("last_close_at"),
		s.Post(sale.Path+"/publish", nil).Expect(200).String("last_close_at"))
	s.Post(sale.Path+"/publish", nil).ExpectCode(409, "SALE_PUBLISHED")
	require.Equal(t, []string{"1 <nil>", "2 <nil>", "3 <nil>", "12 <nil>", "12A <nil>", "13 <nil>"},
		apitest.Columns(s.Anonymous().Get(sale.Path+"/lots").Items(), "lot_number", "reserve_price"))

	ann, bob, cy := s.Bidder("ann"), s.Bidder("bob"), s.Bidder("cy")
	ann.Bid(lot["1"], object{"amount": 150_000}).Expect(201)
	ann.Bid(lot["3"], object{"amount": 500}).Expect(201)
	cy.Bid(lot["2"], object{"max_amount": 20_000}).Expect(201)
	bob.Bid(lot["2"], object{"max_amount": 30_000}).Expect(201)
	bob.Bid(lot["13"], object{"amount": 1_000_000}).Expect(201)
	s.Post("/v1/auctions/"+lot["12A"]+"/withdraw", nil).Expect(200)
	s.Advance(2 * time.Hour)

	results := func(query string) outcrytest.Reply {
		return s.As(auth.Analyst).Get(sale.Path + "/results" + query).Expect(200)
	}
	require.Equal(t, []string{"ann 185625", "bob 25625"}, apitest.Columns(results("?by=buyer").Items(), "id", "due"))
	require.Equal(t, 2, s.Post(sale.Path+"/pay", object{"bidder_id": "ann"}).Expect(200).Int("lots_changed"))
	s.Post(sale.Path+"/pay", object{"bidder_id": "ann"}).ExpectCode(409, "NOT_PAYABLE")
	s.Advance(5 * 24 * time.Hour)
	require.Equal(t, "unpaid", results("").String("items.1.status"))
	s.Post("/v1/auctions/"+lot["2"]+"/offer", nil).Expect(200)
	require.Equal(t, "2 offered <nil> <nil>",
		apitest.Columns(results("").Items(), "lot_number", "status", "buyer_id", "price")[1])
	s.Post(sale.Path+"/pay", object{"bidder_id": "cy"}).ExpectCode(409, "NOT_PAYABLE")
	s.Post(sale.Path+"/pay", object{"bidder_id": "cy", "auction_ids": []string{lot["2"], lot["1"]}}).
		ExpectCode(409, "NOT_PAYABLE")
	s.Post(sale.Path+"/pay", object{"bidder_id": "cy", "auction_ids": []string{lot["2"]}}).Expect(200)

	require.Equal(t, []string{
		"1 paid ann 150000 35000", "2 paid cy 20000 5000", "3 paid ann 500 125",
		"12 no_bids <nil> <nil> <nil>", "12A withdrawn <nil> <nil> <nil>", "13 under_reserve <nil> <nil> <nil>",
	}, apitest.Columns(results("").Items(), "lot_number", "status", "buyer_id", "price", "premium"))
	require.Equal(t, []string{"carl 1 1 500", "house 5 2 170000"},
		apitest.Columns(results("?by=consignor").Items(), "id", "lots", "sold", "price"))
	require.Equal(t, "\uFEFFbuyer_id,lots,sold,price,premium,total,due,currency,lot_numbers,"+
		"hammer,tax,paid,owed_back,commission,payout,pending_payout,overdue,overdue_total\n"+
		"ann,2,2,1505.00,351.25,1856.25,0.00,EUR,\"1, 3\",1505.00,0.00,1856.25,0.00,0.00,1505.00,0.00,0,0.00\n"+
		"cy,1,1,200.00,50.00,250.00,0.00,EUR,2,200.00,0.00,250.00,0.00,0.00,200.00,0.00,0,0.00\n",
		string(results("?by=buyer&format=csv").Body))
	require.Contains(t, string(results("?format=csv").Body), "\n3,'=1+1,paid,ann,5.00,")
	book, err := excelize.OpenReader(bytes.NewReader(results("?format=xlsx").Body))
	require.NoError(t, err)
	total, err := book.GetCellValue("Buyers", "F2")
	require.NoError(t, err)
	require.Equal(t, "1856.25", total)
	apitest.RequireVerified(t, s)
}

func TestSaleTerms(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	for cause, fields := range map[string]object{
		"skip it for daylight saving": {"first_close_at": "2061-03-27T02:30"},
		"repeat it":                   {"first_close_at": "2061-10-30 02:30"},
		"time_zone must be":           {"time_zone": "Berlin"},
		"must be in the future":       {"first_close_at": "2001-01-01T10:00"},
		"currency must be":            {"currency": "eur"},
		"premium[0].from":             {"premium": []object{{"from": 5, "basis_points": 1}}},
	} {
		require.Contains(t,
			s.Post("/v1/sales", apitest.SaleTerms(s, fields)).ExpectCode(400, "VALIDATION").String("detail"), cause)
	}

	sale := apitest.DraftSale(s, object{
		"first_close_at": "2061-10-30 01:30", "stagger_ms": 3_600_000, "preset": "flash",
	})
	amend := func(fields object) outcrytest.Reply { return s.Do(http.MethodPatch, sale.Path, fields) }
	amended := amend(object{"rules": object{"max_extensions": 3}}).Expect(200)
	require.Equal(t, "2061-10-29T23:30:00Z", amended.String("first_close_at"))
	require.Equal(t, []int{3, 10_000},
		[]int{amended.Int("rules.max_extensions"), amended.Int("rules.soft_close_window_ms")})

	s.Post(sale.Path+"/publish?dry_run=true", nil).Expect(409)
	sale.Upload("", "Lot,Title,Start\n1,a,1\n2,b,1\n3,c,1\n").Expect(200)
	amend(object{"currency": "USD"}).ExpectCode(409, "SALE_HAS_LOTS")
	require.Equal(t, "2061-10-30T02:30:00+01:00",
		s.Post(sale.Path+"/publish", nil).Expect(200).String("last_close_local"))
	amend(object{"stagger_ms": 0}).ExpectCode(409, "SALE_PUBLISHED")
	require.Equal(t, "Autumn sale", amend(object{"title": "Autumn sale"}).Expect(200).String("title"))
	require.Nil(t, s.Anonymous().Get(sale.Path).Expect(200).Value("seller_id"))
}

func TestLotsAddedByAPI(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, _ := apitest.LiveSale(s, nil, "Lot,Title,Start\n5,Chair,10\n")
	add := func(lots ...object) outcrytest.Reply { return s.Post(sale.Path+"/lots", object{"lots": lots}) }
	rug := object{"lot_number": "1", "title": "Rug", "starting_price": 100}

	refused := add(rug, object{"lot_number": "5", "title": "Lamp", "starting_price": 100},
		object{"lot_number": "6", "starting_price": 100}).Expect(400)
	require.Equal(t, []string{"lots[1].lot_number", "lots[2].title"},
		[]string{refused.String("errors.0.field"), refused.String("errors.1.field")})
	add(object{"lot_number": "7", "title": "Vase", "starting_price": 100, "currency": "USD"}).Expect(400)
	require.Len(t, sale.Lots(), 1)

	require.Equal(t, "live", add(rug).Expect(201).String("items.0.status"))
	sale.Upload("", "Lot,Title,Start\n10,Vase,1\n9,Lamp,1\n").Expect(200)
	require.Equal(t, []string{"5", "1", "9", "10"}, apitest.Columns(sale.Lots(), "lot_number"))
}

func TestALargeSaleIsPagedInClosingOrder(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, sheet, want := apitest.DraftSale(s, nil), "Lot,Title,Start\n", []string{}
	const lots = 1100
	for n := range lots {
		sheet, want = sheet+fmt.Sprintf("%d,Chair,10\n", lots-n), append(want, fmt.Sprint(n+1))
	}
	sale.Upload("", sheet).Expect(200)
	first := s.Get(sale.Path + "/lots?limit=1000")
	rest := s.Get(sale.Path + "/lots?cursor=" + first.String("next_cursor"))
	require.Equal(t, want, apitest.Columns(append(first.Items(), rest.Items()...), "lot_number"))
	require.Nil(t, rest.Value("next_cursor"))
}

func TestTheListOfSalesHidesDrafts(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	apitest.LiveSale(s, object{"title": "Open"}, apitest.NumberedLots(2))
	apitest.DraftSale(s, object{"title": "Draft", "seller_id": "other"})
	s.CatchUp()
	require.Equal(t, []string{"Open 2 <nil>"},
		apitest.Columns(s.Anonymous().Get("/v1/sales").Items(), "title", "lot_count", "seller_id"))
	s.Anonymous().Get("/v1/sales?seller_id=house").Expect(401)
	require.Equal(t, []string{"Open"}, apitest.Columns(s.Get("/v1/sales?seller_id=house").Items(), "title"))
	first := s.Get("/v1/sales?limit=1")
	require.Equal(t, []string{"Draft", "Open"}, apitest.Columns(append(first.Items(),
		s.Get("/v1/sales?cursor="+first.String("next_cursor")).Items()...), "title"))
}

func TestResultsArePagedOnRequest(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, _ := apitest.LiveSale(s, nil, "Lot,Title,Start,Consignor\n2,a,10,ann\n12,b,10,bob\n12A,c,10,cyd\n")
	for _, by := range []string{"lot", "consignor"} {
		path := sale.Path + "/results?by=" + by
		all, first := s.Get(path).Items(), s.Get(path+"&limit=2").Expect(200)
		require.Equal(t, all[:2], first.Items())
		rest := s.Get(path + "&limit=2&cursor=" + first.String("next_cursor")).Expect(200)
		require.Equal(t, all[2:], rest.Items())
		require.Nil(t, rest.Value("next_cursor"))
	}
}

func TestAFaultOfTheWholeSheetStillHasALineAndAColumn(t *testing.T) {
	t.Parallel()
	refused := apitest.DraftSale(outcrytest.Start(t), nil).Upload("", "no header\n").ExpectCode(422, "INVALID_SHEET")
	require.Zero(t, refused.Int("errors.0.line"))
	require.Empty(t, refused.String("errors.0.column"))
}
