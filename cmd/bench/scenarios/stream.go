package scenarios

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
)

var streamScenario = scenario{name: "stream", run: stream,
	about: "One auction with 1,000,000 events from 500 bidders: export, verify, replay and explain, alone and then beside 1,000 bids a second on it."}

func stream(b *bench) {
	s := b.emptySite()
	defer s.close()
	plan := hotPlan()
	plan.Bids = b.scaled(1_000_000) - 1
	seeded := s.seed(plan)
	s.serve()
	check(s.Stop()) // the export's memory is measured, not the catching up's
	server, path, events := s.serve(), seeded.path(0), plan.Bids+1

	file := must(os.Create(filepath.Join(b.rig.Dir, "export.jsonl")))
	defer os.Remove(file.Name())
	defer file.Close()
	began := time.Now()
	check(server.Call(b.ctx, rig.Request{Path: path + "/export"}, file))
	b.streamed("export", events, rig.Finished{Elapsed: time.Since(began), PeakMemory: server.Memory().Peak})
	b.streamed("`outcry verify` of the export", events, s.command("verify", file.Name()))

	const points = 12
	var replays []time.Duration
	for point := range points {
		replays = append(replays, s.time(rig.Request{Path: fmt.Sprintf("%s/replay?sequence=%d", path, max(1, events*(point+1)/points))}))
	}
	b.atMost(fmt.Sprintf("replay, the slowest of %d points", points), slices.Max(replays), 500*time.Millisecond)
	bidder, _, _ := plan.Bid(0, 0)
	explain := rig.Request{Path: path + "/explain?bidder_id=" + seed.Bidder(bidder)}
	b.atMost("explain", s.time(explain), 500*time.Millisecond)

	crowd := s.crowd(seeded)
	bids := crowd.atRate(float64(b.scaled(1000)))
	alone := s.measure(b.length(), bids)[0]
	var beside run
	together(b.ctx, func(context.Context) { beside = s.measure(b.length(), bids)[0] }, func(ctx context.Context) {
		for ctx.Err() == nil {
			s.time(explain)
			s.time(rig.Request{Path: path + "/export"})
		}
	})
	crowd.audit()
	b.report.Table(runHeader, alone.row("Bids alone"), beside.sharedRow("Bids during exports"))
	b.servedWithin("bids during exports", beside, 50*time.Millisecond)
}

func (b *bench) streamed(what string, events int, done rig.Finished) {
	report.AtLeast(b.report, what+", events a second", report.Count(float64(events)/done.Elapsed.Seconds()), 200_000)
	report.AtMost(b.report, what+", peak memory", report.Bytes(done.PeakMemory), 256e6)
}
