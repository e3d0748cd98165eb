package scenarios

import (
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/seed"
)

var diskScenario = scenario{name: "disk", run: disk,
	about: "How much each table grows for a bid, indexes included. The event log is events, outbox and snapshots."}

func disk(b *bench) {
	hot, spread := b.growth(hotPlan()), b.growth(b.spreadPlan())
	var rows [][]string
	for _, table := range slices.Sorted(maps.Keys(hot)) {
		if max(hot[table], spread[table]) >= 0.5 {
			rows = append(rows, []string{"`" + table + "`", hot[table].String(), spread[table].String()})
		}
	}
	b.report.Table([]string{"Table", "One auction", "10,000 auctions"}, rows...)
	log := func(g map[string]report.Bytes) report.Bytes { return g["events"] + g["outbox"] + g["snapshots"] }
	report.AtMost(b.report, "event log for a bid, one auction", log(hot), 300)
	report.AtMost(b.report, "event log for a bid, 10,000 auctions", log(spread), 300)
}

func (b *bench) growth(plan seed.Plan) map[string]report.Bytes {
	s := b.emptySite()
	defer s.close()
	crowd := s.start(plan)
	before := s.tableSizes()
	s.measure(b.length()*3/2, crowd.singles(connections))
	crowd.audit()
	growth := s.tableSizes()
	for table := range growth {
		growth[table] = (growth[table] - before[table]) / report.Bytes(crowd.answers.count)
	}
	return growth
}

func (s *site) tableSizes() map[string]report.Bytes {
	var (
		sizes = map[string]report.Bytes{}
		table string
		size  int64
	)
	rows, _ := s.Pool.Query(s.b.ctx, `SELECT relid::regclass::text, pg_total_relation_size(relid) FROM pg_stat_user_tables`)
	must(pgx.ForEachRow(rows, []any{&table, &size}, func() error {
		sizes[table] = report.Bytes(size)
		return nil
	}))
	return sizes
}
