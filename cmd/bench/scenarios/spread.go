package scenarios

var spreadScenario = scenario{name: "spread", run: spread,
	about: "10,000 auctions, each with 15 of 50,000 bidders, single requests on 256 connections."}

func spread(b *bench) {
	plan := b.spreadPlan()
	ours, baseline := b.outcry("Outcry", plan, singles(connections)), b.baseline(plan, connections)
	b.compare(ours, baseline)
	b.ahead("rate, to the row lock's", ours, baseline, 4)
	b.mostlyAccepted(ours)
}
