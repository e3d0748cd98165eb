package scenarios

import (
	"fmt"
	"slices"
	"time"

	"outcry/cmd/bench/report"
)

var soakScenario = scenario{name: "soak", run: soak, slow: true,
	about: "The peak over 10,000 auctions for 10 minutes without a pause, in ten parts."}

func soak(b *bench) {
	const parts = 10
	s := b.emptySite()
	defer s.close()
	crowd := s.start(b.spreadPlan())
	d := s.dial(crowd.singles(connections))
	defer d.Close()
	var (
		rows          [][]string
		rates, memory []float64
	)
	for part := range parts {
		before := s.CPU()
		r := d.send(b.ctx, b.longLength())[0]
		r.cpu = s.CPU().Since(before)
		r.lag.Add(s.slowest().Age)
		rates, memory = append(rates, r.rate()), append(memory, float64(s.Servers[0].Memory().Now))
		row := r.row(fmt.Sprint(part + 1))
		rows = append(rows, append(row[:len(row)-1], report.Bytes(memory[part]).String(),
			report.Bytes(s.number(`SELECT pg_database_size(current_database())`)).String(),
			fmt.Sprint(s.number(`SELECT sum(autovacuum_count) FROM pg_stat_user_tables`))))
		b.say("part %d: %s a second, %s", part+1, report.Count(r.rate()), report.Bytes(memory[part]))
	}
	caughtUp := s.catchUp()
	b.report.Table(slices.Concat(runHeader[:len(runHeader)-2], []string{"Lag at its end", "Server's memory", "Database", "Vacuums"}), rows...)
	report.AtLeast(b.report, "rate, last three parts to first three", report.Ratio(median(rates[parts-3:])/median(rates[:3])), 0.9)
	report.AtMost(b.report, "memory, last three parts to parts 3-5", report.Ratio(median(memory[parts-3:])/median(memory[2:5])), 1.1)
	b.atMost("projections caught up in", caughtUp, 2*time.Second)
	b.say("checking %s stored bids", report.Count(crowd.answers.count))
	crowd.audit()
}
