package scenarios

import (
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
)

func mixed(b *bench) {
	const readsWithin, bidsWithin = 120 * time.Millisecond, 200 * time.Millisecond
	crowd := b.start(b.spreadPlan())
	readers := b.readers(crowd.auctions)
	b.measure(b.length()/2, readers, crowd.flatOut()) // a server that has been up a while has these in memory

	offer := func(tenths int) (reads, bids run) {
		share := report.Share(tenths) / 10
		readers.Rate = float64(b.scaled(3000 * tenths))
		runs := b.measure(2*b.length(), readers, crowd.atRate(float64(b.scaled(700*tenths))))
		both := runs[1]
		both.done, both.accepted, both.Latency = runs[0].done+runs[1].done, 0, load.NewHistogram()
		b.showShared("Reads at "+share.String(), runs[0])
		b.showShared("Bids", runs[1])
		b.show("Both", both)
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
	report.AtLeast(b.report, "share of those rates at which both hold", report.Share(tenths)/10, 1)
}
