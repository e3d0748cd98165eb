package scenarios

import "outcry/cmd/bench/report"

var rebuildScenario = scenario{name: "rebuild", run: rebuild,
	about: "`outcry rebuild` over 10,000 auctions with 50 bids each, from the command's start to its exit."}

func rebuild(b *bench) {
	s := b.emptySite()
	defer s.close()
	plan := b.spreadPlan()
	plan.Bids = 50
	s.seed(plan)
	events := s.number(`SELECT sum(events) FROM outbox`)
	before := s.CPU()
	done := s.command("rebuild")
	rate := report.Count(float64(events) / done.Elapsed.Seconds())
	b.report.Table([]string{"Events", "Time", "A second", "PostgreSQL CPU", "Peak memory"}, []string{
		report.Count(events).String(), report.Time(done.Elapsed).String(), rate.String(),
		(report.Time(s.CPU().Since(before).Postgres) / report.Time(events)).String(), report.Bytes(done.PeakMemory).String(),
	})
	report.AtLeast(b.report, "events a second", rate, 100_000)
}
