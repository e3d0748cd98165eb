package scenarios

import (
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
)

var mixedScenario = scenario{name: "mixed", run: mixed,
	about: "30,000 reads and 7,000 bids a second together over 10,000 auctions, timed from when each was due; then less, until it keeps up."}

func mixed(b *bench) {
	const readsWithin, bidsWithin = 120 * time.Millisecond, 200 * time.Millisecond
	s := b.emptySite()
	defer s.close()
	crowd := s.start(b.spreadPlan())
	readers := s.readers(crowd.auctions)
	s.measure(b.length()/2, readers, crowd.singles(connections)) // a server that has been up a while has these in memory

	var rows [][]string
	offer := func(tenths int) (reads, bids run) {
		share := report.Share(tenths) / 10
		readers.Rate = float64(b.scaled(3000 * tenths))
		runs := s.measure(2*b.length(), readers, crowd.atRate(float64(b.scaled(700*tenths))))
		both := runs[1]
		both.done, both.accepted, both.Latency = runs[0].done+runs[1].done, 0, load.NewHistogram()
		rows = append(rows, runs[0].sharedRow("Reads at "+share.String()), runs[1].sharedRow("Bids"), both.row("Both"))
		return runs[0], runs[1]
	}
	tenths := 10
	reads, bids := offer(tenths)
	b.servedWithin("reads", reads, readsWithin)
	b.servedWithin("bids", bids, bidsWithin)
	for reads.Latency.Percentile(99) > readsWithin || bids.Latency.Percentile(99) > bidsWithin {
		if tenths--; tenths == 0 {
			break
		}
		reads, bids = offer(tenths)
	}
	crowd.audit()
	b.report.Table(runHeader, rows...)
	report.AtLeast(b.report, "share of those rates at which both hold", report.Share(tenths)/10, 1)
}
