package sales_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func faultPlaces(reply outcrytest.Reply) []string {
	var problem struct {
		Errors []object `json:"errors"`
	}
	reply.ExpectCode(422, "INVALID_SHEET").Decode(&problem)
	return apitest.Columns(problem.Errors, "line", "column")
}

func importCounts(reply outcrytest.Reply) string {
	reply.Expect(200)
	return fmt.Sprintf("+%d ~%d =%d", reply.Int("added"), reply.Int("changed"), reply.Int("unchanged"))
}

func TestImport(t *testing.T) {
	t.Parallel()
	server := outcrytest.Start(t)
	run := func(name string, test func(*testing.T, *outcrytest.Server)) {
		t.Run(name, func(t *testing.T) { test(t, server.For(t)) })
	}

	run("every way of saving gives the same lots, and again changes nothing", func(t *testing.T, s *outcrytest.Server) {
		sale := apitest.DraftSale(s, nil)
		require.Equal(t, "+5 ~0 =0", importCounts(sale.Upload("", lotSheet(t, "excel-unicode.txt"))))
		for _, name := range []string{
			"excel-unicode.txt", "clean.csv", "invaluable.csv", "liveauctioneers-windows.csv",
			"semicolons-decimal-commas.csv", "title-row-and-gaps.csv",
		} {
			require.Equal(t, "+0 ~0 =5", importCounts(sale.Upload("", lotSheet(t, name))), name)
		}
		var want []object
		require.NoError(t, json.Unmarshal([]byte(lotSheet(t, "expected.json")), &want))
		fields := []string{
			"lot_number", "title", "description", "low_estimate", "high_estimate", "starting_price", "reserve_price",
		}
		require.Equal(t, apitest.Columns(want, fields...), apitest.Columns(sale.Lots(), fields...))
		require.Equal(t, slices.Repeat([]string{"1"}, 5), apitest.Columns(sale.Lots(), "sequence"))
	})

	run("all faults come at once and nothing is imported", func(t *testing.T, s *outcrytest.Server) {
		sale := apitest.DraftSale(s, nil)
		for _, query := range []string{"", "?dry_run=true"} {
			require.Equal(t, []string{"2 StartPrice", "3 Title", "4 Reserve Price", "6 LotNum"},
				faultPlaces(sale.Upload(query, lotSheet(t, "four-errors.csv"))))
		}
		require.Equal(t, []string{"2 Consignor", "3 Image", "4 Start"},
			faultPlaces(sale.Upload("",
				"Lot,Title,Start,Consignor,Image\n1,a,1,ann@example.com\n2,b,1,,ftp://img.example/2.jpg\n3,c,\n")))
		sale.Upload("", "").ExpectCode(400, "VALIDATION")
		require.Contains(t, sale.Upload("", "Lot,Title\n").Expect(422).String("detail"), "no lots")
		sale.Upload("?dryrun=true", lotSheet(t, "clean.csv")).Expect(400)
		require.Empty(t, sale.Lots())
	})

	run("a dry run diffs, an absent column stays and an empty cell clears", func(t *testing.T, s *outcrytest.Server) {
		sale := apitest.DraftSale(s, nil)
		sale.Upload("", "Lot,Title,Start,Reserve\n1,Chair,10,20\n2,Rug,10,30\n3,Lamp,10,40\n").Expect(200)
		const sheet = "Lot,Reserve\n1,25\n2,\n"
		diff := sale.Upload("?dry_run=true", sheet)
		require.Equal(t, "+0 ~2 =0", importCounts(diff))
		require.Equal(t, 1, diff.Int("absent"))
		require.Equal(t, object{"field": "reserve_price", "from": 2000.0, "to": 2500.0},
			diff.Object("changes.0.fields.0"))
		require.Equal(t, []string{"2000", "3000", "4000"}, apitest.Columns(sale.Lots(), "reserve_price"))
		sale.Upload("", sheet).Expect(200)
		require.Equal(t, []string{"Chair 2500", "Rug <nil>", "Lamp 4000"},
			apitest.Columns(sale.Lots(), "title", "reserve_price"))
	})

	run("a locale settles an ambiguous amount", func(t *testing.T, s *outcrytest.Server) {
		sale, sheet := apitest.DraftSale(s, nil), "Lot;Title;Start\n1;Chair;1,000\n"
		require.Contains(t, sale.Upload("", sheet).Expect(422).String("errors.0.message"), "locale")
		sale.Upload("?locale=en", sheet).Expect(200)
		require.Equal(t, []string{"100000"}, apitest.Columns(sale.Lots(), "starting_price"))
	})

	run("extra columns are private until marked public", func(t *testing.T, s *outcrytest.Server) {
		const sheet = "Lot,Title,Start,Condition,Shelf\n1,Chair,10,worn,B4\n"
		sale, lot := apitest.LiveSale(s, nil, sheet)
		public := func() string { return string(s.Anonymous().Get(sale.Path + "/lots").Expect(200).Body) }
		require.NotContains(t, public(), "worn")
		require.Equal(t, "B4", sale.Lot(lot["1"]).String("extra.Shelf"))
		require.Equal(t, []string{"1 Colour"}, faultPlaces(sale.Upload("?public_columns=Colour", sheet)))
		sale.Upload("?public_columns=condition", sheet).Expect(200)
		require.Equal(t, "+0 ~0 =1", importCounts(sale.Upload("", sheet)))
		require.Contains(t, public(), "worn")
		require.NotContains(t, public(), "Shelf")
		sale.Upload("?private_columns=Condition", sheet).Expect(200)
		require.NotContains(t, public(), "worn")
	})

	run("a change that is unfair to bids is refused at its line", func(t *testing.T, s *outcrytest.Server) {
		sale, lot := apitest.LiveSale(s, nil, "Lot,Title,Start,Reserve\n1,Chair,10,50\n2,Rug,10,50\n3,Lamp,10,50\n")
		for _, number := range []string{"1", "2"} {
			s.Bidder("ann").Bid(lot[number], object{"amount": 1000}).Expect(201)
		}
		require.Equal(t, []string{"2 Title", "3 Reserve"},
			faultPlaces(sale.Upload("", "Lot,Title,Reserve\n1,Stool,50\n2,Rug,60\n3,Vase,70\n")))
		require.Equal(t, "+0 ~2 =0", importCounts(sale.Upload("", "Lot,Title,Reserve\n2,Rug,40\n3,Vase,70\n")))
		require.Equal(t, []string{"Chair 5000", "Rug 4000", "Vase 7000"},
			apitest.Columns(sale.Lots(), "title", "reserve_price"))
	})

	run("renumbering keeps bids with their item", func(t *testing.T, s *outcrytest.Server) {
		sale, lot := apitest.LiveSale(s, nil, "Lot,SKU,Title,Start\n1,chair,Chair,10\n2,rug,Rug,10\n")
		s.Bidder("ann").Bid(lot["1"], object{"amount": 1000}).Expect(201)
		require.Equal(t, []string{"2 Title"}, faultPlaces(sale.Upload("", "Lot,Title\n1,Rug\n2,Chair\n")))
		require.Equal(t, "+1 ~2 =0",
			importCounts(sale.Upload("", "Lot,SKU,Title,Start\n1,lamp,Lamp,10\n2,chair,Chair,10\n3,rug,Rug,10\n")))
		require.Equal(t, []string{"2 Chair ann", "3 Rug <nil>", "1 Lamp <nil>"},
			apitest.Columns(sale.Lots(), "lot_number", "title", "leader_id"))

		s.Do(http.MethodPatch, "/v1/auctions/"+lot["1"], object{"lot_number": "3"}).Expect(400)
		require.Equal(t, "ann", s.Do(http.MethodPatch, "/v1/auctions/"+lot["1"],
			object{"lot_number": "2A"}).Expect(200).String("leader_id"))
		require.Equal(t, []string{"2 SKU"},
			faultPlaces(apitest.DraftSale(s, nil).Upload("?dry_run=true", "Lot,SKU,Title,Start\n1,rug,Rug,10\n")))
	})
}

func TestASheetThatLostItsLeadingZerosAddsNoLots(t *testing.T) {
	t.Parallel()
	sale := apitest.DraftSale(outcrytest.Start(t), nil)
	sale.Upload("", "lot_number,title,starting_price\n001,Clock,10\n").Expect(200)

	refused := sale.Upload("", "lot_number,title,starting_price\n1,Clock,10\n").Expect(422)

	require.Contains(t, refused.String("errors.0.message"), "leading zeros")
}

func TestTheSameSheetAgainKeepsADetailThatWasAddedSince(t *testing.T) {
	t.Parallel()
	const sheet = "lot_number,title,starting_price,Condition\n1,Clock,10,cracked dial\n"
	sale := apitest.DraftSale(outcrytest.Start(t), nil)
	sale.Upload("", sheet).Expect(200)
	sale.Do("PATCH", "/v1/auctions/"+sale.IDs()["1"], object{"details": object{"Condition": "See the report"}}).
		Expect(200)

	require.Zero(t, sale.Upload("", sheet).Expect(200).Int("changed"))
}
