package scenarios

import "outcry/cmd/bench/report"

var loneScenario = scenario{name: "lone", run: lone,
	about: "One bid at a time, on one connection."}

func lone(b *bench) {
	ours, baseline := b.outcry("Outcry", hotPlan(), singles(1)), b.baseline(hotPlan(), 1)
	b.compare(ours, baseline)
	if !b.Alone {
		latency := func(r run) float64 { return r.Latency.Percentile(50).Seconds() }
		report.AtMost(b.report, "median latency, to the row lock's", ratio(ours, baseline, latency), 1)
	}
}
