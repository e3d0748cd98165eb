package scenarios

import (
	"maps"
	"slices"
	"time"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/seed"
)

// These scenarios measure what stored bids cost: their space, and the time to project them again.

func disk(b *bench) {
	hot, spread := b.growth(hotPlan()), b.growth(b.spreadPlan())
	for _, table := range slices.Sorted(maps.Keys(hot)) {
		if max(hot[table], spread[table]) >= 0.5 {
			b.report.Row([]string{"Table", "One auction", "10,000 auctions"}, "`"+table+"`", hot[table], spread[table])
		}
	}
	log := func(g map[string]report.Bytes) report.Bytes { return g["events"] + g["outbox"] + g["snapshots"] }
	report.AtMost(b.report, "event log for a bid, one auction", log(hot), 300)
	report.AtMost(b.report, "event log for a bid, 10,000 auctions", log(spread), 300)
}

func (b *bench) growth(plan seed.Plan) (growth map[string]report.Bytes) {
	const sizes = `SELECT json_object_agg(relid::regclass, pg_total_relation_size(relid)) FROM pg_stat_user_tables`
	b.Run(func() {
		crowd := b.start(plan)
		before := query[map[string]report.Bytes](b, sizes)
		b.measure(b.length()*3/2, crowd.flatOut())
		crowd.audit()
		growth = query[map[string]report.Bytes](b, sizes)
		for table := range growth {
			growth[table] = (growth[table] - before[table]) / report.Bytes(crowd.answers.count)
		}
	})
	return growth
}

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
