package scenarios

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
)

func stream(b *bench) {
	plan := hotPlan()
	plan.Bids = b.scaled(1_000_000) - 1
	seeded := b.seed(plan)
	b.serve()
	b.Stop() // the export's memory is measured, not the catching up's
	b.serve()
	path, events := seeded.path(0), plan.Bids+1

	file := must.Get(os.Create(filepath.Join(b.Scratch, "export.jsonl")))
	defer os.Remove(file.Name())
	defer file.Close()
	began := time.Now()
	must.Succeed(b.Call(rig.Request{Path: path + "/export"}, file))
	b.streamed("export", events, time.Since(began), b.Memory().Peak)
	took, peak := b.Command(nil, "verify", file.Name())
	b.streamed("`outcry verify` of the export", events, took, peak)

	const points = 12
	var slowest time.Duration
	for point := range points {
		sequence := max(1, events*(point+1)/points)
		slowest = max(slowest, b.time(rig.Request{Path: fmt.Sprint(path, "/replay?sequence=", sequence)}))
	}
	b.atMost(fmt.Sprintf("replay, the slowest of %d points", points), slowest, 500*time.Millisecond)
	explain := rig.Request{Path: path + "/explain?bidder_id=" + plan.BidderOf(0)}
	b.atMost("explain", b.time(explain), 500*time.Millisecond)

	crowd := b.crowd(seeded)
	bids := crowd.atRate(float64(b.scaled(1000)))
	b.show("Bids alone", b.measure(b.length(), bids)[0])
	var beside run
	together(b.Context, func(context.Context) { beside = b.measure(b.length(), bids)[0] }, repeat(0, func() {
		b.time(explain)
		b.time(rig.Request{Path: path + "/export"})
	}))
	crowd.audit()
	b.showShared("Bids during exports", beside)
	b.servedWithin("bids during exports", beside, 50*time.Millisecond)
}

func (b *bench) streamed(what string, events int, took time.Duration, peak int64) {
	report.AtLeast(b.report, what+", events a second", report.Count(float64(events)/took.Seconds()), 200_000)
	report.AtMost(b.report, what+", peak memory", report.Bytes(peak), 256e6)
}
