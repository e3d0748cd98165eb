package web_test

import (
	"testing"

	"github.com/bojanz/currency"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// It is not parallel, since it changes the library's table.
func TestACurrencyKeepsItsDigitsWhateverTheLibrarySays(t *testing.T) {
	const code = "SOS"
	number, _ := currency.GetNumericCode(code)
	currency.Register(code, currency.Definition{NumericCode: number, Digits: 0})
	defer currency.Register(code, currency.Definition{NumericCode: number, Digits: 2})

	s := outcrytest.Start(t)
	id := s.Auction(object{"currency": code, "starting_price": 1050})
	s.Bidder("ann").Bid(id, object{"amount": 1050}).Expect(201)
	s.CatchUp()
	page := newVisitor(t, s).get(200, "/auctions/"+id).text
	require.Regexp(t, `data-digits="2">SOS.10\.50<`, page)
	require.Contains(t, string(s.Get("/v1/auctions/"+id+"/timeline").Expect(200).Body), "10.50 SOS")
	require.NoError(t, s.Stop())
}
