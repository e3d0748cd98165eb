package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
)

const connections = 256

// A script counts what it is told.
type script interface {
	load.Script
	take() counts
}

// A run is what one job did. Jobs that ran together share their CPU, lag and catch-up.
type run struct {
	load.Result
	counts
	cpu      rig.CPU
	lag      load.Histogram // of the slowest consumer; empty for a rival
	caughtUp time.Duration  // after the load stopped
}

func (r run) rate() float64 { return float64(r.done) / r.Elapsed.Seconds() }

func (r run) acceptedShare() report.Share { return report.Share(r.accepted) / report.Share(r.done) }

// A driver holds the open connections of some jobs.
type driver struct {
	*load.Generator
	b    *bench
	jobs []load.Job
}

func (b *bench) dial(jobs ...load.Job) *driver {
	return &driver{load.Dial(b.Context, jobs...), b, jobs}
}

// measure warms up, then runs jobs together for the given time.
func (b *bench) measure(length time.Duration, jobs ...load.Job) []run {
	d := b.dial(jobs...)
	defer d.Close()
	syscall.Sync() // what set-up wrote must not hold up the commits that are timed
	d.send(b.Context, min(length, b.length())/4)
	if b.Log != nil {
		b.catchUp()
	}
	return d.measure(b.Context, length)
}

// send runs the jobs for the given time or until ctx ends.
func (d *driver) send(ctx context.Context, length time.Duration) []run {
	results := d.Run(ctx, length)
	must.Succeed(d.b.Context.Err())
	runs := make([]run, len(results))
	for i, result := range results {
		runs[i] = run{Result: result, counts: d.jobs[i].Script.(script).take(), lag: load.NewHistogram()}
		must.Succeed(runs[i].fault)
	}
	return runs
}

// measure is send with the meters on.
func (d *driver) measure(ctx context.Context, length time.Duration) []run {
	b, before := d.b, d.b.CPU()
	lag, caughtUp := load.NewHistogram(), time.Duration(0)
	var runs []run
	if b.Log == nil {
		runs = d.send(ctx, length)
	} else {
		together(ctx,
			func(ctx context.Context) { runs = d.send(ctx, length) },
			repeat(47*time.Millisecond, func() { lag.Add(b.slowest().Age) }), // in step with no round interval
			func(context.Context) { b.profile(length) })
		caughtUp = b.catchUp()
	}
	cpu := b.CPU().Since(before)
	for i := range runs {
		runs[i].cpu, runs[i].lag, runs[i].caughtUp = cpu, lag, caughtUp
	}
	return runs
}

// together runs the main work beside the rest, whose context ends when it is over.
func together(ctx context.Context, main func(context.Context), rest ...func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var group errgroup.Group
	for _, work := range rest {
		group.Go(func() error { return must.Catch(func() { work(ctx) }) })
	}
	err := must.Catch(func() { main(ctx) })
	stop()
	must.Succeed(cmp.Or(err, group.Wait()))
}

func (b *bench) profile(length time.Duration) {
	b.profiles++
	seconds := max(1, int(min(length, 2*b.length()).Seconds()))
	b.saveProfile(fmt.Sprint(b.profiles), fmt.Sprint("profile?seconds=", seconds))
}

// saveProfile does nothing without --profile.
func (b *bench) saveProfile(label, kind string) {
	if b.Profile != "" {
		file := must.Get(os.Create(filepath.Join(b.Profile, b.scenario+"-"+label+".pprof")))
		defer file.Close()
		b.Pprof(kind, file)
		b.say("saved %s", file.Name())
	}
}

var runHeader = []string{
	"Run", "A second", "Accepted", "p50", "p95", "p99",
	"Generator CPU", "Server CPU", "PostgreSQL CPU", "Lag p99", "Caught up in",
}

// figures are a run's cells under runHeader.
func (r run) figures() []fmt.Stringer {
	cells := make([]fmt.Stringer, len(runHeader)-1)
	cells[0] = report.Count(r.rate())
	if r.accepted > 0 {
		cells[1] = r.acceptedShare()
	}
	if r.Latency.Count() > 0 {
		cells[2], cells[3], cells[4] = r.Latency.Percentile(50), r.Latency.Percentile(95), r.Latency.Percentile(99)
	}
	if done := time.Duration(r.done); done > 0 && r.cpu != (rig.CPU{}) {
		cells[5], cells[6], cells[7] = r.cpu.Generator/done, r.cpu.Servers/done, r.cpu.Postgres/done
	}
	if r.lag.Count() > 0 {
		cells[8], cells[9] = r.lag.Percentile(99), r.caughtUp
	}
	return cells
}

// show adds a run to the scenario's table of runs.
func (b *bench) show(name string, r run) { b.report.Row(runHeader, name, r.figures()...) }

// showShared leaves out the CPU, which a job that ran beside another cannot call its own.
func (b *bench) showShared(name string, r run) {
	r.cpu = rig.CPU{}
	b.show(name, r)
}

// servedWithin adds the target of a fixed rate. Shedding must not pass for speed.
func (b *bench) servedWithin(what string, r run, p99 time.Duration) {
	b.atMost(what+", p99", r.Latency.Percentile(99), p99)
	if r.shed > 0 {
		report.AtMost(b.report, what+", turned away", report.Count(r.shed), 0)
	}
}

// median takes the lower of two in the middle.
func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}
