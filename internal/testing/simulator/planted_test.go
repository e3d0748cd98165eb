//go:build slow

package simulator_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/planted"
)

// faults are planted one at a time. Each comes with the words, as a pattern, in which the simulator reports it.
var faults = map[string]struct {
	edits []planted.Edit
	found string
}{
	"an outage is looked at once for each load of an auction": {[]planted.Edit{
		planted.In("commands/core/catch_up.go", "if outages.Len() == 0 {\n\t\treturn nil\n\t}",
			"if outages.Len() == s.outagesMade {\n\t\treturn nil\n\t}\n\ts.outagesMade = outages.Len()"),
		planted.In("commands/core/carry_out.go", "d.reach, outages, d.facts)",
			"d.reach, map[bool]domain.Outages{!d.final: outages}[true], d.facts)"),
	}, "within outage|twins differ"},
	"outages that overlap each give back the shared time": {[]planted.Edit{
		planted.In("domain/outage.go", "return outage.End - outage.Start - shared",
			"return min(1, outage.End-outage.Start-shared) * (outage.End - outage.Start)"),
	}, "exactly once"},
	"a close does not wait for a block's voids": {[]planted.Edit{
		planted.In("commands/core/catch_up.go", "len(voidings) == 0 ||", "len(voidings) == 0 || !j.CatchUp ||"),
	}, "who was blocked"},
	"a close does not wait for timely bids": {[]planted.Edit{
		planted.In("commands/core/wait.go", "return c.marks[partition]", "return c.proof.until"),
	}, "had closed for a later deadline|overtaken"},
	"a gap in the commits is not stored": {[]planted.Edit{
		planted.In("commands/core/proof.go", "&& c.leased() != 0", "&& false"),
	}, "nothing was committed"},
	"a commit without a verdict is taken to have failed": {
		[]planted.Edit{
			planted.In("commands/core/recover.go", "g := c.commits.doubtful; stored {",
				"g := c.commits.doubtful; stored && false {"),
		},
		"carried out twice|yet has events|twins differ",
	},
	"slices without a seal are appended": {
		[]planted.Edit{
			planted.In("commands/core/slices.go", "h := &hold{staging: staging,",
				"staging.Sealed = true\n\t\th := &hold{staging: staging,"),
		},
		"sealed is false",
	},
	"a stream stays cached while another node owns it": {[]planted.Edit{
		planted.In("commands/core/rebalance.go", "return claimed.Has(eventlog.PartitionOf(id))", "return false"),
	}, "does not follow|timer of|met the account|twins differ"},
	"a spending limit counts the lot itself twice": {[]planted.Edit{
		planted.In("domain/roster.go", "-lot.StakeOf(bidderID)", ""),
	}, "met the account"},
	"a void gives the lead back whatever the limit": {[]planted.Edit{
		planted.In("commands/core/decide.go", "if unknown == nil {", "if false {"),
	}, "over their limit"},
}

func TestTheSimulatorCatchesPlantedFaults(t *testing.T) {
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			binary := planted.Build(t, "outcry/internal/testing/simulator/cmd", fault.edits...)

			output, err := exec.Command(binary, "--seed", "1", "--commands", "2000000").CombinedOutput()

			require.Error(t, err, "%s", output)
			require.Regexp(t, `seed \d+ fails.*(`+fault.found+`)`, string(output))
			t.Logf("%s", output)
		})
	}
}
