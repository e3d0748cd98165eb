//go:build slow

package web_test

import (
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestSealedBidsStaySecretUntilTheWinnersPage(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	desk, ann, bob := newTab(t, s), newTab(t, s), newTab(t, s)
	desk.signIn(outcrytest.AdminKey)
	id := s.Auction(object{
		"title": "Grazing rights", "starting_price": 10_000, "reserve_price": 15_000,
		"format": "sealed", "rules": object{"pays": "second"},
	})

	ann.watch(s, "ann", id)
	bob.watch(s, "bob", id)
	ann.enter("#own-amount", "400"+kb.Enter)
	ann.confirm("Make a sealed bid of $400.00?")
	ann.sees("#toast", "Your bid of $400.00 on “Grazing rights” is in.")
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
