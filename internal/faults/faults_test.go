//go:build slow

package faults

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/internal/outcrytest"
)

var (
	seed       = flag.Uint64("seed", 1, "chooses the faults, their victims and their lengths, and the bids")
	faultCount = flag.Int("faults", len(allFaults), "how many faults to inject; each kind comes once in every round")
	leastBids  = flag.Int("bids", 0, "go on injecting faults until this many bids have been answered")
)

func TestNoBidIsLostWhenThingsFail(t *testing.T) {
	c := startCrowd(newRig(t, outcrytest.Binary(t)), *seed)
	in := newInjector(c, *seed)
	recoveries, injected := map[string][]time.Duration{}, 0
	for order := []int(nil); injected < *faultCount || c.count() < *leastBids; injected++ {
		if len(order) == 0 {
			order = in.random.Perm(len(allFaults))
		}
		f := allFaults[order[0]]
		order = order[1:]
		took := in.run(f)
		recoveries[f.name] = append(recoveries[f.name], took)
		t.Logf("%3d  %-45s %6.2f s  %d bids so far", injected+1, f.name, took.Seconds(), c.count())
	}
	in.run(fault{inject: (*injector).delayCommit})
	c.stop()

	checked := check(c)

	fmt.Printf("\nSeed %d: %d faults, %d bids answered, %d tries unknown, %d closes, %d payments, %d outages. Broken promises: %d.\n\n",
		*seed, injected, c.count(), c.unknown.Load(), checked.closes, checked.paid, len(checked.outages()), len(c.problems))
	fmt.Println("| Fault | Times | Median recovery | Slowest |\n|---|---|---|---|")
	for _, f := range allFaults {
		if times := slices.Sorted(slices.Values(recoveries[f.name])); len(times) > 0 {
			fmt.Printf("| %s | %d | %.2f s | %.2f s |\n", f.name, len(times), times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
		}
	}
	require.Empty(t, c.problems[:min(len(c.problems), 20)])
	require.Positive(t, checked.closes)
	require.Positive(t, checked.paid)
}

// An edit takes a safeguard out of a source file, for one build.
type edit struct{ file, from, to string }

func TestTheSuiteFailsWithoutASafeguard(t *testing.T) {
	for name, mutant := range map[string]struct {
		edits  []edit
		fault  func(in *injector, victim, witness *member) time.Duration
		broken string
	}{
		"fencing": {[]edit{
			{"internal/eventlog/statements.go", "hold_lease($1, $2)", "$1::uuid, $2::bigint"},
			{"internal/cluster/reap.go", "pg_terminate_backend(pid)", "pid"},
		}, (*injector).delayCommit, twoOwners},
		"the wait for timely bids": {[]edit{
			{"commands/park.go", "return r.marks[partition]", "return r.proven"},
		}, (*injector).cutNode, lostInTime},
	} {
		t.Run(name, func(t *testing.T) {
			c := startCrowd(newRig(t, buildWith(t, mutant.edits)), *seed)
			in := newInjector(c, *seed)
			// A fault shows the flaw only if it falls at the right moment, so there are several.
			for tries := 0; tries < 12 && !shown(c, mutant.broken); tries++ {
				in.run(fault{name, mutant.fault})
			}
			c.stop()

			check(c)

			require.Contains(t, strings.Join(c.problems, "\n"), mutant.broken)
		})
	}
}

// shown reports whether injecting can stop, since the flaw has left its mark.
func shown(c *crowd, broken string) bool {
	if broken == twoOwners {
		return value[bool](c.rig, `SELECT EXISTS (SELECT FROM rig.trespasses)`)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.answered, func(b *bid) bool { return b.answer.Code == "AUCTION_CLOSED" && b.answer.ReceivedAt < b.answer.EndsAt })
}

// buildWith builds outcry with edits laid over its source. The product has no switch for them.
func buildWith(t *testing.T, edits []edit) string {
	dir, replace := t.TempDir(), map[string]string{}
	for i, e := range edits {
		original, err := filepath.Abs(filepath.Join("..", "..", e.file))
		require.NoError(t, err)
		source, err := os.ReadFile(original)
		require.NoError(t, err)
		require.Contains(t, string(source), e.from)
		replace[original] = filepath.Join(dir, fmt.Sprint(i, ".go"))
		require.NoError(t, os.WriteFile(replace[original], []byte(strings.ReplaceAll(string(source), e.from, e.to)), 0o600))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o600))
	binary := filepath.Join(dir, "outcry")
	output, err := exec.Command("go", "build", "-overlay", filepath.Join(dir, "overlay.json"), "-o", binary, "outcry/cmd/outcry").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}
