//go:build slow

package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func (b *tab) choose(sheet string) {
	path := filepath.Join(b.t.TempDir(), "lots.csv")
	require.NoError(b.t, os.WriteFile(path, []byte(sheet), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS(".drop input"), []string{path}))
}

func (b *tab) act(button, dialog, done string) {
	b.t.Helper()
	b.press(button)
	b.enter("#"+dialog+"[open] [name=reason]", "a query"+kb.Enter)
	b.sees("#toast", done)
}

func TestAnOperatorGoesFromSheetToResults(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	b := newTab(t, s)
	b.signIn(outcrytest.AdminKey)
	b.press(`a[href="/console/new-sale"]`)
	b.set("[name=first_close_at]", s.Clock.Now().Time().Add(2*time.Hour).Format("2006-01-02T15:04"))
	b.set("[name=title]", "Spring sale")
	b.set("[name=premium]", "20")
	b.enter("[name=require_approval]", " ")
	b.audit("new-sale")
	b.enter("[name=seller_id]", "house"+kb.Enter)
	b.sees("h1", "Spring sale")
	sale := strings.TrimPrefix(b.eval(`location.pathname`), "/console/sales/")

	b.choose("Lot,Title,Starting price\n1,Oak clock,100\n2,Barometer,plenty\n")
	b.sees("#import-report", "Nothing was imported")
	b.sees("#import-report tbody", "3 Starting price")
	b.choose("Lot,Title,Starting price\n1,Oak clock,100\n2,Barometer,25.50\n3,<b>Vase</b>,10\n")
	b.sees("#import-report", "$25.50")
	b.sees("#import-report", "<b>Vase</b>")
	require.Zero(t, s.Get("/v1/sales/"+sale).Int("lot_count"), "a preview saves nothing")
	b.audit("import")
	b.press("[value=apply]")
	b.press("#publish button")
	b.confirm("Publish 3 lots?")
	b.sees(".heading", "Published")

	s.CatchUp()
	lots := s.Get("/v1/sales/" + sale + "/lots")
	clock, vase := lots.String("items.0.id"), lots.String("items.2.id")
	b.open("/console")
	b.press("[data-opens=approve]")
	b.set("#approve [name=limit]", "500.25")
	b.enter("#approve [name=bidder]", "ann"+kb.Enter)
	b.sees("#toast", "Approved")
	require.Equal(t, 50025, s.Get("/v1/sales/"+sale+"/approvals").Int("items.0.limit"))
	s.Bidder("ann").Bid(clock, object{"amount": 12000}).Expect(201)
	b.sees("#lot-"+clock, "$120.00")
	b.act("#lot-"+clock+" [data-opens=pause]", "pause", "Paused")
	b.sees("#lot-"+clock, "Paused")
	b.audit("board")
	b.act("#lot-"+clock+" [data-opens=resume]", "resume", "Resumed")
	before := s.Get("/v1/auctions/" + clock).Time("ends_at")
	b.act("#lot-"+clock+" [data-opens=extend]", "extend", "Extended")
	require.Equal(t, 5*time.Minute, s.Get("/v1/auctions/"+clock).Time("ends_at").Sub(before))
	b.act("#lot-"+vase+" [data-opens=withdraw]", "withdraw", "Withdrawn")
	b.press("[data-opens=block]")
	b.set("#block [name=bidder]", "mallory")
	b.enter("#block [name=reason]", "shill"+kb.Enter)
	b.sees("#toast", "Blocked")
	s.Bidder("mallory").Bid(clock, object{"amount": 20000}).ExpectCode(409, "BIDDER_BLOCKED")

	s.Advance(3 * time.Hour)
	b.open("/console/sales/" + sale)
	b.press("#results")
	b.sees("tbody", "Oak clock Awaiting payment ann $120.00 $24.00 $144.00")
	b.sees("tbody", "Withdrawn")
	require.Contains(t, b.eval(`fetch(document.querySelector("[download]").href).then(r => r.text())`), "144.00")

	b.open("/console/new-auction")
	b.set("[name=ends_at]", s.Clock.Now().Time().Add(time.Hour).Format("2006-01-02T15:04"))
	b.set("[name=title]", "Teapot")
	b.set("[name=seller_id]", "house")
	b.set("[name=currency]", "JPY")
	b.enter("[name=starting_price]", "1500"+kb.Enter)
	b.sees("#moment", "¥1,500")
	b.open("/console/health")
	b.sees("main", "projections")
	b.audit("health")
	b.open("/console/docs#schema-Auction")
	b.sees("details[open]", "min_next_bid")
	b.audit("docs")
}

func TestSupportSettlesADispute(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"title": "Walnut clock"})
	s.Bidder("ann").Bid(id, object{"max_amount": 2077}).Expect(201)
	s.Bidder("cat").Bid(id, object{"amount": 900}).Expect(409)
	s.Bidder("bob").Bid(id, object{"amount": 9000}).Expect(201)
	s.CatchUp()

	b := newTab(t, s)
	b.signIn(s.As(auth.Support).Credential)
	b.press(`nav a[href="/console/search"]`)
	b.enter("[name=q]", "walnut"+kb.Enter)
	b.until(`location.search === "?q=walnut"`)
	b.press("td.name a")
	b.sees("#timeline", "Refused")
	require.Equal(t, "null", b.eval(`document.querySelector("#sequence, [data-opens=withdraw]")`),
		"support neither replays nor withdraws")
	b.press("#timeline .actions a")
	b.sees("#after-"+id, "$10.00 ann")
	require.Equal(t, "bob", s.Get("/v1/auctions/"+id).String("leader_id"), "a preview voids nothing")
	b.audit("void")
	b.enter("#void [name=reason]", markup+kb.Enter)
	b.sees("#timeline", markup)
	require.Equal(t, "ann", s.Get("/v1/auctions/"+id).String("leader_id"))
	b.press("#verify button")
	b.sees("#verdict", "All 5 events hold")
	b.enter("#statement input", "cat"+kb.Enter)
	b.sees("main", "Bid too low")
	b.audit("statement")

	auditor := newTab(t, s)
	auditor.open("/console/auctions/" + id + "#key=" + s.As(auth.Audit).Credential)
	auditor.enter("#sequence", kb.ArrowLeft)
	auditor.sees("#moment", "Current bid $90.00 Leader bob")
	auditor.audit("dispute")
	auditor.enter("#sequence", kb.Home+kb.ArrowRight)
	auditor.sees("#moment", "Leader ann Their maximum $20.77")
}
