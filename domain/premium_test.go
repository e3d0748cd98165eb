package domain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestBuyersPremium(t *testing.T) {
	flat := []domain.PremiumTier{{BasisPoints: 2250}}
	tiered := []domain.PremiumTier{
		{BasisPoints: 2500}, {From: 100_000, BasisPoints: 2000}, {From: 500_000, BasisPoints: 1250},
	}
	for _, c := range []struct {
		tiers       []domain.PremiumTier
		price, want domain.Money
	}{
		{nil, 1000, 0},
		{flat, 1000, 225},
		{flat, 20, 5},
		{flat, 19, 4},
		{tiered, 100_000, 25_000},
		{tiered, 600_000, 25_000 + 80_000 + 12_500},
		{[]domain.PremiumTier{{BasisPoints: 10_000}}, domain.MaxMoney, domain.MaxMoney},
	} {
		terms := domain.SaleTerms{Premium: c.tiers}
		require.Equal(t, c.want, terms.PremiumOn(c.price))
	}
}
