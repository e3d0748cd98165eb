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
