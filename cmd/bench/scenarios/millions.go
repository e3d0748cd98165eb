package scenarios

import (
	"math/rand/v2"
	"time"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/seed"
	"outcry/projections"
)

var millionsScenario = scenario{name: "millions", run: millions, slow: true,
	about: "10,000,000 open auctions: a restart, 1,000 bids a second each on an auction that is not in memory, and lists."}

func millions(b *bench) {
	s := b.emptySite()
	defer s.close()
	all := s.seedMany(b.scaled(10_000_000))
	s.settle()

	server := must(s.Serve(b.ctx))
	crowd := s.crowd(all)
	crowd.inTurn = true
	cold := s.measure(2*b.length(), crowd.atRate(min(1000, float64(len(all.ids))/(3*b.Seconds))))[0]
	crowd.audit()

	b.report.Table(runHeader, cold.row("Cold bids"))
	b.atMost("ready after starting", server.ReadyAfter, 2*time.Second)
	b.servedWithin("cold bids", cold, 10*time.Millisecond)
	s.timeReads(20*time.Millisecond, listPaths...)
	report.AtMost(b.report, "server's peak memory", report.Bytes(server.Memory().Peak), 512e6)
}

// seedMany returns the auctions in a random order. It has a node project a few of them,
// and checks a sample of the copies as `outcry verify` would.
func (s *site) seedMany(count int) auctions {
	const mostOriginals, sample = 25_000, 200
	ctx, plan := s.b.ctx, seed.Plan{Auctions: max(1, min(count/4, mostOriginals)), Bidders: 15, Now: time.Now()}
	all := s.seed(plan)
	s.serve()
	check(s.Stop())
	defer s.timed("copying them, and building the indexes")()
	all.ids = must(seed.Multiply(ctx, s.Pool, s.Log, plan, all.ids, (count+plan.Auctions-1)/plan.Auctions))
	rand.Shuffle(len(all.ids), func(i, j int) { all.ids[i], all.ids[j] = all.ids[j], all.ids[i] })

	reader := projections.NewReader(s.Pool, s.Log)
	for _, id := range all.ids[:min(sample, len(all.ids))] {
		mismatches := must(reader.Compare(ctx, must(s.Log.Auction(ctx, id))))
		expect(len(mismatches) == 0, "a copy is wrong: %v", mismatches)
	}
	return all
}

var listPaths = []string{
	"/v1/auctions", "/v1/auctions?status=live&order=ending", "/v1/auctions?status=closed", "/v1/auctions?seller_id=seller-7",
	"/v1/auctions?category=clock", "/v1/auctions?q=walnut", "/v1/auctions?q=walnut+clock+77", "/v1/auctions?q=harpsichord",
}

// settle does at once what PostgreSQL would have done while so much data built up.
func (s *site) settle() {
	defer s.timed("analyzing, and a checkpoint")()
	must(s.Pool.Exec(s.b.ctx, `ANALYZE`))
	must(s.Pool.Exec(s.b.ctx, `CHECKPOINT`))
}
