package scenarios

import (
	"math/rand/v2"
	"time"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/seed"
	"outcry/projections"
)

func millions(b *bench) {
	all := b.seedMany(b.scaled(10_000_000))
	b.analyze()

	readyAfter := b.Serve()
	crowd := b.crowd(all)
	crowd.inTurn = true
	cold := b.measure(2*b.length(), crowd.atRate(min(1000, float64(len(all.ids))/(3*b.Seconds))))[0]
	crowd.audit()

	b.show("Cold bids", cold)
	b.atMost("ready after starting", readyAfter, 2*time.Second)
	b.servedWithin("cold bids", cold, 10*time.Millisecond)
	const list = "/v1/auctions"
	b.timeReads(nil, 20*time.Millisecond, list, list+"?status=live&order=ending", list+"?status=closed",
		list+"?seller_id=seller-7", list+"?category=clock",
		list+"?q=walnut", list+"?q=walnut+clock+77", list+"?q=harpsichord")
	report.AtMost(b.report, "server's peak memory", report.Bytes(b.Memory().Peak), 512e6)
}

// seedMany returns the auctions in a random order. It has a node project a few of them,
// and checks a sample of the copies as `outcry verify` would.
func (b *bench) seedMany(count int) auctions {
	const mostOriginals, sample = 25_000, 200
	ctx, plan := b.Context, seed.Plan{Auctions: max(1, min(count/4, mostOriginals)), Bidders: 15, Now: time.Now()}
	all := b.seed(plan)
	b.serve()
	b.Stop()
	defer b.timed("copying them, and building the indexes")()
	all.ids = seed.Multiply(b.Rig, plan, all.ids, (count+plan.Auctions-1)/plan.Auctions)
	rand.Shuffle(len(all.ids), func(i, j int) { all.ids[i], all.ids[j] = all.ids[j], all.ids[i] })

	reader := projections.NewReader(b.Pool, b.Log)
	for _, id := range all.ids[:min(sample, len(all.ids))] {
		mismatches := must.Get(reader.Compare(ctx, must.Get(b.Log.Auction(ctx, id))))
		must.Hold(len(mismatches) == 0, "a copy is wrong: %v", mismatches)
	}
	return all
}
