package scenarios

import "time"

var hotScenario = scenario{name: "hot", run: hot,
	about: "One auction, 500 bidders, single requests on 256 connections."}

func hot(b *bench) {
	plan := hotPlan()
	ours, baseline := b.outcry("Outcry", plan, singles(connections)), b.baseline(plan, connections)
	bare := &side{name: "gin, no database", isRival: true, run: func(s *site) run {
		must(s.Rival(b.ctx, "bare"))
		return s.measure(b.length(), s.crowd(unstored(plan)).singles(connections))[0]
	}}
	b.compare(ours, baseline, bare)
	b.ahead("rate, to the row lock's", ours, baseline, 10)
	b.servedWithin("bids", ours.median(), 50*time.Millisecond)
	b.keptUp(ours)
}
