package bench

import (
	"time"

	"outcry/internal/bench/load"
)

var mixedScenario = scenario{name: "mixed", run: mixed,
	about: "30,000 reads and 7,000 bids a second together over 10,000 auctions, timed from when each was due."}

func mixed(b *bench) {
	s := b.emptySite()
	defer s.close()
	crowd := s.start(b.spreadPlan())
	readers := s.readers(crowd.auctions)
	s.measure(b.length()/2, readers) // a server that has been up a while has these in memory
	readers.Rate = float64(b.scaled(30_000))
	runs := s.measure(2*b.length(), readers, crowd.atRate(float64(b.scaled(7000))))
	crowd.audit()

	both := runs[1]
	both.done, both.accepted, both.Latency = runs[0].done+runs[1].done, 0, load.NewHistogram()
	b.report.Table(runHeader, runs[0].sharedRow("Reads"), runs[1].sharedRow("Bids"), both.row("Both"))
	b.servedWithin("reads", runs[0], 120*time.Millisecond)
	b.servedWithin("bids", runs[1], 200*time.Millisecond)
}
