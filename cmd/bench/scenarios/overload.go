package scenarios

import (
	"strconv"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
)

func overload(b *bench) {
	var flags []string
	if b.Scale < 1 { // a smaller flood must still fill the queue
		flags = []string{"--max-queue", strconv.Itoa(connections + 4*b.Batch)}
	}
	crowd := b.start(b.spreadPlan(), flags...)
	header := []string{
		"At twice the peak", "Connections", "Decided", "Shed with 503", "Found no free connection",
		"p99 from sending", "Server's peak memory",
	}
	offer := func(name string, usual, flood load.Job, bidsPerRequest int) {
		peak := b.measure(b.length()/2, usual)[0]
		flood.Rate = 2 * peak.rate() / float64(bidsPerRequest)
		r := b.measure(2*b.length(), flood)[0]
		b.show(name+", peak", peak)
		b.show(name+", twice that", r)
		b.report.Row(header, name, report.Count(flood.Connections), report.Count(r.done), report.Count(r.shed),
			report.Count(r.Unsent*bidsPerRequest), r.Service.Percentile(99), report.Bytes(b.Memory().Peak))
		b.atMost(name+", p99 from sending", r.Service.Percentile(99), 2*time.Second)
		report.AtLeast(b.report, name+", bids shed with 503", report.Count(r.shed), 1)
	}
	offer("Single requests", crowd.flatOut(), crowd.singles(min(b.scaled(mostConnections), mostConnections)), 1)
	offer("Batches", crowd.batches(4), crowd.batches(max(32, b.scaled(1024))), b.Batch)
	crowd.audit()
}
