//go:build slow

package web_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

func TestOnAPhoneABidderFollowsAllTheirLots(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, hostsLook(t))
	sale, lots := publishSale(s, "Spring sale", 70)
	bob := s.Bidder("bob")
	for _, n := range []int{66, 9, 8, 7, 6, 5, 4, 3} {
		s.Bidder("ann").Bid(lots[n], object{"amount": 1000}).Expect(201)
	}
	s.CatchUp()
	ann := newTab(t, s)
	ann.do(chromedp.EmulateViewport(390, 740))
	ann.watch(s, "ann", lots[1])
	onScreen := func(selector string) { t.Helper(); require.Less(t, ann.aim(selector).Y, 740.0, selector) }
	onScreen("#next-bid button")

	t.Log("she hears of being outbid while she looks at another lot")
	bob.Bid(lots[66], object{"amount": 2000}).Expect(201)
	ann.sees("#alerts", "You have been outbid on “Lot 66: Clock”")
	ann.sees("#outbid-count", "1 outbid")
	ann.press("#in-sale [rel=next]")
	ann.sees(".auction .eyebrow", "LOT 2")
	ann.press("#in-sale .sale")
	ann.sees(".pager", "Lots 1 to 60 of 70")
	ann.press(".pager [rel=next]")
	ann.sees("#lot-"+lots[66], "Outbid")
	ann.enter("[name=q]", "lot 7"+kb.Enter)
	ann.sees(".pager", "Lots: 1 in all")
	require.Equal(t, "/sales/"+sale, ann.eval(`location.pathname`))

	t.Log("she bids from the list, which closes from the top")
	ann.open("/my/bids")
	row := "#lot-" + lots[66]
	require.Equal(t, row[1:], ann.eval(`document.querySelector(".mine li:last-child").id`))
	onScreen(row + " button")
	ann.clickAt(ann.aim(row + " button"))
	ann.sees(row, "Leading $21.00")
	ann.until(`document.querySelector("#outbid-count").innerText === ""`)

	t.Log("a row that slides under her finger asks first")
	for _, n := range []int{3, 4} {
		bob.Bid(lots[n], object{"amount": 2000}).Expect(201)
	}
	s.CatchUp()
	ann.open("/my/bids?standing=outbid")
	top := ann.aim("#lot-" + lots[3] + " button")
	ann.focus("#lot-" + lots[4] + " button")
	ann.do(chromedp.MouseEvent("mousePressed", 1, 400, chromedp.ButtonLeft)) // The press begins before the change.
	s.Post("/v1/auctions/"+lots[3]+"/withdraw", object{"reason": "broken"}).Expect(200)
	ann.until(script(`!document.getElementById(%s)`, "lot-"+lots[3]))
	require.InDelta(t, top.Y, ann.aim("#lot-"+lots[4]+" button").Y, 1)
	ann.eval(`document.querySelector(".mine button").click()`)
	ann.cancel("Lot 4: Clock")
	require.Equal(t, 1, attempts(s, lots[4], "ann"))
	ann.open("/my/bids")
	ann.sees("#lot-"+lots[3], "Withdrawn")
	ann.audit("my-bids")
	ann.open("/sales")
	ann.audit("sales")
}

func TestAPageSaysWhenItsServerStopsAndCatchesUp(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	lot, inbox := newTab(t, s), newTab(t, s)
	lot.watch(s, "ann", id)
	lot.enter("#own-amount", "77")
	inbox.open("/my/inbox?token=" + s.Bidder("ann").Credential)
	require.NoError(t, s.Stop())
	for _, b := range []*tab{lot, inbox} {
		b.sees("#connection", "Connection lost, retrying. This is how things stood on")
	}
	lot.audit("stale")

	s = s.Join(func(c *node.Config) { c.Listen.Address = strings.TrimPrefix(s.URL, "http://") })
	s.Bidder("cat").Bid(id, object{"amount": 6000}).Expect(201)
	lot.sees(".history", "$60.00")
	for _, b := range []*tab{lot, inbox} {
		b.until(`!("stale" in document.body.dataset)`)
	}
	require.Equal(t, "77", lot.eval(`document.activeElement.value`))
}

func TestAnOpenPageSaysWhenItsSessionExpires(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	ann := newTab(t, s)
	ann.open("/") // so that the token's short life is not spent on starting the tab
	token, _, err := s.Auth.Signer.Mint("ann", 8*time.Second)
	require.NoError(t, err)
	ann.open("/auctions/" + id + "?token=" + token)
	ann.sees("#session-ended", "Your session has ended")
	ann.sees("#alerts", "Your session has ended")
	ann.sees(".bidding", "Sign in to bid")
	s.Bidder("bob").Bid(id, object{"amount": 2000}).Expect(201)
	ann.sees("#price", "$20.00")
	ann.audit("expired")
}
