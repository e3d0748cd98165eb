//go:build slow

package faults

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/planted"
)

// safeguards are taken out one at a time. The suite must then report each of the broken promises.
var safeguards = map[string]struct {
	edits  []planted.Edit
	fault  func(in *injector, victim, witness *member) time.Duration
	shown  func(*crowd) bool // the flaw has left its mark, so injecting can stop
	broken []string
}{
	"fencing": {
		[]planted.Edit{
			planted.In("internal/store/eventlog/statements.go", "hold_lease($1, $2)", "$1::uuid, $2::bigint"),
			planted.In("internal/cluster/reap.go", "pg_terminate_backend(pid)", "pid"),
		},
		(*injector).delayCommit, trespassed, []string{twoOwners},
	},
	"the wait for timely bids": {
		[]planted.Edit{planted.In("commands/core/wait.go", "return c.marks[partition]", "return c.proof.until")},
		(*injector).cutNode, refusedInTime, []string{lostInTime},
	},
	"the confirmation of what is shown": {
		[]planted.Edit{planted.In("internal/store/eventlog/witness_history.go",
			"current_setting('synchronous_standby_names') <> ''", "false")},
		(*injector).promoteCutStandby, misledEveryone,
		[]string{byWebhook.notInTheLog(), byFeed.notInTheLog(), byWatch.notInTheLog(), byRead.notInTheLog()},
	},
	"the fresh start after a restore": {
		[]planted.Edit{
			planted.In("internal/store/eventlog/witness.go", "\treturn w\n", "\tw.lose = func(error) {}\n\treturn w\n"),
			// Or commit numbers that are used again would crash the node before it could show anything.
			planted.In("internal/store/eventlog/recent.go", "add(commit Commit) {", "add(commit Commit) { return"),
		},
		(*injector).goBack, func(*crowd) bool { return true }, []string{lostHistoryShown},
	},
}

func TestTheSuiteFailsWithoutASafeguard(t *testing.T) {
	for name, safeguard := range safeguards {
		t.Run(name, func(t *testing.T) {
			c := startCrowd(newRig(t, planted.Build(t, "outcry/cmd/outcry", safeguard.edits...)), *seed)
			in := newInjector(c, *seed)
			in.leakTime = 3 * time.Second // On a busy machine, a leak needs this long to reach every channel.
			// A fault shows the flaw only if it falls at the right moment, so there are several.
			for try := range 12 {
				t.Log("try", try+1)
				if in.run(fault{name, safeguard.fault}); safeguard.shown(c) {
					break
				}
			}
			c.stop()

			check(c)

			for _, broken := range safeguard.broken {
				require.Contains(t, strings.Join(c.problems, "\n"), broken)
			}
		})
	}
}

func trespassed(c *crowd) bool {
	return value[bool](c.rig, `SELECT EXISTS (SELECT FROM rig.trespasses)`)
}

func refusedInTime(c *crowd) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.answered, func(b *bid) bool {
		return b.answer.Code == "AUCTION_CLOSED" && b.answer.ReceivedAt < b.answer.EndsAt
	})
}

func misledEveryone(c *crowd) bool {
	log := c.openLog()
	defer log.Close()
	return len(c.audience.falseSightings(log)) == len(channels)
}
