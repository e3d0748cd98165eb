package scenarios

import (
	"strconv"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
)

var overloadScenario = scenario{name: "overload", run: overload,
	about: "Twice the peak rate over 10,000 auctions, as single requests and in batches."}

func overload(b *bench) {
	s := b.emptySite()
	defer s.close()
	var flags []string
	if b.Scale < 1 { // a smaller flood must still fill the queue
		flags = []string{"--max-queue", strconv.Itoa(connections + 4*b.Batch)}
	}
	crowd := s.start(b.spreadPlan(), flags...)
	var rows, details [][]string
	offer := func(name string, usual, flood load.Job, bidsPerRequest int) run {
		peak := s.measure(b.length()/2, usual)[0]
		flood.Rate = 2 * peak.rate() / float64(bidsPerRequest)
		r := s.measure(2*b.length(), flood)[0]
		rows = append(rows, peak.row(name+", peak"), r.row(name+", twice that"))
		details = append(details, []string{
			name, report.Count(flood.Connections).String(), report.Count(r.done).String(), report.Count(r.shed).String(),
			report.Count(r.Unsent * bidsPerRequest).String(), report.Time(r.Service.Percentile(99)).String(),
			report.Bytes(s.Servers[0].Memory().Peak).String(),
		})
		b.atMost(name+", p99 from sending", r.Service.Percentile(99), 2*time.Second)
		return r
	}
	singles := offer("Single requests", crowd.singles(connections), crowd.singles(min(b.scaled(mostConnections), mostConnections)), 1)
	batches := offer("Batches", crowd.batches(4, b.Batch), crowd.batches(max(32, b.scaled(1024)), b.Batch), b.Batch)
	crowd.audit()

	b.report.Table(runHeader, rows...)
	b.report.Table([]string{"At twice the peak", "Connections", "Decided", "Shed with 503", "Found no free connection", "p99 from sending", "Server's peak memory"}, details...)
	report.AtLeast(b.report, "Single requests, bids shed with 503", report.Count(singles.shed), 1)
	report.AtLeast(b.report, "Batches, bids shed with 503", report.Count(batches.shed), 1)
}
