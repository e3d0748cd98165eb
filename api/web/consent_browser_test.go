//go:build slow

package web_test

import (
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// attempts counts a bidder's bids on an auction, refused ones included.
func attempts(s *outcrytest.Server, auction, bidder string) int {
	return len(s.Get("/v1/auctions/" + auction + "/timeline?bidder_id=" + bidder).Expect(200).Items())
}

func (b *tab) cancel(question string) {
	b.t.Helper()
	b.sees("#confirm[open]", question)
	b.press("#confirm [value=no]")
	b.idle()
}

func (b *tab) idle() {
	b.t.Helper()
	b.until(`!document.querySelector("[aria-busy]")`)
}

func TestARivalInMidPressBindsNobody(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"reserve_price": 1200, "buy_now_price": 900_000, "buy_now_until": "reserve_met"})
	ann, bob := newTab(t, s), s.Bidder("bob")
	ann.watch(s, "ann", id)
	button, field := ann.aim("#next-bid button"), ann.aim("#own-amount")
	nothingMoved := func() {
		t.Helper()
		require.InDelta(t, button.Y, ann.aim("#next-bid button").Y, 1)
		require.InDelta(t, field.Y, ann.aim("#own-amount").Y, 1)
	}
	ann.clickAt(button)
	ann.sees("#standing", "You lead, but the reserve is not met")
	ann.idle()
	nothingMoved()

	t.Log("the button that she could not press comes alive under her finger")
	ann.clickAt(button, func() {
		bob.Bid(id, object{"amount": 2000}).Expect(201)
		ann.sees("#next-bid", "Bid $21.00")
	})
	ann.cancel("Bid $21.00?")
	nothingMoved()

	t.Log("its amount changes under her finger, and again while she is asked")
	ann.watch(s, "ann", id)
	ann.clickAt(button, func() {
		s.Bidder("cat").Bid(id, object{"amount": 10_000}).Expect(201)
		ann.sees("#next-bid", "Bid $105.00")
	})
	ann.sees("#confirm[open]", "Bid $105.00?")
	require.Equal(t, 1, attempts(s, id, "ann"))
	bob.Bid(id, object{"amount": 20_000}).Expect(201)
	ann.sees("#price", "$200.00")
	ann.confirm("Bid $105.00?")
	ann.sees("#alerts", "was refused. It was under the next bid.")
	require.Equal(t, 10_500, s.Get("/v1/auctions/"+id+"/timeline?bidder_id=ann").Int("items.1.amount"))
	nothingMoved()
	ann.audit("refused")
}

func TestAHeldKeyOrADoubleClickBidsOnce(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	s.Bidder("bob").Bid(id, object{"max_amount": 5000}).Expect(201) // so that the button always offers another bid
	ann := newTab(t, s)
	ann.watch(s, "ann", id)
	ann.focus("#next-bid button")
	for i := range 4 {
		_, err := chromedp.Call(ann.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
			Type: "keyDown", Key: "Enter", Text: "\r", WindowsVirtualKeyCode: 13, AutoRepeat: new(i > 0),
		})
		require.NoError(t, err)
		ann.sees("#standing", "You have been outbid")
		ann.idle()
	}
	require.Equal(t, 1, attempts(s, id, "ann"))

	ann.watch(s, "ann", id)
	button := chromedp.CSS("#next-bid button")
	ann.do(chromedp.Click(button))
	ann.sees("#toast", "another bidder's maximum still leads")
	ann.idle()
	ann.do(chromedp.DoubleClick(button)) // chromedp's DoubleClick is the second half alone.
	ann.idle()
	require.Equal(t, 2, attempts(s, id, "ann"))
}

func TestATypedMaximumIsReadAsMeantOrRefusedAtItsField(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	ann := newTab(t, s)
	ann.watch(s, "ann", id)
	review := func(text string) {
		t.Helper()
		ann.set("#own-amount", "")
		ann.enter("#own-amount", text+kb.Enter)
	}
	review("2k")
	ann.sees("#own-bid .fault", `Your maximum: "2k" is not an amount in USD`)
	s.Bidder("bob").Bid(id, object{"amount": 1000}).Expect(201)
	ann.sees(".history", "Bidder 1")
	ann.sees("#own-bid .fault", "2k") // It outlasts a refresh, as what was typed does.
	require.Equal(t, "2k", ann.eval(`document.activeElement.value`))
	ann.audit("fault")
	review("5")
	ann.sees("#own-bid .fault", "Your maximum must be at least $11.00.")
	review("")
	ann.sees("#own-bid .fault", "Your maximum is required.")

	review("99,999,999")
	ann.sees("#confirm-warning", "$99,999,999.00 is 9,090,909 times $11.00")
	ann.audit("huge")
	ann.cancel("Yes, I mean $99,999,999.00")
	review("1.200,00")
	ann.cancel("Bid up to $1,200.00?")
	review("12,50")
	ann.sees("#confirm[open]", "Bid up to $12.50?")
	require.Empty(t, ann.eval(`document.querySelector("#confirm-warning").innerText`))
	ann.confirm("$12.50")
	ann.sees("#standing", "Your maximum is $12.50")
	require.Equal(t, 1, attempts(s, id, "ann"))
}

// A patchy network loses what sessionStorage.lose names, "request" or "reply", of each call to the API.
// sessionStorage.ahead moves the page's clock past its patience.
const patchyNetwork = `{
	const [send, now] = [fetch, Date.now];
	Date.now = () => now() + Number(sessionStorage.ahead ?? 0);
	window.fetch = async (...request) => {
		const lose = String(request[0]).includes("/v1/") && sessionStorage.lose;
		if (lose === "request") throw new TypeError("the request was lost");
		const reply = await send(...request);
		if (lose === "reply") throw new TypeError("the reply was lost");
		return reply;
	};
}`

func TestTheFateOfAnUnansweredBidIsFoundOut(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"title": "Sextant"})
	s.Bidder("bob").Bid(id, object{"max_amount": 5000}).Expect(201)
	ann := newTab(t, s)
	ann.before(patchyNetwork)
	bidInto := func(loss string) {
		t.Helper()
		ann.watch(s, "ann", id)
		ann.eval(script(`sessionStorage.lose = %s`, loss))
		ann.press("#next-bid button")
		ann.sees("#alerts", "has no answer yet")
	}

	bidInto("reply")
	ann.sees("#standing", "You have been outbid")
	ann.clickAt(ann.aim("#next-bid button")) // It now offers a higher bid, and must not take it.
	ann.eval(`sessionStorage.lose = ""`)
	ann.sees("#alerts", "Your bid of $11.00 on “Sextant” is in")
	require.Equal(t, 1, attempts(s, id, "ann"))

	t.Log("the next page takes up the question")
	bidInto("reply")
	outcrytest.Eventually(t, "it has arrived", func() bool { return attempts(s, id, "ann") == 2 })
	ann.open("/")
	ann.sees("#alerts", "has no answer yet")
	ann.eval(`sessionStorage.lose = ""`)
	ann.sees("#alerts", "Your bid on “Sextant” is in")

	t.Log("a bid that never arrived is not placed long after it was meant")
	bidInto("request")
	ann.eval(`(sessionStorage.ahead = 60000, sessionStorage.lose = "")`)
	ann.sees("#alerts", "never reached us, and was not placed")
	ann.idle()
	require.Equal(t, 2, attempts(s, id, "ann"))
}

func TestAPageStopsWhenAnotherTabSignsIn(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	first := newTab(t, s)
	first.before(`document.addEventListener("visibilitychange", (event) => event.stopImmediatePropagation())`)
	first.watch(s, "ann", id)
	first.another().watch(s, "bob", id)
	first.press("#next-bid button")
	first.sees("#alerts", "Another tab has signed in as bob")
	first.sees("#alerts", "was not placed")
	require.Equal(t, "true", first.eval(`document.querySelector("#main").inert`))
	require.Zero(t, attempts(s, id, "ann")+attempts(s, id, "bob"))
}

func TestNoBidIsMadeWithoutItsTotal(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(charged)
	ann := newTab(t, s)
	ann.before(`{
		const send = fetch;
		window.fetch = (to, how) => window.slow && !how?.method ? new Promise(() => {}) : send(to, how);
	}`)
	ann.watch(s, "ann", id)
	ann.sees("#next-bid", "Bid $10.00 $13.00 in all")
	ann.audit("charged")
	ann.enter("#own-amount", "40"+kb.Enter)
	ann.cancel("you pay $52.00 in all ($40.00 + $10.00 premium + $2.00 tax)")

	ann.eval(`window.slow = true`) // The price is pushed, and the page with its new total does not come.
	s.Bidder("bob").Bid(id, object{"amount": 2000}).Expect(201)
	ann.sees("#next-bid", "Bid $21.00")
	require.NotContains(t, ann.eval(`document.querySelector("#next-bid").innerText`), "in all")
	ann.press("#next-bid button")
	ann.confirm("you pay $27.30 in all")
	ann.sees("#toast", "Your bid of $21.00")

	t.Log("an exemption counts before the first bid, and the limit follows each one")
	sale, lots := publishSale(s, "Spring sale", 1, charged)
	s.Do("PUT", "/v1/sales/"+sale+"/approvals/ann", object{"limit": 10_000, "tax_exempt": true}).Expect(200)
	ann.watch(s, "ann", lots[1])
	ann.sees("#sale-account", "$100.00 of it is left")
	ann.press("#next-bid button")
	ann.confirm("you pay $12.50 in all")
	ann.sees("#sale-account", "$90.00 of it is left")
	ann.audit("limit")
	ann.enter("#own-amount", "150"+kb.Enter)
	ann.cancel("$150.00 would take you over your limit of $100.00")
}
