package scenarios

import (
	"context"
	"time"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/seed"
	"outcry/domain"
)

func massClose(b *bench) {
	// The restart below is an outage, which under the preset's grace would move the deadline.
	overrides := domain.Overrides{OutageGrace: new(domain.Millis(0)), MaxJumpSteps: new(int64(0))}
	rules := must.Get(domain.PresetStandard.Rules(overrides))
	plan := seed.Plan{Auctions: b.scaled(100_000), Bids: 2, Bidders: 15, Rules: &rules}
	b.Migrate()

	// The deadline is fixed before seeding, so the other auctions show how long to allow for that.
	const rehearsed = 10
	others, began := plan, time.Now()
	others.Auctions = max(1, plan.Auctions/rehearsed)
	open := b.seed(others)
	allowance := time.Since(began)
	b.Serve()
	allowance += b.catchUp()
	b.Stop()

	plan.EndsAt = time.Now().Add(allowance*rehearsed*3/2 + 5*time.Second)
	b.seed(plan)
	b.serve()
	crowd := b.crowd(open)
	d := b.dial(crowd.atRate(float64(b.scaled(2000))))
	defer d.Close()
	must.Hold(time.Until(plan.EndsAt) > 0, "setting up took until after the deadline; is the machine busy?")
	b.say("the deadline is in %s", time.Until(plan.EndsAt).Round(time.Second))
	d.send(b.Context, time.Until(plan.EndsAt))

	var during run
	together(b.Context,
		func(context.Context) { b.awaitCloses(plan.EndsAt) },
		func(ctx context.Context) { during = d.measure(ctx, time.Hour)[0] })
	crowd.audit()

	closes, lastCommit := 0, int64(0)
	for commit, record := range b.records(crowd.since) {
		if closed, ok := record.Event.(*domain.AuctionClosed); ok && closed.Result == domain.ResultSold {
			closes, lastCommit = closes+1, commit
		}
	}
	must.Hold(closes == plan.Auctions, "%d of %d auctions were sold", closes, plan.Auctions)

	b.showShared("Bids meanwhile", during)
	b.atMost("all closed within", b.committedAt(lastCommit).Sub(plan.EndsAt), 5*time.Second)
	b.servedWithin("bids meanwhile", during, 200*time.Millisecond)
}
