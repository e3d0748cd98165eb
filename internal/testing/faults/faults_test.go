//go:build slow

package faults

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

var (
	seed       = flag.Uint64("seed", 1, "chooses the faults, their victims and their lengths, and the bids")
	faultCount = flag.Int("faults", len(allFaults), "how many faults to inject; the first round has each kind once")
	leastBids  = flag.Int("bids", 0, "go on injecting faults until this many bids have been answered")
)

func TestNoBidIsLostWhenThingsFail(t *testing.T) {
	c := startCrowd(newRig(t, outcrytest.Binary(t)), *seed)
	in := newInjector(c, *seed)
	recoveries, injected := map[string][]time.Duration{}, 0
	for order, round := []int(nil), 0; injected < *faultCount || c.count() < *leastBids; injected++ {
		if len(order) == 0 {
			// A failover is followed by a copy of the whole database, so those come in every second round.
			kinds := len(allFaults) - round%2*len(failovers)
			order, round = in.random.Perm(kinds), round+1
		}
		f := allFaults[order[0]]
		order = order[1:]
		began := time.Now()
		took := in.run(f)
		recoveries[f.name] = append(recoveries[f.name], took)
		t.Logf("%3d  %-45s recovered in %5.2f s, mended in %5.2f s, %d bids so far",
			injected+1, f.name, took.Seconds(), time.Since(began).Seconds(), c.count())
	}
	in.run(fault{inject: (*injector).delayCommit})
	c.stop()

	checked := check(c)

	fmt.Printf("\nSeed %d: %d faults, %d bids answered, %d tries unknown, %d closes, %d payments, "+
		"%d outages. Broken promises: %d.\n\n",
		*seed, injected, c.count(), c.unknown.Load(),
		checked.closes, checked.paid, len(checked.outages()), len(c.problems))
	for _, by := range channels {
		fmt.Printf("Checked against the log: %d things told by %s.\n", c.audience.count(by), by)
		assert.Positive(t, c.audience.count(by))
	}
	fmt.Println("\n| Fault | Times | Median recovery | Slowest |\n|---|---|---|---|")
	for _, f := range allFaults {
		if times := slices.Sorted(slices.Values(recoveries[f.name])); len(times) > 0 {
			fmt.Printf("| %s | %d | %.2f s | %.2f s |\n",
				f.name, len(times), times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
		}
	}
	require.Empty(t, c.problems[:min(len(c.problems), 20)])
	require.Positive(t, checked.closes)
	require.Positive(t, checked.paid)
}
