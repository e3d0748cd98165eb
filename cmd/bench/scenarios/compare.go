package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rival"
	"outcry/cmd/bench/seed"
	"outcry/internal/store/eventlog"
)

// A side is one party to a comparison. Each of its runs has a new database and new
// processes, and nothing of another side is running meanwhile.
type side struct {
	name    string
	isRival bool
	run     func() run
	runs    []run
}

// compare lets the sides take turns, and reports the median run of each.
func (b *bench) compare(sides ...*side) {
	sides = slices.DeleteFunc(sides, func(s *side) bool { return s.isRival && b.Alone })
	for round := range b.Runs {
		for _, s := range sides {
			s.runs = append(s.runs, b.once(s.run))
			b.say("%s, run %d: %s a second", s.name, round+1, report.Count(s.runs[round].rate()))
		}
	}
	header := slices.Insert(slices.Clone(runHeader), 2, "Range")
	for _, s := range sides {
		sorted := s.byRate()
		spread := report.Range{report.Count(sorted[0].rate()), report.Count(sorted[len(sorted)-1].rate())}
		b.report.Row(header, s.name, slices.Insert(s.median().figures(), 1, fmt.Stringer(spread))...)
	}
}

func (b *bench) once(measure func() run) (r run) {
	b.Run(func() { r = measure() })
	return r
}

func (s *side) byRate() []run {
	return slices.SortedFunc(slices.Values(s.runs), func(a, b run) int { return cmp.Compare(a.rate(), b.rate()) })
}

func (s *side) median() run { return s.byRate()[(len(s.runs)-1)/2] }

// ratio is the median, over the rounds, of one side's figure to another's.
func ratio(ours, theirs *side, figure func(run) float64) report.Ratio {
	ratios := make([]float64, len(ours.runs))
	for i := range ratios {
		ratios[i] = figure(ours.runs[i]) / figure(theirs.runs[i])
	}
	return report.Ratio(median(ratios))
}

// ahead adds a target for the ratio of two sides' rates.
func (b *bench) ahead(what string, ours, theirs *side, want report.Ratio) {
	if len(theirs.runs) > 0 {
		report.AtLeast(b.report, what, ratio(ours, theirs, run.rate), want)
	}
}

// outpaceRowLock compares a side with the baseline. It keeps the rate from being won with refusals, or by leaving
// the projections behind.
func (b *bench) outpaceRowLock(ours *side, plan seed.Plan, want report.Ratio) {
	baseline := b.baseline(plan, connections)
	b.compare(ours, baseline)
	b.ahead("rate, to the row lock's", ours, baseline, want)
	report.AtLeast(b.report, "accepted", ours.median().acceptedShare(), 0.9)
	b.keptUp(ours.median().caughtUp)
}

func (b *bench) keptUp(after time.Duration) {
	b.atMost("projections caught up in", after, 2*time.Second)
}

// A workload is how a crowd sends its bids.
type workload func(*crowd) load.Job

func (b *bench) outcry(name string, plan seed.Plan, work workload) *side {
	return &side{name: name, run: func() run {
		crowd := b.start(plan)
		r := b.measure(b.length(), work(crowd))[0]
		crowd.audit()
		return r
	}}
}

// baseline is the row-lock design, with the pool size that suits the plan and the load best.
func (b *bench) baseline(plan seed.Plan, connections int) *side {
	pool := min(connections, b.PoolSize)
	if pool == 0 && !b.Alone {
		pool = b.bestPool(plan, connections)
	}
	return b.rowLock(plan, connections, pool, b.length())
}

func (b *bench) rowLock(plan seed.Plan, connections, pool int, length time.Duration) *side {
	return &side{name: fmt.Sprintf("Row lock, pool of %d", pool), isRival: true, run: func() run {
		a := unstored(plan)
		rival.Install(b.Context, b.Pool, a.ids, plan.Terms(0), time.Now().AddDate(0, 0, 7))
		b.Rival("row-lock", "--pool", strconv.Itoa(pool))
		crowd := b.crowd(a)
		r := b.measure(length, crowd.singles(connections))[0]
		crowd.auditBaseline()
		return r
	}}
}

func (b *bench) bestPool(plan seed.Plan, connections int) int {
	if connections == 1 {
		return 1
	}
	if b.pools[plan.Auctions] == 0 {
		sizes, best := []int{8, 16, 32, 64, 128}, 0.0
		if plan.Auctions == 1 {
			sizes = []int{1, 2, 3, 4, 8} // more only queue for the lock
		}
		for _, size := range sizes {
			rate := b.once(b.rowLock(plan, connections, size, b.length()/2).run).rate()
			b.say("row lock with a pool of %d: %s a second", size, report.Count(rate))
			if rate > best {
				best, b.pools[plan.Auctions] = rate, size
			}
		}
	}
	return b.pools[plan.Auctions]
}

func unstored(plan seed.Plan) auctions {
	a := auctions{plan, make([]uuid.UUID, plan.Auctions)}
	for i := range a.ids {
		a.ids[i] = eventlog.NewID()
	}
	return a
}
