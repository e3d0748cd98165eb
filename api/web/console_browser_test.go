//go:build slow

package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// control opens a control, and types into its fields, which are given as names and texts.
func (b *tab) control(within, route string, typed ...string) {
	b.t.Helper()
	b.until(`!document.querySelector("dialog[open]")`)
	// It is found and pressed in one step, since the refresh after the last control may still change the buttons.
	b.until(script(`(button => !!button && (button.focus(), button.click(), true))(document.querySelector(%s))`,
		within+" [data-do="+route+"]"))
	b.until(script(`document.querySelector("#control")?.dataset.control === %s`, route))
	b.fill(typed...)
}

func (b *tab) fill(typed ...string) {
	b.t.Helper()
	for i := 0; i < len(typed); i += 2 {
		field := fmt.Sprintf(`#control :is([name=%q], [name="lots.0.%[1]s"])`, typed[i])
		b.eval(script(`document.querySelector(%s).closest("details")?.setAttribute("open", "")`, field))
		b.focus(field)
		if b.eval(`document.activeElement.matches("select, [type=datetime-local]")`) == "true" {
			b.set(field, typed[i+1])
			b.eval(`document.activeElement.dispatchEvent(new Event("input", {bubbles: true}))`)
			continue
		}
		b.eval(`document.activeElement.select()`)
		b.enter(field, kb.Backspace+strings.ReplaceAll(typed[i+1], "\n", kb.Enter))
	}
}

// reviews asks for the open control's review, unless it came by itself, and waits for it to say these things.
func (b *tab) reviews(says ...string) {
	b.t.Helper()
	if b.eval(`"asks" in document.querySelector("#control").dataset`) == "true" {
		b.press("#go")
	}
	b.until(`document.querySelector("#go").textContent !== "Review"`)
	for _, text := range says {
		b.sees("#control", text)
	}
}

// confirms sends the open control's request.
func (b *tab) confirms(done string) {
	b.t.Helper()
	b.eval(`document.querySelector("#toast").textContent = ""`)
	b.press("#go")
	b.sees("#toast", done)
}

func (b *tab) isWarnedAfresh(says string) {
	b.t.Helper()
	b.press("#go")
	b.sees("#renewed", "Something has changed")
	b.sees("#review", says)
}

func localTime(s *outcrytest.Server, in time.Duration) string {
	return s.Clock.Now().Time().Add(in).Format("2006-01-02T15:04")
}

func signedInAs(t *testing.T, s *outcrytest.Server, role auth.Role, path string) *tab {
	b := newTab(t, s)
	b.signIn(s.As(role).Credential)
	b.open(path)
	return b
}

func TestAnOperatorDraftsEditsAndPublishesASale(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	b := signedInAs(t, s, auth.Host, "/console")
	b.control("", "create-sale", "title", "Spring sale", "seller_id", "house", "currency", "EUR",
		"first_close_at", localTime(s, -time.Hour), "stagger_ms", "30", "premium", "25%\n20 from 1.000,00")
	b.press("#go")
	b.sees("label:has([name=stagger_ms])", "must be a number and a unit")
	b.fill("stagger_ms", "1,5 min")
	b.reviews("25%; 20% from €1,000.00", "90 seconds")
	b.press("#go")
	b.sees("label:has([name=first_close_at]) .fault", "First close must be in the future")
	b.audit("new-sale")
	b.fill("first_close_at", localTime(s, 2*time.Hour))
	b.reviews()
	b.press("#go")
	b.sees("h1", "Spring sale")
	sale := strings.TrimPrefix(b.eval(`location.pathname`), "/console")

	b.control("", "add-lots", "title", "Oak clock", "starting_price", "12,50", "details", "Maker: Knibb\nAge: old")
	b.reviews("€12.50")
	b.press("#go")
	b.sees("label:has([name='lots.0.lot_number']) .fault", "Lot number")
	b.fill("lot_number", "12A")
	b.reviews()
	b.press("#go")
	b.sees(".eyebrow", "LOT 12A OF SPRING SALE")
	lot := "/v1" + strings.TrimPrefix(b.eval(`location.pathname`), "/console")

	b.control("", "amend-auction", "reserve_price", "100", "details", "Maker: Tompion",
		"rules.payment_window_ms", "2 days")
	b.reviews("Reserve €100.00", "4 days becomes 2 days")
	s.Do(http.MethodPatch, lot, object{"reserve_price": 50_000, "category": "Clocks"}).Expect(200)
	b.isWarnedAfresh("€500.00 becomes €100.00")
	require.Equal(t, 50_000, s.Get(lot).Int("reserve_price"))
	b.audit("edit")
	b.press("#go")
	b.sees("#state", "Reserve €100.00")
	edited := s.Get(lot)
	require.Equal(t, "Clocks", edited.String("category"), "what a colleague changed stays")
	require.Equal(t, object{"Maker": "Tompion"}, edited.Object("details"))
	require.Equal(t, 48*3_600_000, edited.Int("rules.payment_window_ms"))

	b.open("/console" + sale)
	b.control("", "amend-sale", "title", "Summer sale")
	b.reviews("Spring sale becomes Summer sale")
	b.press("#go")
	b.sees("h1", "Summer sale")
	b.press("a[href*=preview]")
	b.press(".card a")
	b.sees("h1", "Oak clock")
	b.sees("main", "Tompion")
	b.audit("preview")
	b.open("/console" + sale)
	b.control("", "publish-sale")
	b.reviews("1 lot will be published")
	added := object{"lots": []object{{"lot_number": "13", "title": "Vase", "starting_price": 100}}}
	s.Post("/v1"+sale+"/lots", added).Expect(201)
	b.isWarnedAfresh("2 lots will be published")
	b.confirms("published")
	b.sees(".eyebrow", "Taking bids")
	b.audit("sale")

	b.open("/console" + sale + "/approvals")
	b.control("header", "approve-bidder", "bidder_id", "ann", "limit", "500.25")
	b.reviews("€500.25")
	b.confirms("Approved")
	b.control("header", "approve-bidder", "bidder_id", "ann")
	b.reviews("ann is approved already Their limit of €500.25 will be removed")
	b.audit("approve")
	b.press("[data-cancels]")
	b.control("tbody", "revoke-approval")
	b.reviews("Bidder ann", "still can, and with no limit")
	b.confirms("taken back")
	require.Empty(t, s.Get("/v1"+sale+"/approvals").Items())

	b.open("/console")
	b.control("", "create-auction", "title", "Teapot", "seller_id", "house", "currency", "JPY",
		"starting_price", "1500", "buy_now_price", "9000", "ends_at", localTime(s, time.Hour))
	b.reviews("¥1,500")
	b.press("#go")
	b.control("#actions", "buy-now", "bidder_id", "cat")
	b.reviews("cat buys it for ¥9,000", "Nobody has bid as cat before")
	b.confirms("Bought")
	b.sees("#state", "Winner, to pay cat")

	b.open("/console")
	b.control("", "create-auction", "title", "Tender", "seller_id", "house", "starting_price", "10",
		"ends_at", localTime(s, time.Hour), "format", "sealed", "rules.pays", "second")
	b.reviews("Sealed bids", "The second price")
	b.press("#go")
	b.sees("header.heading", "pays only the next highest bid")
}

func TestAnOperatorRunsASaleFromTheBoard(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := consoleSale(s, 4, nil)
	s.Post("/v1/sales/"+sale+"/publish", nil).Expect(200)
	s.CatchUp()
	first := "/v1/auctions/" + lots[0]
	b := signedInAs(t, s, auth.Admin, "/console")
	s.Bidder("ann").Bid(lots[0], object{"amount": 9000}).Expect(201)
	b.sees("#lot-"+lots[0], "$90.00 1 bid ann")

	before := s.Get(first).Time("ends_at")
	b.control("#lot-"+lots[0], "reschedule-auction", "by_ms", "5m", "reason", "a query")
	b.reviews("The close moves from")
	b.confirms("moved")
	require.Equal(t, 5*time.Minute, s.Get(first).Time("ends_at").Sub(before))

	b.control("#lot-"+lots[3], "withdraw-auction", "reason", "broken")
	b.reviews("Lot 4: Oak clock in Spring sale", "Nobody has bid on it")
	s.Bidder("bob").Bid(lots[3], object{"amount": 1000}).Expect(201)
	b.isWarnedAfresh("It has bids")
	b.audit("withdraw")
	b.confirms("Withdrawn")

	b.control("#lot-"+lots[0], "pause-auction", "reason", "authenticity")
	b.reviews()
	b.confirms("Paused")
	b.sees("#waiting", "Oak clock")
	b.audit("board")
	b.control("", "block-bidder", "bidder_id", "mallory", "reason", "shill", "actor", "Dee")
	b.reviews("This blocks mallory")
	b.confirms("Blocked")
	s.Bidder("mallory").Bid(lots[1], object{"amount": 20000}).ExpectCode(409, "BIDDER_BLOCKED")
	b.open("/console/bidder?id=mallory")
	b.sees("#blocked", "for Dee: “shill”")
	b.audit("bidder")
	b.control("", "unblock-bidder", "reason", "a mistake")
	b.reviews()
	b.confirms("lifted")

	b.open("/console/sales/" + sale)
	b.control("", "pause-sale", "reason", "power cut")
	b.reviews()
	b.confirms("Lots paused: 2")
	b.sees(".eyebrow", "Paused")
	b.control("", "resume-sale", "reason", "power is back")
	b.press("#go")
	b.sees("fieldset", "A choice is required")
	b.enter("[name=paused_at]", " ")
	b.reviews("To resume Lots 2, 3, paused", "To stay paused Lot 1, paused", "“authenticity”")
	b.audit("resume")
	b.confirms("Lots resumed: 2")
	require.Equal(t, "paused", s.Get(first).String("status"))

	b.open("/console/auctions/" + lots[1])
	b.control("", "place-absentee-bid", "bidder_id", "ann", "max_amount", "5")
	b.reviews("Maximum $5.00")
	b.press("#go")
	b.sees("[data-problem]", "refused, and that is on record: bid too low")
	b.fill("max_amount", "2k")
	b.press("#go")
	b.sees("label:has([name=max_amount]) .fault", "Maximum:")
	b.fill("max_amount", "45,50")
	b.reviews("Maximum $45.50")
	b.confirms("The bid is in")
	require.Equal(t, 4550, s.Bidder("ann").Get("/v1/auctions/"+lots[1]).Int("you.max_amount"))

	b.control("", "pause-auction", "reason", "too late")
	b.reviews()
	s.Post("/v1/auctions/"+lots[1]+"/withdraw", nil).Expect(200)
	b.press("#go")
	b.sees("[data-problem]", "Lot 2: Oak clock is marked “Withdrawn”")
}

func TestAnOperatorDealsWithWinnersWhoDoNotPay(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale, lots := consoleSale(s, 5, object{"premium": []object{{"from": 0, "basis_points": 2000}}})
	s.Post("/v1/sales/"+sale+"/publish", nil).Expect(200)
	for _, id := range lots {
		s.Bidder("bob").Bid(id, object{"amount": 5000}).Expect(201)
		s.Bidder("ann").Bid(id, object{"amount": 10_000}).Expect(201)
	}
	s.Advance(5 * 24 * time.Hour)
	b := signedInAs(t, s, auth.Admin, "/console")
	b.audit("board-unpaid")

	b.control("#unpaid-"+lots[0], "make-offer")
	b.reviews("offered to the runner-up", "ann can no longer pay")
	b.confirms("The offer is made")
	b.control("#unpaid-"+lots[1], "mark-unsold", "reason", "no answer")
	b.reviews("$100.00 that ann bid")
	b.confirms("unsold")
	b.control("#unpaid-"+lots[2], "pay-offer")
	b.reviews("ann has paid $120.00 (hammer $100.00, premium $20.00)", "The payment is late")
	b.confirms("recorded")
	require.Equal(t, "ann", s.Get("/v1/auctions/"+lots[2]).String("settlement.buyer_id"))

	b.open("/console/sales/" + sale)
	b.control("", "pay-sale", "bidder_id", "ann")
	b.reviews("ann has paid $240.00")
	s.Post("/v1/auctions/"+lots[3]+"/correct", object{"price": 6000, "reason": "a chip"}).Expect(200)
	b.isWarnedAfresh("ann has paid $192.00")
	b.confirms("Lots paid: 2")

	b.open("/console/auctions/" + lots[0])
	b.sees("#state", "Offered at $50.00 Offered to bob")
	b.control("", "extend-offer", "expires_at", localTime(s, 9*24*time.Hour), "reason", "on holiday")
	b.reviews("bob at present has until")
	b.confirms("more time")
	b.control("", "remove-strike", "reason", "in hospital")
	b.reviews("The strike is ann's")
	b.confirms("removed")
	b.control("", "decline-offer", "reason", "by telephone")
	b.reviews()
	b.confirms("declined")
	b.control("", "make-offer", "bidder_id", "bob", "amount", "40")
	b.reviews("$40.00", "offered to bob")
	b.confirms("made")
	b.control("", "cancel-offer", "reason", "sold elsewhere")
	b.reviews("$48.00")
	b.confirms("cancelled")
	require.Equal(t, "unsold", s.Get("/v1/auctions/"+lots[0]).String("status"))
}

func TestSupportSettlesADispute(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"title": "Walnut clock"})
	s.Bidder("ann").Bid(id, object{"max_amount": 2077}).Expect(201)
	s.Bidder("cat").Bid(id, object{"amount": 900}).Expect(409)
	s.Bidder("bob").Bid(id, object{"amount": 9000}).Expect(201)
	s.CatchUp()

	b := signedInAs(t, s, auth.Support, "/console/search")
	b.enter("[name=q]", "walnut"+kb.Enter)
	b.until(`location.search.startsWith("?q=walnut")`)
	b.press("td.name a")
	b.sees("#timeline", "Refused")
	require.Equal(t, "null", b.eval(`document.querySelector("#replay, [data-do=withdraw-auction]")`),
		"support neither replays nor withdraws")
	b.control("#event-4", "void-bid", "reason", markup)
	b.reviews("$90.00", "Afterwards $10.00 ann")
	require.Equal(t, "bob", s.Get("/v1/auctions/"+id).String("leader_id"), "a preview voids nothing")
	s.Bidder("dan").Bid(id, object{"amount": 9500}).Expect(201)
	b.isWarnedAfresh("Afterwards $95.00 dan")
	b.audit("void")
	b.confirms("void")
	b.sees("#timeline", markup)
	b.audit("dispute")
	b.enter("#statement input", "cat"+kb.Enter)
	b.sees("h1", "Walnut clock")
	b.until(`location.pathname.endsWith("/statement")`)

	b.open("/console/bidder?id=dan")
	b.control("", "block-and-void", "reason", "a shill")
	b.reviews("This voids 1 bid on 1 lot", "Walnut clock")
	s.Bidder("dan").Bid(s.Auction(), object{"amount": 1000}).Expect(201)
	b.isWarnedAfresh("This voids 2 bids on 2 lots")
	b.confirms("Bids voided: 2")
	require.Equal(t, "ann", s.Get("/v1/auctions/"+id).String("leader_id"))

	b.open("/console/auctions/" + id + "/verify")
	b.sees("#verdict", "All 7 events hold")
	b.enter("[name=receipt]", "nonsense"+kb.Enter)
	b.sees("label .fault", "Receipt must be")
	require.Empty(t, b.eval(`document.querySelector("#verdict").innerText`))
	b.audit("verify")

	auditor := newTab(t, s)
	auditor.open("/console/auctions/" + id + "/replay#key=" + s.As(auth.Audit).Credential)
	auditor.enter("#sequence", kb.Home+kb.ArrowRight)
	auditor.sees("#moment", "Leader ann Their maximum $20.77")
	auditor.until(`location.search === "?sequence=2"`)
	auditor.audit("replay")
	auditor.press(".eyebrow a")
	auditor.sees("h1", "Walnut clock")
	auditor.eval(`history.back()`)
	auditor.sees("#moment", "Event 2")
	require.Equal(t, "2", auditor.eval(`document.querySelector("#sequence").value`))
}

func TestAnAdminLooksAfterKeysWebhooksAndOutages(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.WebhookAllow = []string{"127.0.0.1"} })
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	b := signedInAs(t, s, auth.Admin, "/console/keys")
	secret := func() string {
		b.press("#go")
		b.sees("#control", "only once")
		defer b.press("[data-cancels]")
		return b.eval(`document.querySelector("#secret").value`)
	}
	b.control("", "create-key", "name", "desk", "role", "support")
	b.reviews("desk", "Support")
	desk := s.WithCredential(secret())
	desk.Get("/v1/outages").Expect(200)
	b.sees("#keys", "desk Support")
	b.audit("keys")
	b.control("#keys tr:last-child", "revoke-key")
	b.reviews("The support key desk")
	b.confirms("revoked")
	desk.Get("/v1/outages").Expect(401)

	b.open("/console/webhooks")
	b.control("", "create-webhook", "url", receiver.URL)
	b.enter("[name=types][value=outbid]", " ")
	b.reviews("Notices to send Outbid")
	b.audit("new-webhook")
	first := secret()
	id := s.Auction()
	s.Bidder("ann").Bid(id, object{"amount": 1000}).Expect(201)
	s.Bidder("bob").Bid(id, object{"amount": 2000}).Expect(201)
	b.press("td.name a")
	b.sees("#failures", "Outbid, 1 of them: the endpoint answered 404")
	b.audit("webhook")
	b.control("tbody", "resend-webhooks")
	b.reviews("Only this one")
	b.confirms("Due now: 1")
	b.control("", "rotate-webhook-secret", "overlap_ms", "0")
	b.reviews()
	require.NotEqual(t, first, secret())
	b.control("", "change-webhook", "enabled", "false")
	b.reviews("Yes becomes No")
	b.confirms("changed")
	b.sees("main", "Nothing is sent while it is disabled")
	require.Equal(t, "null", b.eval(`document.querySelector("[data-do=resend-webhooks]")`))
	require.Equal(t, []any{"outbid"}, s.Get("/v1/webhooks").Value("items.0.types"))
	b.control("", "delete-webhook")
	b.reviews(receiver.URL)
	b.press("#go")
	b.sees("main", "There are none")

	b.open("/console/outages")
	b.control("", "declare-outage", "started_at", localTime(s, -5*time.Minute), "reason", "storefront down")
	b.reviews("Start")
	b.confirms("on record")
	b.sees("tbody", "“storefront down”")
	b.audit("outages")
	b.open("/console/docs#schema-Auction")
	b.sees("details[open]", "min_next_bid")
	b.audit("docs")
}

func TestTheConsoleOwnsUpWhenItsServerStops(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	s.Join()
	id := s.Auction()
	health := signedInAs(t, s, auth.Admin, "/console/health")
	health.sees("#verdict", "All is well")
	health.until(`document.querySelectorAll("#nodes .good").length === 2`)
	health.audit("health")
	b := signedInAs(t, s, auth.Admin, "/console/auctions/"+id)
	b.control("", "withdraw-auction", "reason", "broken")
	b.reviews()

	require.NoError(t, s.Stop())
	b.press("#go")
	b.sees("[data-problem]", "cannot be reached, so nothing was sent")
	health.sees("#verdict", "Health is unknown")
	require.NotRegexp(t, "All is well|Ready", health.eval(`document.querySelector("main").innerText`))
	health.audit("health-stale")
}

func TestAReviewIsNotConfirmedByThePressThatAskedForIt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	b := signedInAs(t, s, auth.Host, "/console/auctions/"+id)
	b.control("", "place-absentee-bid", "bidder_id", "ann")
	// The second press comes at the very moment when the button changes its meaning.
	b.eval(`new MutationObserver((_, watching) => {
		if (go.textContent !== "Review") watching.disconnect(), go.click();
	}).observe(go, {childList: true})`)
	b.enter("[name=amount]", "12,50"+kb.Enter+kb.Enter)
	b.sees("#review", "Bid $12.50")
	b.until(`!control.ariaBusy`)
	require.Zero(t, s.Get("/v1/auctions/"+id).Int("bid_count"))

	b.eval(`(real => window.fetch = async (url, init) => {
		const reply = await real(url, init);
		if (!String(url).endsWith("/absentee-bids")) return reply;
		window.fetch = real;
		throw new TypeError("the reply is lost");
	})(window.fetch)`)
	b.confirms("The bid is in")
	require.Len(t, s.Get("/v1/auctions/"+id+"/bids").Items(), 1)
}
