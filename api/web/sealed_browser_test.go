//go:build slow

package web_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestSealedBidsFromTheConsoleToTheWinnersPage(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	desk, ann, bob := newTab(t, s), newTab(t, s), newTab(t, s)
	desk.signIn(outcrytest.AdminKey)
	desk.open("/console/new-auction")
	desk.set("[name=title]", "Grazing rights")
	desk.set("[name=starting_price]", "100")
	desk.set("[name=reserve_price]", "150")
	desk.set("[name=ends_at]", s.Clock.Now().Time().Add(2*time.Hour).Format("2006-01-02T15:04"))
	desk.enter("[name=format]", kb.End)
	desk.enter("[name=seller_id]", "estate"+kb.Enter)
	desk.sees("h1", "Grazing rights")
	id := strings.TrimPrefix(desk.eval(`location.pathname`), "/console/auctions/")
	require.Equal(t, "second", s.Get("/v1/auctions/"+id).String("rules.pays"))

	ann.watch(s, "ann", id)
	bob.watch(s, "bob", id)
	ann.enter("#own-amount", "400"+kb.Enter)
	ann.confirm("Make a sealed bid of $400.00?")
	ann.sees("#toast", "Your sealed bid is in.")
	ann.sees("#standing", "Your sealed bid is $400.00")
	bob.enter("#own-amount", "500"+kb.Enter)
	bob.confirm("Make a sealed bid of $500.00?")
	bob.sees("#standing", "Your sealed bid is $500.00")
	bob.enter("#own-amount", "210.50"+kb.Enter)
	bob.confirm("Change your bid to $210.50?")
	bob.sees("#standing", "Your sealed bid is $210.50")
	ann.sees(".figures", "3 bids · Has a reserve")
	ann.audit("sealed")
	require.NotRegexp(t, `210\.50|500\.00|[Oo]utbid|not met`, ann.eval(`document.body.innerText`))
	s.CatchUp()
	desk.open("/console")
	desk.sees("#lot-"+id, "Sealed")
	require.NotContains(t, desk.eval(`document.body.innerText`), "Under reserve")

	s.Advance(3 * time.Hour)
	ann.sees("#standing", "You won Pay $210.50")
	bob.sees("#standing", "You did not win")
	bob.sees("#price", "$210.50")
	require.NotContains(t, bob.eval(`document.body.innerText`), "400")
}
