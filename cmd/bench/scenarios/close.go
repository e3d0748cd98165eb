package scenarios

import (
	"context"
	"time"

	"outcry/cmd/bench/seed"
	"outcry/domain"
)

var closeScenario = scenario{name: "close", run: massClose,
	about: "100,000 auctions with two bids each end in the same instant, while 10,000 others take 2,000 bids a second."}

func massClose(b *bench) {
	s := b.emptySite()
	defer s.close()
	// The restart below is an outage, which under the preset's grace would move the deadline.
	rules := must(domain.PresetStandard.Rules(domain.Overrides{OutageGrace: new(domain.Millis(0)), MaxJumpSteps: new(int64(0))}))
	plan := seed.Plan{Auctions: b.scaled(100_000), Bids: 2, Bidders: 15, Rules: &rules}
	check(s.Migrate(b.ctx))

	// The deadline is fixed before seeding, so the other auctions show how long to allow for that.
	const rehearsed = 10
	others, began := plan, time.Now()
	others.Auctions = max(1, plan.Auctions/rehearsed)
	open := s.seed(others)
	allowance := time.Since(began)
	must(s.Serve(b.ctx))
	allowance += s.catchUp()
	check(s.Stop())

	plan.EndsAt = time.Now().Add(allowance*rehearsed*3/2 + 5*time.Second)
	s.seed(plan)
	s.serve()
	crowd := s.crowd(open)
	d := s.dial(crowd.atRate(float64(b.scaled(2000))))
	defer d.Close()
	expect(time.Until(plan.EndsAt) > 0, "setting up took until after the deadline; is the machine busy?")
	b.say("the deadline is in %s", time.Until(plan.EndsAt).Round(time.Second))
	d.send(b.ctx, time.Until(plan.EndsAt))

	var during run
	together(b.ctx, func(context.Context) { s.awaitCloses(plan.EndsAt) }, func(ctx context.Context) { during = d.measure(ctx, time.Hour)[0] })
	crowd.audit()

	closes, lastCommit := 0, int64(0)
	for commit, record := range s.records(crowd.since) {
		if closed, ok := record.Event.(*domain.AuctionClosed); ok && closed.Result == domain.ResultSold {
			closes, lastCommit = closes+1, commit
		}
	}
	expect(closes == plan.Auctions, "%d of %d auctions were sold", closes, plan.Auctions)
	var closedAt time.Time
	check(s.Pool.QueryRow(b.ctx, `SELECT committed_at FROM outbox WHERE number = $1`, lastCommit).Scan(&closedAt))

	b.report.Table(runHeader, during.sharedRow("Bids meanwhile"))
	b.atMost("all closed within", closedAt.Sub(plan.EndsAt), 5*time.Second)
	b.servedWithin("bids meanwhile", during, 200*time.Millisecond)
}

// awaitCloses returns once no timer is left of those that were due at the deadline.
func (s *site) awaitCloses(deadline time.Time) {
	for {
		s.b.sleep(250 * time.Millisecond)
		if s.number(`SELECT count(*) FROM (SELECT FROM timers WHERE due_at <= $1 ORDER BY due_at DESC LIMIT 1) due`, deadline) == 0 {
			return
		}
		expect(time.Since(deadline) < 5*time.Minute, "some auctions never closed")
	}
}
