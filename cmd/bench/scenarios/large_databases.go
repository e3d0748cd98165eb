package scenarios

import (
	"math/rand/v2"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/projections"
	"outcry/projections/notices"
)

// These scenarios ask a database that holds millions of auctions.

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

func analytics(b *bench) {
	plan := seed.Plan{Auctions: b.scaled(1_000_000), Bids: 2, Bidders: 15, Finished: true}
	b.seed(plan)
	// Analytics read no notice, so set-up need not wait for millions of them.
	const skip = `INSERT INTO outbox_cursors (consumer, position) SELECT $1, max(number) FROM outbox`
	must.Get(b.Pool.Exec(b.Context, skip, notices.ConsumerName))
	b.serve()
	b.analyze()

	const results = "/v1/analytics/results?by="
	lots := load.Number(b.call(rig.Request{Path: results + "total"}), `"lots":`)
	must.Hold(lots == int64(plan.Auctions), "the analytics count %d of %d auctions", lots, plan.Auctions)
	b.timeReads(nil, 200*time.Millisecond,
		results+"total", results+"seller&limit=1000", results+"category", results+"sale",
		results+"day", results+"month", results+"week&seller_id=seller-7", results+"seller&category=clock",
		"/v1/analytics/bids?interval=day", "/v1/analytics/bids?interval=hour&category=clock", "/v1/analytics/refusals",
		"/v1/analytics/bids?interval=hour&seller_id=seller-7")
}

// analyze does at once what PostgreSQL would have done while much data built up.
func (b *bench) analyze() {
	defer b.timed("analyzing, and a checkpoint")()
	must.Get(b.Pool.Exec(b.Context, `ANALYZE`))
	must.Get(b.Pool.Exec(b.Context, `CHECKPOINT`))
}
