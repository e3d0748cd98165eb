package domain_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestARunningOrderMixesWithLotNumbers(t *testing.T) {
	lots := []domain.Lot{
		{Number: "90", RunningOrder: "2"}, {Number: "12"}, {Number: "5", RunningOrder: "12"},
		{Number: "40", RunningOrder: "12"}, {Number: "9", RunningOrder: "12.25"}, {Number: "8", RunningOrder: "12.5"},
		{Number: "12A"}, {Number: "1", RunningOrder: "12B"}, {Number: "13"},
	}
	require.True(t, slices.IsSortedFunc(lots, func(a, b domain.Lot) int {
		return domain.CompareLotNumbers(a.Place(), b.Place())
	}))
}
