package simulator_test

import (
	"crypto/sha256"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/simulator"
)

func TestAFewSeedsPassAndReachEveryCommandAndFault(t *testing.T) {
	t.Parallel()
	total := simulator.Report{}
	for seed := uint64(1); seed <= 12; seed++ {
		report, err := simulator.Run(seed, nil)
		require.NoError(t, err, "make simulate ARGS='--seed %d --trace'", seed)
		total.Add(report)
	}

	kinds := []string{
		"bids accepted",
		"bids replayed",
		"commands replayed",
		"bids refused: AUCTION_CLOSED",
		"bids refused: OVER_SPENDING_LIMIT",
		"SetBlock accepted",
		"extensions: soft_close",
		"extensions: linked_lot",
		"extensions: outage",
		"closes",
		"late payments",
		"corrections by a recount",
		"corrections as named",
		"relistings created",
		"previews kept",
		"previews stale",
		"RatesInherited",
		"TaxExempted",
		"maximums lowered for a limit",
		"voids for a limit",
		"voidings finished",
		"crash",
		"drain",
		"hand-over",
		"eviction",
		"freeze",
		"lost verdict",
		"rejected commit",
		"duplicate",
		"adopted",
		"slices",
		"resumed staging, sealed: true",
		"resumed staging, sealed: false",
	}
	for _, command := range domain.Commands {
		kinds = append(kinds, reflect.TypeOf(command).Name()+" accepted")
	}
	for _, command := range domain.SaleCommands {
		kinds = append(kinds, reflect.TypeOf(command).Name()+" accepted")
	}
	for _, kind := range kinds {
		require.Positive(t, total[kind], kind)
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	t.Parallel()
	trace := func(seed uint64) string {
		sum := sha256.New()
		_, err := simulator.Run(seed, sum)
		require.NoError(t, err)
		return string(sum.Sum(nil))
	}
	for _, seed := range []uint64{2, 3} {
		require.Equal(t, trace(seed), trace(seed))
	}
}
