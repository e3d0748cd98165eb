package bench

import (
	"math/rand/v2"
	"time"

	"outcry/internal/bench/report"
	"outcry/internal/bench/seed"
)

var millionsScenario = scenario{name: "millions", run: millions, slow: true,
	about: "10,000,000 open auctions: a restart, 1,000 bids a second each on an auction that is not in memory, and lists."}

func millions(b *bench) {
	s := b.emptySite()
	defer s.close()
	all := s.seed(seed.Plan{Auctions: b.scaled(10_000_000), Bidders: 15})
	s.serve()
	check(s.Stop())
	s.settle()

	server := must(s.Serve(b.ctx))
	rand.Shuffle(len(all.ids), func(i, j int) { all.ids[i], all.ids[j] = all.ids[j], all.ids[i] })
	crowd := s.crowd(all)
	crowd.inTurn = true
	cold := s.measure(2*b.length(), crowd.atRate(min(1000, float64(all.Auctions)/(3*b.Seconds))))[0]
	crowd.audit()

	b.report.Table(runHeader, cold.row("Cold bids"))
	b.atMost("ready after starting", server.ReadyAfter, 2*time.Second)
	b.servedWithin("cold bids", cold, 10*time.Millisecond)
	s.timeReads(20*time.Millisecond, listPaths...)
	report.AtMost(b.report, "server's peak memory", report.Bytes(server.Memory().Peak), 512e6)
}

var listPaths = []string{
	"/v1/auctions", "/v1/auctions?status=live", "/v1/auctions?status=closed", "/v1/auctions?seller_id=seller-7",
	"/v1/auctions?category=clock", "/v1/auctions?q=walnut", "/v1/auctions?q=walnut+clock+77", "/v1/auctions?q=harpsichord",
}

// settle does at once what PostgreSQL would have done while so much data built up.
func (s *site) settle() {
	must(s.Pool.Exec(s.b.ctx, `VACUUM (ANALYZE)`))
	must(s.Pool.Exec(s.b.ctx, `CHECKPOINT`))
}
