package scenarios

import (
	"time"

	"outcry/cmd/bench/report"
)

func rebuild(b *bench) {
	plan := b.spreadPlan()
	plan.Bids = 50
	b.seed(plan)
	events := query[report.Count](b, `SELECT sum(events) FROM outbox`)
	before := b.CPU()
	took, peak := b.Command(nil, "rebuild")
	rate := events / report.Count(took.Seconds())
	b.report.Row([]string{"Events", "Time", "A second", "PostgreSQL CPU", "Peak memory"},
		events.String(), took, rate, b.CPU().Since(before).Postgres/time.Duration(events), report.Bytes(peak))
	report.AtLeast(b.report, "events a second", rate, 100_000)
}
