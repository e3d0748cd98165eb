package scenarios

import (
	"context"
	"time"

	"outcry/cmd/bench/seed"
)

func sealed(b *bench) {
	timed := seed.Plan{Auctions: 1, Bidders: b.scaled(50_000)}
	plan := timed
	plan.Sealed = true
	b.compare(b.outcry("Sealed", plan, (*crowd).flatOut), b.outcry("Timed", timed, (*crowd).flatOut))

	b.Run(func() {
		b.Migrate()
		others := b.seed(seed.Plan{Auctions: b.scaled(1000), Bidders: 15})
		plan.Bids, plan.EndsAt = plan.Bidders, time.Now().Add(20*time.Second)
		b.seed(plan)
		b.serve()
		d := b.dial(b.crowd(others).atRate(float64(b.scaled(1000))))
		defer d.Close()
		d.send(b.Context, time.Until(plan.EndsAt))
		var during run
		together(b.Context,
			func(context.Context) { b.awaitCloses(plan.EndsAt); b.catchUp() },
			func(ctx context.Context) { during = d.measure(ctx, time.Hour)[0] })
		b.servedWithin("other bids during its close and notices", during, 50*time.Millisecond)
	})
}
