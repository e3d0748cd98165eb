//go:build slow

package web_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/api/client"
	"outcry/api/web"
	"outcry/cmd/outcry/demo"
	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

func (b *tab) watch(s *outcrytest.Server, bidder, auction string) {
	b.t.Helper()
	b.open("/auctions/" + auction + "?token=" + s.Bidder(bidder).Credential)
	b.until(`document.body.dataset.connection === "open"`)
}

func TestTwoBiddersDuelThroughAnExtensionAndAClose(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"title": markup, "description": markup, "category": markup, "reserve_price": 1500,
		"rules": object{"soft_close_window_ms": 600_000, "soft_close_extension_ms": 600_000}})
	ann, bob := newTab(t, s), newTab(t, s)
	bob.before(`{ const now = Date.now; Date.now = () => now() + 600_000 }`)
	bob.reads("de_DE", "Europe/Berlin")
	ann.watch(s, "ann", id)
	bob.watch(s, "bob", id)
	require.Equal(t, s.URL+"/auctions/"+id, ann.eval(`location.href + document.cookie`))
	ann.sees("h1", markup)

	ann.press("#next-bid button")
	ann.sees("#standing", "You lead, but the reserve is not met Your maximum is $10.00")
	bob.sees("#next-bid", "11,00 $")
	bob.enter("#own-amount", "20"+kb.Enter)
	bob.confirm("Bid up to 20,00 $?")
	bob.sees("#standing", "You are leading")
	ann.sees("#standing", "You have been outbid")
	ann.sees("#price", "$15.00")
	ann.audit("outbid")

	s.Advance(52 * time.Minute)
	ann.enter("#own-amount", "30"+kb.Enter)
	ann.confirm("Bid up to $30.00?")
	for _, b := range []*tab{ann, bob} {
		b.sees("#figures", "Extended")
		b.until(`/^(10:00|[89]:\d\d)$/.test(document.querySelector("#countdown").innerText)`)
	}
	bob.sees("#standing", "You have been outbid")

	s.Advance(10 * time.Minute)
	ann.sees("#standing", "You won Pay $21.00")
	bob.sees("#standing", "You did not win")
	bob.sees(".history", "21,00 $")

	s.Advance(96 * time.Hour)
	ann.sees("#standing", "your payment is overdue")
	s.Post("/v1/auctions/"+id+"/offer", object{}).Expect(200)
	ann.sees("#standing", "You won, but the lot is no longer held for you")
	bob.sees("#standing", "An offer is waiting for you")
	bob.press("#decline button")
	bob.confirm("Decline this offer?")
	bob.sees("#standing", "You did not win")
	s.CatchUp()
	ann.open("/my/inbox")
	ann.sees(".inbox", "You won, at $21.00")
	ann.audit("inbox")
	bob.open("/my/inbox")
	bob.sees(".inbox", "That no longer holds")
	require.NotContains(t, bob.eval(`document.body.innerText`), "It is yours")
}

func TestANewcomerPaysAndReplaysInTheDemo(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) {
		c.Web.Demo = &web.Demo{Key: outcrytest.AdminKey, Pictures: demo.Pictures}
	})
	guest := newTab(t, s)
	room := demo.NewRoom(client.Client{URL: s.URL, Key: outcrytest.AdminKey}, s.URL+web.PicturesPath, s.Clock)
	first, err := room.OpenSale(t.Context())
	require.NoError(t, err)
	// A loaded machine may take longer than the demo's minute, so its first close is put off.
	path := "/v1/auctions/" + first.String()
	s.Post(path+"/reschedule", object{"by_ms": 600_000}).Expect(200)
	guest.watch(s, demo.Guest, first.String())
	guest.enter("#own-amount", "190"+kb.Enter)
	guest.confirm("Bid up to $190.00?")
	guest.sees("#standing", "You are leading")
	s.CatchUp()
	guest.open("/")
	guest.sees(".cards", "Leading")
	guest.audit("catalogue")
	s.Bidder("heron").Bid(first.String(), object{"amount": 20_000}).Expect(201)
	guest.sees("#lot-"+first.String(), "Outbid")
	guest.sees("#lot-"+first.String(), "$200.00")
	guest.press("#lot-" + first.String() + " a")
	guest.sees("#standing", "You have been outbid")
	guest.audit("auction")
	guest.open("/auctions/" + first.String())
	guest.press("#next-bid button")
	guest.sees(".history tbody tr", "You")

	s.Advance(s.Get(path).Time("ends_at").Sub(s.Clock.Now().Time()))
	guest.press("#pay button")
	guest.sees("#standing", "Your payment is in")
	guest.press("#replay")
	guest.sees("#moment", "Sold for")
	require.Empty(t, guest.eval(`location.hash`))
	s.CatchUp()
	guest.open("/console/analytics")
	guest.sees(".bars", "Instruments")
	guest.audit("analytics")
}
