package control_test

import (
	"maps"
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

const day = 24 * time.Hour

var (
	rates = object{
		"premium":    []object{{"from": 0, "basis_points": 2500}},
		"tax":        object{"hammer_basis_points": 0, "premium_basis_points": 2000},
		"commission": []object{{"from": 0, "basis_points": 1000}},
	}
	reasoned = object{"reason": "asked"}
)

func with(base, more object) object {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func bid(s *outcrytest.Server, id, bidderID string, amounts object) int {
	return s.Bid(id, with(amounts, object{"bidder_id": bidderID})).Expect(201).Int("sequence")
}

// previewOf returns the body that does exactly what its dry run has shown.
func previewOf(s *outcrytest.Server, path string, body object) object {
	dryRun := s.Post(path, with(body, object{"dry_run": true})).Expect(200)
	return with(body, object{"preview": dryRun.String("preview")})
}

func TestChargesStandBesideThePrice(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := apitest.LiveSale(s, with(rates, object{"terms": "Sold as seen."}), apitest.NumberedLots(3))
	path := func(number string) string { return "/v1/auctions/" + lots[number] }
	s.Do(http.MethodPatch, path("1"), object{"quantity": 4}).Expect(200)
	s.Do(http.MethodPatch, path("2"), object{"premium": []object{}}).Expect(200)
	s.Do(http.MethodPatch, path("3"), object{"premium": []object{}}).Expect(200)
	require.Equal(t, 2500, s.Do(http.MethodPatch, path("3"), object{"premium": nil}).Int("premium.0.basis_points"))
	s.Do(http.MethodPut, sale.Path+"/approvals/ben", object{"tax_exempt": true}).Expect(200)
	bid(s, lots["1"], "ann", object{"amount": 1500})
	bid(s, lots["2"], "ann", object{"amount": 1000})
	bid(s, lots["3"], "ben", object{"amount": 1000})

	owed := object{"hammer": 6000.0, "premium": 1500.0, "tax": 300.0, "total": 7800.0}
	asAnn := s.Bidder("ann").Get(path("1"))
	require.Equal(t, owed, asAnn.Object("you.charges"))
	require.NotContains(t, string(asAnn.Body)+string(s.Anonymous().Get(sale.Path).Body), "commission")
	raise := object{"premium": []object{{"from": 0, "basis_points": 2600}}}
	s.Do(http.MethodPatch, sale.Path, raise).ExpectCode(409, "UNFAIR_TO_BIDDERS")
	s.Do(http.MethodPatch, sale.Path, object{"terms": "Other terms."}).ExpectCode(409, "UNFAIR_TO_BIDDERS")
	s.Do(http.MethodDelete, sale.Path+"/approvals/ben", nil).Expect(204)

	s.Advance(2 * time.Hour)
	require.Equal(t, owed, s.Get(path("1")).Object("offer.charges"))
	require.Nil(t, s.Anonymous().Get(path("1")).Value("offer.charges"))
	require.Equal(t, 1250, s.Get(path("3")).Int("offer.charges.total"), "the exemption under which he bid")

	s.Post(path("1")+"/offer/extend", object{"expires_at": s.In(9 * day)}).Expect(200)
	s.Advance(5 * day)
	s.Do(http.MethodPut, sale.Path+"/approvals/ann", object{"tax_exempt": true}).Expect(200)
	s.Post(sale.Path+"/pay", object{"bidder_id": "ann", "total": 7500}).ExpectCode(409, "TOTAL_MISMATCH")
	paid := s.Post(sale.Path+"/pay", object{"bidder_id": "ann", "total": 8500}).Expect(200)
	require.Equal(t, 2, paid.Int("lots_changed"))

	s.Do(http.MethodPatch, sale.Path, object{"premium": []object{}}).Expect(200)
	require.Equal(t, 7500, s.Get(path("1")).Int("settlement.charges.total"), "what was paid stays")
	require.Equal(t, 1000, s.Get(path("3")).Int("purchase.charges.total"))
	apitest.RequireVerified(t, s)
}

func TestAShillFoundAfterThePayment(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(rates)
	path := "/v1/auctions/" + id
	bid(s, id, "ann", object{"max_amount": 9000})
	bid(s, id, "shill", object{"max_amount": 5000})
	s.Advance(2 * time.Hour)

	void := with(reasoned, object{"void_bidder_id": "shill"})
	beforePayment := previewOf(s, path+"/correct", void)
	s.Post(path+"/offer/pay", object{"bidder_id": "ann", "total": 6760}).Expect(200)
	s.Post(path+"/correct", beforePayment).ExpectCode(409, "PREVIEW_STALE")
	s.Post(path+"/correct?dry_run=true", void).Expect(200)
	require.Equal(t, 5200, s.Get(path).Int("settlement.price"))

	retried, body := s.WithKey("once"), previewOf(s, path+"/correct", void)
	for range 2 {
		corrected := retried.Post(path+"/correct", body).Expect(200)
		require.Equal(t, []string{"ann 1000 5460"},
			apitest.Columns([]object{corrected.Object("correction")}, "buyer_id", "price", "owed_back"))
		require.Equal(t, 5200, corrected.Int("outcome.price"))
	}
	require.Equal(t, 5460, s.Bidder("ann").Get(path).Int("you.owed_back"))
	require.NotContains(t, string(s.Anonymous().Get(path).Body), "ann")
	s.Post(path+"/cancel-sale", nil).Expect(400)
	require.Equal(t, "cancelled", s.Post(path+"/cancel-sale", reasoned).Expect(200).String("status"))
	s.CatchUp()
	require.Len(t, s.Get("/v1/auctions?status=cancelled").Items(), 1)
	apitest.RequireVerified(t, s)
}

func TestTheOlderDryRunsArePromisesToo(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	bid(s, id, "ann", object{"max_amount": 9000})
	for i, shill := range []string{"sid", "sue"} {
		sequence := bid(s, id, shill, object{"max_amount": 5000})
		path := "/v1/auctions/" + id + "/bids/" + strconv.Itoa(sequence) + "/void"
		if i == 1 {
			path = "/v1/bidders/sue/block-and-void"
		}
		stale := previewOf(s, path, reasoned)
		rival := bid(s, id, "ben", object{"max_amount": 6000})
		s.Post(path, stale).ExpectCode(409, "PREVIEW_STALE")
		s.Post("/v1/auctions/"+id+"/bids/"+strconv.Itoa(rival)+"/void", reasoned).Expect(200)
		s.Bid(id, object{"bidder_id": "cyd", "amount": 1}).Expect(409)
		s.Post(path, stale).Expect(200) // its effect is the same again
	}

	sale := apitest.DraftSale(s, nil)
	sale.Upload("", apitest.NumberedLots(2)).Expect(200)
	stale := previewOf(s, sale.Path+"/publish", object{})
	sale.Upload("", apitest.NumberedLots(3)).Expect(200)
	s.Post(sale.Path+"/publish", stale).ExpectCode(409, "PREVIEW_STALE")
	fresh := previewOf(s, sale.Path+"/publish", object{})
	s.Do(http.MethodPut, sale.Path+"/approvals/ann", nil).Expect(200)
	s.Advance(time.Minute)
	s.Post(sale.Path+"/publish", fresh).Expect(200)
}

func TestRelisting(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	first := s.Auction(rates, object{"external_id": "stock-1", "currency": "EUR", "reserve_price": 1000})
	path := "/v1/auctions/" + first
	again := object{
		"title": "Again", "seller_id": "seller", "starting_price": 1, "external_id": "stock-1", "currency": "EUR",
	}
	bid(s, first, "ann", object{"amount": 1000})
	for range 2 { // open, and then won
		s.Post(path+"/relist", reasoned).ExpectCode(409, "CANNOT_RELIST")
		s.Post("/v1/auctions", with(again, object{"ends_at": s.In(day)})).ExpectCode(409, "EXTERNAL_ID_TAKEN")
		s.Advance(2 * time.Hour)
	}
	s.Advance(5 * day)
	s.Post("/v1/auctions", with(again, object{"ends_at": s.In(day), "seller_id": "another"})).
		ExpectCode(409, "EXTERNAL_ID_TAKEN")
	s.Post(path+"/relist", with(reasoned, object{"preview": ""})).Expect(400)

	sale, _ := apitest.LiveSale(s, nil, apitest.NumberedLots(2))
	intoSale := with(reasoned, object{"sale_id": s.Get(sale.Path).String("id"), "reserve_price": nil})
	stored := apitest.StoredTypes(s, first)
	s.Post(path+"/relist", with(intoSale, object{"lot_number": "2"})).Expect(400)
	s.Post(path+"/relist", with(reasoned, object{"starting_price": 2000})).Expect(400)
	body := previewOf(s, path+"/relist", intoSale)
	require.Equal(t, stored, apitest.StoredTypes(s, first), "neither bad input nor a dry run leaves a trace")

	var second outcrytest.Reply
	for _, reply := range apitest.AllAtOnce(t, 6, func(i int) (outcrytest.Reply, error) {
		if i%2 == 0 {
			return other.Try(http.MethodPost, path+"/relist", body)
		}
		return s.Try(http.MethodPost, path+"/relist", body)
	}) {
		if reply.Status == 201 {
			require.Zero(t, second.Status, "the item is listed once")
			second = reply
		} else {
			reply.Expect(409)
		}
	}
	require.Equal(t, []string{first + " 3 stock-1 seller <nil>"}, apitest.Columns([]object{second.Object("")},
		"relisted_from", "lot_number", "external_id", "consignor_id", "reserve_price"))
	s.CatchUp()
	require.Equal(t, second.String("id"), s.Get(path).String("relisted_as"))
	s.Post(path+"/offer/pay", object{"bidder_id": "ann"}).ExpectCode(409, "OFFER_EXPIRED")
	s.Post(path+"/offer", object{"bidder_id": "ann"}).ExpectCode(409, "CANNOT_OFFER")

	s.Post("/v1/auctions", with(again, object{"ends_at": s.In(day)})).ExpectCode(409, "EXTERNAL_ID_TAKEN")
	s.Advance(2 * time.Hour)
	third := s.Post("/v1/auctions", with(again, object{"ends_at": s.In(time.Hour)})).Expect(201)
	require.Equal(t, second.String("id"), third.String("relisted_from"), "using the id again is a relisting")
	s.Advance(2 * time.Hour)
	fourth := s.Post(apitest.DraftSale(s, nil).Path+"/lots", object{"lots": []object{
		{"external_id": "stock-1", "lot_number": "1", "title": "Once more", "starting_price": 1},
	}}).Expect(201)
	require.Equal(t, third.String("id"), fourth.String("items.0.relisted_from"))
	s.CatchUp()
	require.Len(t, s.Get("/v1/auctions?external_id=stock-1").Items(), 4)
	apitest.RequireVerified(t, s)
}

func TestARelistingAgainstALatePayment(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	var ids []string
	for range 8 {
		ids = append(ids, s.Auction())
		bid(s, ids[len(ids)-1], "ann", object{"amount": 1000})
	}
	s.Advance(2 * time.Hour)
	s.Advance(5 * day)
	replies := apitest.AllAtOnce(t, 2*len(ids), func(i int) (outcrytest.Reply, error) {
		if i%2 == 0 {
			return s.Try(http.MethodPost, "/v1/auctions/"+ids[i/2]+"/relist", reasoned)
		}
		return s.Try(http.MethodPost, "/v1/auctions/"+ids[i/2]+"/offer/pay", object{"bidder_id": "ann"})
	})
	for i := range ids {
		require.Contains(t, [][2]int{{201, 409}, {409, 200}}, [2]int{replies[2*i].Status, replies[2*i+1].Status})
	}
}
