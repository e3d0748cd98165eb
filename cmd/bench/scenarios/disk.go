package scenarios

import (
	"maps"
	"slices"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/seed"
)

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
