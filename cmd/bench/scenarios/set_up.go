package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/seed"
	"outcry/outbox"
	"outcry/projections"
)

// auctions are those that a plan made.
type auctions struct {
	seed.Plan
	ids []uuid.UUID
}

func (a auctions) path(i int) string { return "/v1/auctions/" + a.ids[i].String() }

func hotPlan() seed.Plan { return seed.Plan{Auctions: 1, Bidders: 500} }

func (b *bench) spreadPlan() seed.Plan { return seed.Plan{Auctions: b.scaled(10_000), Bidders: 15} }

// seed stores a plan's auctions. No node may be running.
func (b *bench) seed(plan seed.Plan) auctions {
	b.Migrate()
	auctionCount, bidCount := report.Count(plan.Auctions), report.Count(plan.Bids)
	defer b.timed(fmt.Sprintf("seeding %s auctions with %s bids each", auctionCount, bidCount))()
	return auctions{plan, seed.Write(b.Rig, plan)}
}

// serve starts a node and waits until its projections hold all that was seeded.
func (b *bench) serve(flags ...string) {
	b.Migrate()
	b.Serve(flags...)
	defer b.timed("projecting")()
	b.catchUp()
}

// timed tells of a piece of set-up that turns out to be slow. Call its result at the end.
func (b *bench) timed(what string) (done func()) {
	began, before := time.Now(), b.CPU()
	notice := time.AfterFunc(2*time.Second, func() { b.say("%s", what) })
	return func() {
		if !notice.Stop() {
			b.say("that took %s; %s", report.Time(time.Since(began)), b.CPU().Since(before))
		}
	}
}

// start seeds a plan, starts a node, and returns a crowd to bid there.
func (b *bench) start(plan seed.Plan, flags ...string) *crowd {
	seeded := b.seed(plan)
	b.serve(flags...)
	return b.crowd(seeded)
}

// slowest returns the lag of the consumer that is furthest behind.
func (b *bench) slowest() outbox.Lag {
	lags := must.Get(outbox.Lags(b.Context, b.Pool))
	if !slices.ContainsFunc(lags, func(l outbox.Lag) bool { return l.Consumer == projections.ConsumerName }) {
		return outbox.Lag{Consumer: projections.ConsumerName, Position: -1} // it has yet to start
	}
	return slices.MinFunc(lags, func(a, b outbox.Lag) int { return cmp.Compare(a.Position, b.Position) })
}

// catchUp returns how long the consumers took to handle what is committed now.
func (b *bench) catchUp() time.Duration {
	const stall, reminder = time.Minute, 15 * time.Second
	began, last := time.Now(), must.Get(b.Log.LastCommit(b.Context))
	moved, said, position := began, began, int64(-1)
	for lag := b.slowest(); lag.Position < last; lag = b.slowest() {
		if lag.Position > position {
			moved, position = time.Now(), lag.Position
		}
		progress := fmt.Sprintf("%s: commit %d of %d", lag.Consumer, position, last)
		must.Hold(time.Since(moved) < stall, "the slowest consumer is stuck, %s", progress)
		if time.Since(said) > reminder {
			said = time.Now()
			b.say("waiting for %s", progress)
		}
		b.sleep(min(5*time.Millisecond+time.Since(began)/50, time.Second))
	}
	return time.Since(began)
}

// awaitCloses returns once no timer is left of those that were due at the deadline.
func (b *bench) awaitCloses(deadline time.Time) {
	const due = `SELECT count(*) FROM (SELECT FROM timers WHERE due_at <= $1 ORDER BY due_at DESC LIMIT 1) due`
	const pause = 250 * time.Millisecond
	for b.sleep(pause); query[int](b, due, deadline) > 0; b.sleep(pause) {
		must.Hold(time.Since(deadline) < 5*time.Minute, "some auctions never closed")
	}
}
