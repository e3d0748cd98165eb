package scenarios

import "time"

func lag(b *bench) {
	crowd := b.start(b.spreadPlan())
	peak := b.measure(b.longLength(), crowd.flatOut())[0]
	steady := b.measure(3*b.length(), crowd.atRate(0.7*peak.rate()))[0]
	crowd.audit()

	b.show("Peak", peak)
	b.show("70% of it", steady)
	b.atMost("lag at 70% of the peak, p99", steady.lag.Percentile(99), 250*time.Millisecond)
	b.atMost("caught up after the peak in", peak.caughtUp, 2*time.Second)
}
