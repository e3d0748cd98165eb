package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit"
)

func TestAShillsVictimIsToldWhatTheyPaidAndAreOwedBack(t *testing.T) {
	t.Parallel()
	terms := domaintest.Terms(domain.PresetStandard)
	terms.Premium, terms.Tax = []domain.Tier{{BasisPoints: 2500}}, &domain.Tax{PremiumBasisPoints: 2000}
	s := domaintest.New(t, terms)
	s.Bid("cyd", 1000, 0)
	s.Bid("ann", 0, 7777)
	s.Bid("ben", 1900, 0)
	s.RunTo(deadline)
	s.Do(domain.Pay{BidderID: "ann"})
	s.Do(domain.Correct{Amends: domain.Amends{VoidBidderID: "ben"}, Cause: asked})
	history := newShelf(t).store(s)

	const bill = "14.30 USD (11.00 USD for the lot, 2.75 USD buyer's premium, 0.55 USD tax)"
	statement := explain(t, history, "ann")
	require.Equal(t, []audit.Finding{
		{Topic: "outcome", Code: audit.Won, Text: "You won at 20.00 USD. You bought it for 11.00 USD."},
		{Topic: "correction", Code: audit.Corrected, Text: "An operator had the bids counted again, without some " +
			"that were voided. The price for you went from 20.00 USD to 11.00 USD, which comes to " + bill +
			". That left 11.70 USD of the payment to be returned to you."},
		{Topic: "payment", Code: audit.OwedBack,
			Text: "Your bill of " + bill + " is paid. Of what you paid, 11.70 USD is owed back to you in all."},
		{Topic: "voids", Code: audit.PriceWithoutVoids, Text: "We voided 1 bid by others. Without the void bids, " +
			"you would have paid 11.00 USD, which comes to " + bill + "."},
	}, statement.Findings[:4])
	require.Contains(t, statement.Text, "You paid 26.00 USD (20.00 USD for the lot")

	shill := explain(t, history, "ben").Text
	require.Contains(t, shill, "in time. It was voided later")
	require.NotRegexp(t, "accepted|paid|owed|77.77", shill)

	history.Zone = time.FixedZone("CET", 3600)
	local := explain(t, history, "ann").Text
	require.Contains(t, local, "31 Jan 2030, 18:00:00 CET")
	require.NotContains(t, local, "UTC")
}

func TestAVictimWhoBidPlainAmountsIsToldWhyThePriceStays(t *testing.T) {
	t.Parallel()
	s := given(t, domain.PresetStandard, 0)
	s.Bid("ben", 1500, 0)
	s.Bid("ann", 1600, 0)
	s.Do(domain.Void{BidderID: "ben", Cause: asked})
	require.Contains(t, explain(t, newShelf(t).store(s), "ann").Text,
		"you lead, and would pay 16.00 USD. Bids that drove yours up were voided, but you named that price")
}
