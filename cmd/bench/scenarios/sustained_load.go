package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
)

// These scenarios hold one node at or past its peak over 10,000 auctions.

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

func soak(b *bench) {
	const parts = 10
	crowd := b.start(b.spreadPlan())
	d := b.dial(crowd.flatOut())
	defer d.Close()
	header := slices.Concat(runHeader[:len(runHeader)-2],
		[]string{"Lag at its end", "Server's memory", "Database", "Vacuums"})
	var rates, memory [parts]float64
	for part := range parts {
		before := b.CPU()
		r := d.send(b.Context, b.longLength())[0]
		r.cpu = b.CPU().Since(before)
		r.lag.Add(b.slowest().Age)
		rates[part], memory[part] = r.rate(), float64(b.Memory().Now)
		figures := r.figures()
		b.report.Row(header, fmt.Sprint(part+1), append(figures[:len(figures)-1], report.Bytes(memory[part]),
			query[report.Bytes](b, `SELECT pg_database_size(current_database())`),
			query[report.Count](b, `SELECT sum(autovacuum_count) FROM pg_stat_user_tables`))...)
		b.say("part %d: %s a second, %s", part+1, report.Count(r.rate()), report.Bytes(memory[part]))
	}
	lateTo := func(early, all []float64) report.Ratio { return report.Ratio(median(all[parts-3:]) / median(early)) }
	report.AtLeast(b.report, "rate, last three parts to first three", lateTo(rates[:3], rates[:]), 0.9)
	report.AtMost(b.report, "memory, last three parts to parts 3-5", lateTo(memory[2:5], memory[:]), 1.1)
	b.keptUp(b.catchUp())
	b.say("checking %s stored bids", report.Count(crowd.answers.count))
	crowd.audit()
}
