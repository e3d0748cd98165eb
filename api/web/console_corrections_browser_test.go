//go:build slow

package web_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func TestAnOperatorSetsChargesInTheirOwnDecimalMark(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := consoleSale(s, 1, object{
		"currency": "KWD", "premium": []object{{"from": 0, "basis_points": 2550}, {"from": 1500, "basis_points": 2000}},
		"tax": object{"hammer_basis_points": 500, "premium_basis_points": 2000},
	})
	b := newTab(t, s)
	b.reads("de_DE", "Europe/Berlin")
	b.signIn(s.As(auth.Host).Credential)
	b.open("/console/sales/" + sale)
	b.control("", "amend-sale", "tax.premium_basis_points", "19,5", "commission", "10%", "terms", "Sold as seen.")
	b.eval(`document.querySelector("[name=premium]").value += "\n15 from 2.000"`)
	b.reviews("20% becomes 19.5%")
	b.press("#go")
	b.sees("h1", "Spring sale")
	terms := s.Get("/v1/sales/" + sale)
	require.Equal(t, object{"hammer_basis_points": 500.0, "premium_basis_points": 1950.0}, terms.Object("tax"))
	require.Equal(t, []int{2550, 1500, 2_000_000},
		[]int{terms.Int("premium.0.basis_points"), terms.Int("premium.1.from"), terms.Int("premium.2.from")})

	lot := "/auctions/" + lots[0]
	b.open("/console" + lot)
	b.control("", "amend-auction", "premium", "", "quantity", "4")
	b.reviews("becomes none")
	b.press("#go")
	b.sees("#state", "Quantity 4")
	require.Equal(t, []any{"premium"}, s.Get("/v1"+lot).Value("own_rates"), "the other rates stay the sale's")
	b.control("", "amend-auction")
	b.enter("[name=inherit][value=premium]", " ")
	b.reviews("Take from the sale again Premium")
	b.press("#go")
	b.sees("#state", "Quantity 4")
	require.Equal(t, 2550, s.Get("/v1"+lot).Int("premium.0.basis_points"))
}

func TestAnOperatorPutsResultsRight(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := consoleSale(s, 2, object{"premium": []object{{"from": 0, "basis_points": 2000}}})
	s.Post("/v1/sales/"+sale+"/publish", nil).Expect(200)
	for _, id := range lots {
		s.Bidder("ann").Bid(id, object{"max_amount": 10_000}).Expect(201)
	}
	shill := s.Bidder("shill").Bid(lots[0], object{"amount": 7800}).Expect(201).Int("sequence")
	s.Advance(2 * time.Hour)
	first := "/v1/auctions/" + lots[0]

	b := signedInAs(t, s, auth.Admin, "/console/auctions/"+lots[0])
	b.control(fmt.Sprint("#event-", shill), "correct-auction", "reason", "a shill")
	b.reviews("Now ann owes $96.00", "Afterwards ann owes $12.00")
	s.Post(first+"/offer/pay", object{"bidder_id": "ann"}).Expect(200)
	b.isWarnedAfresh("$84.00 is owed back to ann")
	b.audit("correct")
	b.confirms("corrected")
	b.sees("#state", "ann has paid $12.00")
	b.audit("corrected")

	b.control("", "reverse-payment", "reason", "it bounced")
	b.reviews("Afterwards ann owes $12.00")
	// A colleague acts after the console's last look, so that only the API's own check of the preview is left.
	b.eval(script(`(real => window.fetch = async (url, init) => {
		if (String(url).includes("/payment/reverse")) {
			window.fetch = real;
			const body = '{"price": 500, "reason": "a chip"}';
			await real("/console" + %s + "/correct", {...init, headers: {}, body});
		}
		return real(url, init);
	})(window.fetch)`, first))
	b.isWarnedAfresh("Afterwards ann owes $6.00")
	require.Equal(t, "settled", s.Get(first).String("status"))
	b.confirms("taken back")

	b.control("#actions", "correct-auction", "buyer_id", "bob", "price", "30", "reason", "the wrong paddle")
	b.reviews("bob may decline, or buy it for $36.00")
	b.confirms("corrected")
	b.sees("main", "On offer") // or the buttons would change between the focus and the key
	b.control("", "cancel-sale", "reason", "it broke")
	b.reviews("Afterwards Nobody buys it")
	b.confirms("cancelled")
	b.until(`!document.querySelector("[data-do=cancel-sale]")`)
	b.control("", "relist-auction", "starting_price", "5", "reason", "mended")
	b.reviews("$10.00 becomes $5.00", "runs for as long as the first did")
	b.press("#go")
	b.sees("#state", "The item was listed before")
	relisted := "/v1" + strings.TrimPrefix(b.eval(`location.pathname`), "/console")
	require.Equal(t, lots[0], s.Get(relisted).String("relisted_from"))

	next, _ := consoleSale(s, 1, object{"title": "Autumn sale"})
	s.Advance(5 * 24 * time.Hour)
	b.open("/console/auctions/" + lots[1])
	b.control("", "relist-auction", "sale_id", next, "reason", "unpaid")
	b.reviews("Lot 2: Oak clock", "stays a draft", "ann can no longer pay")
	b.audit("relist")
	b.press("#go")
	b.sees(".eyebrow", "LOT 2 OF AUTUMN SALE")
}

func TestAnAdminTakesAListingDownAndErasesIt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"title": "Call 555-0100"})
	b := signedInAs(t, s, auth.Admin, "/console/auctions/"+id)
	b.control("", "take-down-auction", "reason", "a phone number")
	b.reviews("It is withdrawn too")
	s.Advance(2 * time.Hour)
	b.isWarnedAfresh("Its result stays")
	b.confirms("taken down")
	b.control("", "erase-auction", "reason", "asked for")
	b.reviews("Call 555-0100")
	b.confirms("erased")
	b.sees(".eyebrow", "Erased")
	require.NotContains(t, b.eval(`document.querySelector("main").innerText`), "555-0100")
	b.press("#verify")
	b.sees("#verdict", "text was erased")
}
