package scenarios

import (
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/projections/notices"
)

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
