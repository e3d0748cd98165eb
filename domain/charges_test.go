package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestBuyersPremium(t *testing.T) {
	flat := []domain.Tier{{BasisPoints: 2250}}
	tiered := []domain.Tier{
		{BasisPoints: 2500}, {From: 100_000, BasisPoints: 2000}, {From: 500_000, BasisPoints: 1250},
	}
	for _, c := range []struct {
		tiers       []domain.Tier
		price, want domain.Money
	}{
		{nil, 1000, 0},
		{flat, 1000, 225},
		{flat, 20, 5},
		{flat, 19, 4},
		{tiered, 100_000, 25_000},
		{tiered, 600_000, 25_000 + 80_000 + 12_500},
		{[]domain.Tier{{BasisPoints: 10_000}}, domain.MaxMoney, domain.MaxMoney},
	} {
		require.Equal(t, c.want, domain.ChargesOn(c.price, domain.Rates{Premium: c.tiers}, false).Premium)
	}
}

var usualRates = domain.Rates{Premium: []domain.Tier{{BasisPoints: 2500}}, Tax: &domain.Tax{PremiumBasisPoints: 2000}}

func withRates(t *domain.Terms) { t.Rates = usualRates }

func TestCharges(t *testing.T) {
	everything := domain.Rates{
		Premium: []domain.Tier{{BasisPoints: 10_000}},
		Tax:     &domain.Tax{HammerBasisPoints: 10_000, PremiumBasisPoints: 10_000},
	}
	halves := everything
	halves.Tax = &domain.Tax{HammerBasisPoints: 500, PremiumBasisPoints: 500}
	const most = domain.MaxMoney
	for _, c := range []struct {
		rates  domain.Rates
		exempt bool
		want   domain.Charges
	}{
		{usualRates, false, domain.Charges{Hammer: 6000, Premium: 1500, Tax: 300, Total: 7800}},
		{usualRates, true, domain.Charges{Hammer: 6000, Premium: 1500, Total: 7500}},
		{halves, false, domain.Charges{Hammer: 10, Premium: 10, Tax: 1, Total: 21}}, // the tax is rounded once
		{everything, false, domain.Charges{Hammer: most, Premium: most, Tax: 2 * most, Total: 4 * most}},
	} {
		require.Equal(t, c.want, domain.ChargesOn(c.want.Hammer, c.rates, c.exempt))
	}
}

func TestAQuantity(t *testing.T) {
	s := given(t, domain.PresetProxy, withRates, func(t *domain.Terms) { t.Quantity = 4 })
	s.Account = domain.Account{Limit: 7000, Committed: 1000}
	require.Equal(t, domain.CodeOverSpendingLimit, codeOf(s.Bid("ann", 1501, 0)), "a limit counts the hammer")
	require.Empty(t, codeOf(s.Bid("ann", 1500, 0)))
	require.EqualValues(t, 6000, s.StakeOf("ann"))
	s.Account = domain.Account{}
	require.Equal(t, domain.CodeBidTooHigh, codeOf(s.Bid("ben", 0, domain.MaxMoney/4+1)), "the hammer must fit")
	requireRefused(t, s, domain.Amend{Patch: domain.Patch{Quantity: new(int64(3))}}, domain.CodeUnfairToBidders)
	s.RunTo(deadline)
	require.EqualValues(t, 7800, s.Charges().Total)
}

func TestUnderBidsWhatABuyerPaysOnlyGoesDown(t *testing.T) {
	premium := func(tiers ...domain.Tier) domain.Amend { return domain.Amend{Patch: domain.Patch{Premium: &tiers}} }
	s := given(t, domain.PresetStandard)
	s.Do(domain.InheritRates{Rates: usualRates})
	s.Bid("ann", 2000, 0)
	for _, raise := range []domain.Command{
		premium(domain.Tier{BasisPoints: 2501}),
		premium(domain.Tier{}, domain.Tier{From: 1e9, BasisPoints: 2600}), // only at a very high price
		domain.Amend{Patch: domain.Patch{Tax: &domain.Tax{HammerBasisPoints: 1}}},
		domain.InheritRates{Rates: domain.Rates{Premium: []domain.Tier{{BasisPoints: 3000}}}},
	} {
		requireRefused(t, s, raise, domain.CodeUnfairToBidders)
	}
	s.Do(premium(domain.Tier{BasisPoints: 2000}))
	requireRefused(t, s, domain.Amend{Patch: domain.Patch{Inherit: []string{"premium"}}}, domain.CodeUnfairToBidders)

	s.RunTo(deadline)
	s.Do(premium(domain.Tier{BasisPoints: 1000}))
	require.EqualValues(t, 2240, s.Offer.Amount+s.Charges().Premium+s.Charges().Tax)
	s.Do(domain.ExemptFromTax{BidderID: "ann"})
	s.Do(domain.Pay{BidderID: "ann", Total: new(domain.Money(2200))})

	requireRefused(t, s, premium(domain.Tier{}), domain.CodeAuctionClosed)
	s.Do(domain.Amend{Patch: domain.Patch{Commission: &[]domain.Tier{{BasisPoints: 1500}}}})
	require.EqualValues(t, 2200, s.Charges().Total)
	require.EqualValues(t, 300, s.CommissionAt(2000))
}
