package scenarios

import (
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/projections/notices"
)

var analyticsScenario = scenario{name: "analytics", run: analytics, slow: true,
	about: "Analytics over 1,000,000 auctions that ended in the last 90 days, with up to two bids each, from 1,000 sellers in 11 categories."}

func analytics(b *bench) {
	s := b.emptySite()
	defer s.close()
	plan := seed.Plan{Auctions: b.scaled(1_000_000), Bids: 2, Bidders: 15, Finished: true}
	s.seed(plan)
	// Analytics read no notice, so set-up need not wait for millions of them.
	must(s.Pool.Exec(b.ctx, `INSERT INTO outbox_cursors (consumer, position) SELECT $1, max(number) FROM outbox`, notices.ConsumerName))
	s.serve()
	s.settle()

	const results = "/v1/analytics/results?by="
	lots := load.Number(s.call(rig.Request{Path: results + "total"}), `"lots":`)
	expect(lots == int64(plan.Auctions), "the analytics count %d of %d auctions", lots, plan.Auctions)
	s.timeReads(200*time.Millisecond,
		results+"total", results+"seller&limit=1000", results+"category", results+"sale", results+"day", results+"month",
		results+"week&seller_id=seller-7", results+"seller&category=clock",
		"/v1/analytics/bids?interval=day", "/v1/analytics/bids?interval=hour&category=clock", "/v1/analytics/refusals",
		"/v1/analytics/bids?interval=hour&seller_id=seller-7")
}
