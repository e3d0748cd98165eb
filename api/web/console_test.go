package web_test

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/api/web"
	"outcry/internal/auth"
	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestEveryWriteHasAControlOrAReason(t *testing.T) {
	t.Parallel()
	site, err := web.New(outcrytest.Start(t).API, web.Options{})
	require.NoError(t, err)
	require.Empty(t, site.Gaps())
}

// consoleSale drafts a sale of lots numbered from 1 that all have one title, and returns its id and theirs.
func consoleSale(s *outcrytest.Server, lots int, terms object) (sale string, ids []string) {
	request := object{
		"title": "Spring sale", "seller_id": "house", "currency": "USD", "time_zone": "UTC",
		"first_close_at": s.In(time.Hour), "stagger_ms": 1000,
	}
	maps.Copy(request, terms)
	sale = s.Post("/v1/sales", request).Expect(201).String("id")
	var added []object
	for i := range lots {
		added = append(added, object{"lot_number": fmt.Sprint(i + 1), "title": "Oak clock", "starting_price": 1000})
	}
	made := s.Post("/v1/sales/"+sale+"/lots", object{"lots": added}).Expect(201)
	for i := range lots {
		ids = append(ids, made.String(fmt.Sprint("items.", i, ".id")))
	}
	return sale, ids
}

func operator(t *testing.T, s *outcrytest.Server, role auth.Role) visitor {
	v := newVisitor(t, s)
	v.signIn(s.As(role).Credential)
	return v
}

var (
	tags     = regexp.MustCompile(`<[^>]*>`)
	nextPage = regexp.MustCompile(`href="([^"#]*)#(\w+)" rel="next"`)
)

// words is a page's text, with one space between words.
func (r reply) words() string {
	return html.UnescapeString(strings.Join(strings.Fields(tags.ReplaceAllString(r.text, " ")), " "))
}

// distinct follows one list of a page to its end, and counts the different matches on the way.
func (v visitor) distinct(path, cursor, pattern string) int {
	found := map[string]bool{}
	for path != "" {
		page := v.get(200, path).text
		for _, match := range regexp.MustCompile(pattern).FindAllString(page, -1) {
			found[match] = true
		}
		path = ""
		for _, link := range nextPage.FindAllStringSubmatch(page, -1) {
			if link[2] == cursor {
				path = html.UnescapeString(link[1])
			}
		}
	}
	return len(found)
}

func TestEveryListOfTheConsoleLeadsToItsLastRow(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := consoleSale(s, 130, nil)
	s.Post("/v1/sales/"+sale+"/publish", nil).Expect(200)
	ann := s.Bidder("ann")
	for i, id := range lots[:110] {
		s.Do(http.MethodPut, fmt.Sprint("/v1/sales/", sale, "/approvals/b", i), object{"limit": 123_456}).Expect(200)
		ann.Bid(id, object{"amount": 1}).Expect(409)
	}
	for _, id := range lots[:12] {
		s.Bid(id, object{"bidder_id": "bob", "amount": 1000}).Expect(201)
		s.Bid(id, object{"bidder_id": "cat", "amount": 2000}).Expect(201)
	}
	for _, id := range lots[118:] {
		s.Post("/v1/auctions/"+id+"/pause", nil).Expect(200)
	}
	s.CatchUp()
	v, home := operator(t, s, auth.Admin), "/console/sales/"+sale
	require.Equal(t, 118, v.distinct("/console", "cursor", `id="lot-[^"]+"`))
	require.Equal(t, 12, v.distinct("/console", "paused_cursor", `id="paused-[^"]+"`))
	require.Equal(t, 130, v.distinct(home, "cursor", `id="lot-[^"]+"`))
	require.Equal(t, 12, v.distinct(home+"?status=paused", "cursor", `id="lot-[^"]+"`))
	require.Equal(t, 130, v.distinct("/console/search?q=clock", "cursor", `id="lot-[^"]+"`))
	require.Equal(t, 110, v.distinct(home+"/approvals", "cursor", `bidder\?id=b\d+`))
	support := operator(t, s, auth.Support)
	require.Contains(t, support.get(200, "/console/search?q=ann").text, "/console/bidder?id=ann")
	require.Equal(t, 110, support.distinct("/console/bidder?id=ann", "cursor", `[^"]+/statement\?bidder=ann`))

	analyst := operator(t, s, auth.Analyst)
	require.NotContains(t, analyst.get(200, home).text, "1,234.56")
	analyst.get(403, home+"/approvals")
	analyst.get(403, "/console/v1/sales/"+sale+"/approvals")

	s.Advance(5 * 24 * time.Hour)
	require.Equal(t, 12, v.distinct("/console", "unpaid_cursor", `id="unpaid-[^"]+"`))
	require.Contains(t, v.get(200, "/console/sales").words(), "Spring sale Paused")
	require.Equal(t, 130, v.distinct(home+"/results", "cursor", `id="lot-[^"]+"`))
}

func TestResultsAddUpOverEveryPageAndShowAnOpenOffer(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := consoleSale(s, 105, object{
		"premium":    []object{{"from": 0, "basis_points": 2000}},
		"commission": []object{{"from": 0, "basis_points": 1000}},
	})
	s.Post("/v1/sales/"+sale+"/publish", nil).Expect(200)
	s.Bidder("bob").Bid(lots[0], object{"amount": 5000}).Expect(201)
	for _, id := range []string{lots[0], lots[1], lots[104]} {
		s.Bidder("ann").Bid(id, object{"amount": 10_000}).Expect(201)
	}
	s.Advance(2 * time.Hour)
	s.Post("/v1/auctions/"+lots[0]+"/offer/cancel", nil).Expect(200)
	s.Post("/v1/auctions/"+lots[0]+"/offer", nil).Expect(200)
	s.Post("/v1/auctions/"+lots[1]+"/offer/pay", object{"bidder_id": "ann"}).Expect(200)

	v, page := operator(t, s, auth.Analyst), "/console/sales/"+sale+"/results"
	for _, by := range []string{"", "buyer", "consignor"} {
		require.Regexp(t,
			`Lots sold 2 of 105 Hammer \$200.00 Premium \$40.00 .*Buyers' total \$240.00 Still due \$120.00`,
			v.get(200, page+"?by="+by).words())
	}
	require.Contains(t, v.get(200, page).words(), "On offer to bob at $50.00")
	require.Contains(t, v.get(200, page+"?by=consignor").words(), "house 2 $200.00 $20.00 $90.00 $90.00")

	home := "/console/sales/" + sale
	invoice := v.get(200, home+"/invoices?bidder=ann")
	require.Contains(t, invoice.words(),
		"Hammer $200.00 Premium $40.00 Tax $0.00 Total $240.00 Paid $120.00 Due $120.00")
	require.Regexp(t,
		`for ann .* for bob .*Open offers.* Lot 1: Oak clock, for \$60.00`, v.get(200, home+"/invoices").words())
	payout := v.get(200, home+"/payouts?consignor=house")
	require.Contains(t, payout.words(), "Commission $10.00 Payable now $90.00 More, once all buyers have paid $90.00")
	for _, document := range []reply{invoice, payout} {
		links := regexp.MustCompile(`download href="([^"]+)"`).FindAllStringSubmatch(document.text, -1)
		require.Contains(t, v.get(200, links[0][1]).text, "Oak clock")
		require.Contains(t, v.get(200, links[1][1]).Header.Get("Content-Type"), "spreadsheetml")
	}
	v.get(303, "/?token="+s.Bidder("bob").Credential)
	require.Contains(t, v.get(200, "/my/invoices/"+sale+"?bidder=ann").words(), "Invoice for bob")
}

func TestHealthCoversEveryNodeAndRemembersOneThatDied(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := outcrytest.Serve(t, "--database-url", s.DatabaseURL)
	v := operator(t, s, auth.Audit)
	says := func(what string, holds func(page string) bool) {
		outcrytest.Eventually(t, what, func() bool { return holds(v.get(200, "/console/health").words()) })
	}
	says("both nodes are well", func(page string) bool {
		return strings.Count(page, "Ready 32") == 2 && strings.Contains(page, "All is well")
	})
	other.Kill()
	says("the death is on record", func(page string) bool {
		return strings.Contains(page, "Ready 64") && strings.Contains(page, "There has been an outage")
	})
	require.NotContains(t, v.get(200, "/console/health").words(), "All is well")
	require.Contains(t, v.get(200, "/console/outages").words(), "A node stopped answering")
}

func TestHealthIsNotGreenWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	postgres, err := localpg.Start(t.Context(), localpg.Config{Dir: t.TempDir(), BinDir: pgtest.BinDir()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = postgres.Stop() })
	v := operator(t, outcrytest.Start(t, outcrytest.On(postgres.URL())), auth.Admin)
	require.NoError(t, postgres.Halt())
	page := v.get(200, "/console/health").words()
	require.Contains(t, page, "could not be confirmed")
	require.NotRegexp(t, "All is well|Ready", page)
	require.NoError(t, postgres.Resume(t.Context()))
}

func TestAReceiptIsJudgedApartFromTheHistory(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	hash := s.Bidder("ann").Bid(id, object{"amount": 1000}).Expect(201).String("hash")
	v, page := operator(t, s, auth.Support), "/console/auctions/"+id+"/verify?receipt="
	require.Contains(t, v.get(200, page+"2:"+hash).words(), "All 2 events hold The receipt 2:"+hash+" is among them")
	for _, mistyped := range []string{"1:" + hash, "3:" + hash, "2:" + strings.Repeat("0", len(hash))} {
		verdict := v.get(200, page+mistyped).words()
		require.Contains(t, verdict, "This receipt is not in the history The 2 events agree")
		require.NotContains(t, verdict, "fails")
	}
	unread := v.get(400, page+"nonsense").text
	require.Contains(t, unread, `data-fault="receipt"`)
	require.NotContains(t, unread, "events hold")
}

func TestTheAPIPagesFirstRequestWorksAsShown(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	page := newVisitor(t, s).get(200, "/console/docs").text
	command := html.UnescapeString(regexp.MustCompile(`(?s)id="first">(.*?)<`).FindStringSubmatch(page)[1])
	require.Contains(t, command, `curl "$OUTCRY_URL/v1/auctions" -X POST`)
	require.Contains(t, command, `Authorization: Bearer $OUTCRY_API_KEY`)
	s.Post("/v1/auctions", []byte(strings.Split(command, "'")[1])).Expect(201)
}

func TestAnalyticsRanksEverySellerAndChartsThePast(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	oldest, lots := consoleSale(s, 1, object{"title": "Oldest sale", "seller_id": "zz"})
	s.Post("/v1/sales/"+oldest+"/publish", nil).Expect(200)
	s.Bidder("ann").Bid(lots[0], object{"amount": 9000}).Expect(201)
	for i := range 248 {
		id := s.Auction(object{"seller_id": fmt.Sprint("s", i)})
		s.Bid(id, object{"bidder_id": "ann", "amount": 1000}).Expect(201)
	}
	s.Auction(object{"seller_id": "s0"})
	for range 100 {
		s.Post("/v1/sales", object{
			"title": "Newer", "seller_id": "house", "currency": "USD", "time_zone": "UTC",
			"first_close_at": s.In(time.Hour), "stagger_ms": 0,
		}).Expect(201)
	}
	s.Advance(3 * 24 * time.Hour)

	v := operator(t, s, auth.Analyst)
	page := v.get(200, "/console/analytics?by=seller")
	require.Contains(t, page.words(), "249 of 250 Sell-through 99.6%")
	require.Regexp(t, `Month zz \$90.00 s0 .* Lines 1 to 15`, page.words())
	require.Equal(t, 249, v.distinct("/console/analytics?by=seller", "USD_cursor", `<li><span>\w+</span>`))
	for by, top := range map[string]string{
		"sale": "Oldest sale $90.00", "consignor": "zz $90.00", "buyer": "ann $2,570.00", "repeat": "ann, 249 times",
	} {
		require.Contains(t, v.get(200, "/console/analytics?time_zone=Asia/Kolkata&by="+by).words(), "Month "+top)
	}

	page = v.get(200, "/console/analytics?sale_id="+oldest)
	require.Regexp(t, `selected>Oldest sale`, page.text)
	require.Contains(t, page.text, "each of 1 minute, 1 at most")
	download := regexp.MustCompile(`href="([^"]+)">Download these bids`).FindStringSubmatch(page.text)[1]
	require.Len(t, strings.Fields(v.get(200, html.UnescapeString(download)).text), 2, "a heading and that minute")
	require.Contains(t, v.get(400, "/console/analytics?from=2030-01-02&until=2030-01-01").text, `data-fault="until"`)
}
