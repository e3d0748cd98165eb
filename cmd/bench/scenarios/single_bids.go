package scenarios

import (
	"fmt"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
)

// These scenarios compare bids that are sent one to a request.

func hot(b *bench) {
	ours, baseline := b.outcry("Outcry", hotPlan(), (*crowd).flatOut), b.baseline(hotPlan(), connections)
	bare := &side{name: "gin, no database", isRival: true, run: func() run {
		b.Rival("bare")
		return b.measure(b.length(), b.crowd(unstored(hotPlan())).flatOut())[0]
	}}
	b.compare(ours, baseline, bare)
	b.ahead("rate, to the row lock's", ours, baseline, 10)
	b.servedWithin("bids", ours.median(), 50*time.Millisecond)
	b.keptUp(ours.median().caughtUp)
}

func spread(b *bench) {
	b.outpaceRowLock(b.outcry("Outcry", b.spreadPlan(), (*crowd).flatOut), b.spreadPlan(), 4)
}

func lone(b *bench) {
	ours := b.outcry("Outcry", hotPlan(), func(c *crowd) load.Job { return c.singles(1) })
	baseline := b.baseline(hotPlan(), 1)
	b.compare(ours, baseline)
	if !b.Alone {
		latency := func(r run) float64 { return r.Latency.Percentile(50).Seconds() }
		report.AtMost(b.report, "median latency, to the row lock's", ratio(ours, baseline, latency), 1)
	}
}

func cluster(b *bench) {
	const nodes = 3
	// Every partition has an owner, and each node about its share.
	const balanced = `
		SELECT count(*) FROM (
			SELECT FROM partitions WHERE NOT EXISTS (SELECT FROM partitions WHERE node IS NULL)
			GROUP BY node HAVING count(*) >= (SELECT count(*) FROM partitions) * 3 / 4 / $1
		) owners`
	one := b.outcry("One node", b.spreadPlan(), (*crowd).flatOut)
	three := b.outcry("Three nodes", b.spreadPlan(), func(c *crowd) load.Job {
		for range nodes - 1 {
			b.serve()
		}
		for began := time.Now(); query[int](b, balanced, nodes) < nodes; b.sleep(100 * time.Millisecond) {
			must.Hold(time.Since(began) < time.Minute, "the partitions did not spread over %d nodes", nodes)
		}
		return c.flatOut()
	})
	b.compare(three, one)
	b.report.Text(fmt.Sprintf("Three nodes ran at %s the rate of one.", ratio(three, one, run.rate)))
}
