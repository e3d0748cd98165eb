package scenarios

import (
	"fmt"
	"slices"

	"outcry/cmd/bench/report"
)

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
