package sales_test

import (
	"fmt"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func shown(sale apitest.Sale, fields string) string {
	return strings.Join(apitest.Columns(sale.Lots(), strings.Fields(fields)...), "; ")
}

func TestVendorsSheets(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	const all = "lot_number title starting_price "
	for _, c := range []struct{ file, query, fields, want, says string }{
		{"hibid-af360", "", all + "low_estimate high_estimate reserve_price consignor_id quantity",
			"2 Folding chair 200 500 1000 <nil> S11 4; 1 Bench vise 500 4000 6000 3000 S10 1", ""},
		{"liveauctioneers", "", "reserve_price consignor_id images", "15000 C17 []; <nil> C22 []", "image_base_url"},
		{"liveauctioneers", "?image_base_url=https://i.example/", "images",
			"[https://i.example/1_1.jpg https://i.example/1_2.jpg]; [https://i.example/2_1.jpg]", ""},
		{"auctionflex-lead", "", all, "7m Cordless drill 1200", `"field":"increment"`},
		{"saleroom", "", all + "description buy_now_price images",
			"1 Elm stool 4000 Three legs 12000 [https://img.example/1.jpg https://img.example/1b.jpg]", ""},
		{"easylive", "?default_start=50%25", all, "1 A pine blanket box with iron handles 2000", ""},
		{"proxibid", "?default_start=1", all + "quantity", "1 Pallet jack 100 1; 2 Tyres 100 4", ""},
		{"ebay-file-exchange", "", all + "external_id images", "1 Tin robot 999 AB-1 [https://img.example/r.jpg]", ""},
		{"biddingforgood-no-numbers", "", all, "1 Spa day 5000; 2 Golf round 8000", "numbered from 1"},
		{"item-number", "", all + "extra", "101 Spa day 5000 map[Value:200]", ""},
		{"no-reserve-words", "", "reserve_price", "<nil>; <nil>; <nil>; <nil>", ""},
		{"unnamed-helper-column", "", all, "1 Spa day 5000", "#3 is unnamed, and was passed over"},
		{"us-dollars", "", "starting_price", "100000; 2500", ""},
	} {
		t.Run(c.file, func(t *testing.T) {
			sale, sheet := apitest.DraftSale(s.For(t), object{"currency": "USD"}), lotSheet(t, "vendors/"+c.file+".csv")
			if strings.Contains(c.query, "default_start") {
				asks := sale.Upload("", sheet)
				require.Len(t, faultPlaces(asks), 1)
				require.Contains(t, asks.String("detail"), "default_start")
				require.Equal(t, "lot_number", asks.String("columns.0.field"))
			}
			require.Contains(t, string(sale.Upload(c.query, sheet).Expect(200).Body), c.says)
			require.Equal(t, c.want, shown(sale, c.fields))
			require.Contains(t, importCounts(sale.Upload(c.query, sheet)), "+0 ~0 ")
		})
	}
}

func TestALotsOwnRatesAndStepGiveWayToItsSalesAgain(t *testing.T) {
	t.Parallel()
	terms := object{"premium": []object{{"from": 0, "basis_points": 1000}}, "tax": object{"hammer_basis_points": 700}}
	const header = "Lot,Title,Start,Increment,Buyer's Premium,Commission,VAT on premium\n"
	sale, lot := apitest.LiveSale(outcrytest.Start(t), terms, header+"1,Drill,12,5,25%,15,20%\n")
	rates := func() (all []int) {
		reply := sale.Lot(lot["1"])
		for _, path := range []string{
			"rules.increments.0.step", "premium.0.basis_points", "tax.hammer_basis_points", "tax.premium_basis_points",
		} {
			all = append(all, reply.Int(path))
		}
		return all
	}
	require.Equal(t, []int{500, 2500, 700, 2000}, rates())
	require.Equal(t, 1500, sale.Lot(lot["1"]).Int("commission.0.basis_points"))
	sale.Upload("", header+"1,Drill,12,,,,0\n").Expect(200)
	require.Equal(t, []int{50, 1000, 700, 0}, rates())
}

func TestAColumnThatBearsOnMoneyIsNeverDropped(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	const sheet = "Lot,Title,Start,\"Floor, net\",Owner,Price\n1,Vise,5,30,sam,99\n"
	sale := apitest.DraftSale(s, nil)
	stopped := sale.Upload("", sheet)
	require.Equal(t, []string{"1 Floor, net", "1 Owner", "1 Price"}, faultPlaces(stopped))
	require.Equal(t, "undecided 30", stopped.String("columns.3.field")+" "+stopped.String("columns.3.samples.0"))

	query := url.Values{"map": {"Floor, net:reserve_price", "Owner:consignor_id"}, "ignore": {"Price"}}
	require.Equal(t, "ignored", sale.Upload("?"+query.Encode(), sheet).Expect(200).String("columns.5.field"))
	s.Post(sale.Path+"/publish", nil).Expect(200)
	s.Bidder("sam").Bid(sale.IDs()["1"], object{"amount": 500}).ExpectCode(409, "SELLER_CANNOT_BID")
	require.Equal(t, "3000 <nil>", shown(sale, "reserve_price extra"))
}

func TestARowReportsAllItsFaultsAndAColumnEachOnce(t *testing.T) {
	t.Parallel()
	sale := apitest.DraftSale(outcrytest.Start(t), nil)
	const header = "Lot,Title,Start,Reserve,Low Est,High Est,Seller,Qty\n"
	for _, query := range []string{"", "?dry_run=true"} {
		require.ElementsMatch(t, []string{"2 Title", "2 Reserve", "2 High Est", "2 Seller"},
			faultPlaces(sale.Upload(query, header+"1,,10,5,20,10,Ann Lee,1\n")))
		require.ElementsMatch(t, []string{"2 Start", "2 Qty", "2 Title", "2 Seller"},
			faultPlaces(sale.Upload(query, header+"1,,ten,5,,,Ann Lee,x\n")))
	}
	sheet := header
	for n := range 500 {
		sheet += fmt.Sprintf("%d,Chair,$%[1]d,,,,Ann %[1]d\n", n+1)
	}
	refused := sale.Upload("", sheet)
	require.Equal(t, []string{"2 Start", "2 Seller"}, faultPlaces(refused))
	require.Equal(t, 501, refused.Int("errors.1.lines.499"))
}

func TestRowsWithoutNumbersKeepTheirLots(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	const header = "Item Name,Description,Seat,Opening Bid\n"
	sale, lot := apitest.LiveSale(s, nil, header+"Ticket,Stalls,A1,10\nTicket,Stalls,A2,10\nSpa day,For two,,50\n")
	s.Bidder("ann").Bid(lot["1"], object{"amount": 1000}).Expect(201)

	require.Equal(t, "+2 ~1 =2", importCounts(sale.Upload("", header+
		"Golf,,,80\nSpa day,For three,,50\nTicket,Stalls,A0,10\nTicket,Stalls,A2,10\nTicket,Stalls,A1,10\n")))
	require.Equal(t, "1 map[Seat:A1] ann; 2 map[Seat:A2] <nil>; 3 <nil> <nil>; 4 <nil> <nil>; 5 map[Seat:A0] <nil>",
		shown(sale, "lot_number extra leader_id"))

	for _, unclear := range []string{"Ticket,Stalls,B7,10\n", "Spa day,In another town,,50\n"} {
		require.Contains(t, sale.Upload("", header+unclear).Expect(422).String("detail"), "same title")
	}
	require.Equal(t, "+0 ~1 =0", importCounts(sale.Upload("", "SKU,Name,Description\ns-3,Spa day,For three\n")))
	require.Equal(t, "s-3", sale.Lot(lot["3"]).String("external_id"))

	s.Post("/v1/auctions/"+lot["2"]+"/take-down", object{"reason": "a forgery"}).Expect(200)
	require.Equal(t, "+0 ~0 =1", importCounts(sale.Upload("", header+"Ticket,Stalls,A2,10\n")))
}

func TestWhatASpreadsheetDoesToASheetChangesNothing(t *testing.T) {
	t.Parallel()
	sale := apitest.DraftSale(outcrytest.Start(t), nil)
	sale.Upload("?image_base_url=https://i.example", "Lot,Title,Start,Image\n1,Clock,10,1.jpg\n").Expect(200)
	require.Equal(t, "+0 ~0 =1", importCounts(sale.Upload("?default_start=1", "Lot,Title,Image\n1.0,Clock,1.jpg\n")))

	sale.Post(sale.Path+"/lots", object{"lots": []object{
		{"lot_number": "2.0", "title": "A &amp; B", "description": "<p>As stored</p>", "starting_price": 1},
	}}).Expect(201)
	require.Equal(t, "+0 ~0 =1", importCounts(sale.Upload("", "Lot,Title,Desc\n2.0,A &amp; B,<p>As stored</p>\n")))
}

func TestALotAddedLaterTakesItsPlace(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, "Lot,Sale Order,Title,Start\n1,3,A,1\n2,1,B,1\n3,2,C,1\n")
	s.Bidder("ann").Bid(lot["1"], object{"amount": 100}).Expect(201)
	before := sale.Closes()
	sale.Upload("", "Lot,Sale Order,Title,Start\n4,1.5,D,1\n5,1.25,E,1\n6,,F,1\n").Expect(200)
	require.Equal(t, "2; 5; 4; 3; 1; 6", shown(sale, "lot_number"))
	require.Subset(t, sale.Closes(), before)

	sale.Do("PATCH", "/v1/auctions/"+lot["2"], object{"running_order": "2.5"}).Expect(200)
	require.Equal(t, "5; 4; 3; 2; 1; 6", shown(sale, "lot_number"))
	require.Equal(t, []string{"2 Sale Order"}, faultPlaces(sale.Upload("", "Lot,Sale Order\n1,1\n")))
	s.Advance(2 * time.Hour)
	require.True(t, s.Get("/v1/auctions/"+lot["2"]+"/verify").Expect(200).Bool("ok"))
}

func TestListsFollowTheRunningOrderWhenLotsCloseTogether(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, _ := apitest.LiveSale(s, object{"stagger_ms": 0}, "Lot,Seq,Title,Start\n1,10,A,1\n2,9,B,1\n3,9.5,C,1\n")
	s.CatchUp()
	ending := "/v1/auctions?order=ending&sale_id=" + path.Base(sale.Path) + "&"
	for _, list := range []string{sale.Path + "/lots?", ending} {
		first := s.Get(list + "limit=2")
		lots := append(first.Items(), s.Get(list+"cursor="+first.String("next_cursor")).Items()...)
		require.Equal(t, []string{"2", "3", "1"}, apitest.Columns(lots, "lot_number"), list)
	}
}

func TestAnEditedExportRenumbersLotsAndAddsStockNumbers(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lot := apitest.LiveSale(s, nil, "Lot,Title,Start,Premium\n1,Chair,10,20%\n2,Rug,10,\n")
	s.Bidder("ann").Bid(lot["1"], object{"amount": 1000}).Expect(201)
	edit := strings.NewReplacer("1,,Chair", "2,,Chair", "2,,Rug", "1,,Rug",
		",,,"+lot["1"], "s-1,,,"+lot["1"], "20%", "")
	sheet := edit.Replace(string(s.Get(sale.Path + "/lots/export").Expect(200).Body))

	require.Equal(t, "+0 ~2 =0", importCounts(sale.Upload("", sheet)))
	require.Equal(t, "2 Chair ann s-1 []; 1 Rug <nil> <nil> []",
		shown(sale, "lot_number title leader_id external_id premium"))
	require.Equal(t, []string{"2 external_id"}, faultPlaces(sale.Upload("", strings.Replace(sheet, "s-1", "s-2", 1))))
	other := apitest.DraftSale(s, nil)
	require.Equal(t, []string{"2 SKU"}, faultPlaces(other.Upload("", "SKU,Name,Start\ns-1,Rug,1\n")))
	s.Do("PATCH", "/v1/auctions/"+lot["2"], object{"external_id": "s-1"}).ExpectCode(409, "EXTERNAL_ID_TAKEN")
	s.Do("PATCH", "/v1/auctions/"+lot["1"], object{"external_id": "s-2"}).Expect(400)
}

func TestAnUnsoldItemsStockNumberRelistsIt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	const sheet = "SKU,Name,Start\ns-1,Rug,1\n"
	_, unsold := apitest.LiveSale(s, nil, sheet)
	s.Advance(2 * time.Hour)
	next := apitest.DraftSale(s, nil)
	token := next.Upload("?dry_run=true", sheet).Expect(200).String("preview")
	require.Equal(t, unsold["1"], next.Upload("?preview="+token, sheet).Expect(200).String("changes.0.relists"))
	require.Equal(t, "s-1 "+unsold["1"], shown(next, "external_id relisted_from"))
	require.Equal(t, "+0 ~0 =1", importCounts(next.Upload("", sheet)))
}

func TestOnlyWhatWasPreviewedIsImported(t *testing.T) {
	t.Parallel()
	sale := apitest.DraftSale(outcrytest.Start(t), nil)
	const sheet = "Name,Start\nChair,10\n"
	preview := func() string { return "?preview=" + sale.Upload("?dry_run=true", sheet).Expect(200).String("preview") }
	stale := preview()
	sale.Upload("", "Name,Start\nRug,10\n").Expect(200)
	sale.Upload(stale, sheet).ExpectCode(409, "PREVIEW_STALE")
	fresh := preview()
	require.Equal(t, "+1 ~0 =0", importCounts(sale.Upload(fresh, sheet)))
	sale.Upload(fresh, sheet).ExpectCode(409, "PREVIEW_STALE")
}

func TestImportingAnExportChangesNothing(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	awkward := []string{
		"=1+1", "'-", "- a\r\n- b", " ", "N/A", "1.0", "<p>x</p>", "&amp;", "Total", `"`, ";", "\t@", "é😀", "_x000D_",
		"\x01", "007", "1.2E+11", ",", "|", "Lot",
	}
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 1, 3).Draw(t, "parts"), "")
	}).Filter(func(s string) bool { return strings.TrimSpace(s) != "" })
	ids := []string{"", "-", "17.0", "none", "007"}
	tiers := []object{{"from": 0, "basis_points": 25}, {"from": 1234, "basis_points": 0}}
	for i, currency := range []string{"EUR", "JPY", "KWD"} {
		sale, lots := apitest.DraftSale(s, object{"currency": currency}), []object{}
		for n := range 60 {
			draw := func(k int) string { return text.Example(1000*i + 10*n + k) }
			lots = append(lots, object{
				"lot_number": fmt.Sprint(n/3, []string{"", ".0", "a"}[n%3]), "title": draw(0), "description": draw(1),
				"category": draw(2), "link_group": draw(3), "consignor_id": ids[n%5], "running_order": ids[n%4],
				"details":        object{"Reserve": draw(4)},
				"extra":          object{"Reserve": draw(5), []string{"a", "A "}[n%2]: draw(6)},
				"starting_price": 1000 + n, "reserve_price": 999_999_999_999_999 * (n % 2), "quantity": 1 + (n+1)%2*n,
				"images":  []string{"https://i.example/a,https://b", "https://i.example/c d;"}[:n%3],
				"premium": tiers[:n%3],
				"rules":   object{"increments": []object{{"from": 0, "step": 1250}, {"from": 2500, "step": 7}}[:1+n%2]},
			})
		}
		lots[0]["description"], lots[0]["tax"] = strings.Repeat("long ", 9000), object{"premium_basis_points": 2000}
		s.Post(sale.Path+"/lots", object{"lots": lots}).Expect(201)
		for _, format := range []string{"csv", "xlsx"} {
			file := s.Get(sale.Path + "/lots/export?format=" + format).Expect(200).Body
			reply := sale.Upload("?dry_run=true", string(file))
			require.Equal(t, "+0 ~0 =60", importCounts(reply), "%s %s: %q", currency, format, reply.Value("changes"))
		}
	}
}
