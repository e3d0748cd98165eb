package scenarios

import "time"

var lagScenario = scenario{name: "lag", run: lag,
	about: "How far the slowest consumer of the outbox falls behind over 10,000 auctions: a 60 s peak, then 70% of its rate."}

func lag(b *bench) {
	s := b.emptySite()
	defer s.close()
	crowd := s.start(b.spreadPlan())
	peak := s.measure(b.longLength(), crowd.singles(connections))[0]
	steady := s.measure(3*b.length(), crowd.atRate(0.7*peak.rate()))[0]
	crowd.audit()

	b.report.Table(runHeader, peak.row("Peak"), steady.row("70% of it"))
	b.atMost("lag at 70% of the peak, p99", steady.lag.Percentile(99), 250*time.Millisecond)
	b.atMost("caught up after the peak in", peak.caughtUp, 2*time.Second)
}
