package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"outcry/cmd/bench/load"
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
	site *site
	jobs []load.Job
}

func (s *site) dial(jobs ...load.Job) *driver {
	return &driver{must(load.Dial(s.b.ctx, jobs...)), s, jobs}
}

// measure warms up, then runs jobs together for the given time.
func (s *site) measure(length time.Duration, jobs ...load.Job) []run {
	d := s.dial(jobs...)
	defer d.Close()
	syscall.Sync() // what set-up wrote must not hold up the commits that are timed
	d.send(s.b.ctx, min(length, s.b.length())/4)
	if s.Log != nil {
		s.catchUp()
	}
	return d.measure(s.b.ctx, length)
}

// send runs the jobs for the given time or until ctx ends.
func (d *driver) send(ctx context.Context, length time.Duration) []run {
	results := must(d.Run(ctx, length))
	check(d.site.b.ctx.Err())
	runs := make([]run, len(results))
	for i, result := range results {
		runs[i] = run{Result: result, counts: d.jobs[i].Script.(script).take(), lag: load.NewHistogram()}
		check(runs[i].fault)
	}
	return runs
}

// measure is send with the meters on.
func (d *driver) measure(ctx context.Context, length time.Duration) []run {
	s, before := d.site, d.site.CPU()
	lag, caughtUp := load.NewHistogram(), time.Duration(0)
	var runs []run
	if s.Log == nil {
		runs = d.send(ctx, length)
	} else {
		together(ctx,
			func(ctx context.Context) { runs = d.send(ctx, length) },
			func(ctx context.Context) { s.sampleLag(ctx, lag) },
			func(context.Context) { s.profile(length) })
		caughtUp = s.catchUp()
	}
	cpu := s.CPU().Since(before)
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
		group.Go(func() error { return catch(func() { work(ctx) }) })
	}
	err := catch(func() { main(ctx) })
	stop()
	check(cmp.Or(err, group.Wait()))
}

func (s *site) sampleLag(ctx context.Context, lag load.Histogram) {
	for ; ctx.Err() == nil; time.Sleep(47 * time.Millisecond) { // in step with no round interval
		lag.Add(s.slowest().Age)
	}
}

func (s *site) profile(length time.Duration) {
	b := s.b
	if b.Profile == "" {
		return
	}
	b.profiles++
	file := must(os.Create(filepath.Join(b.Profile, fmt.Sprintf("%s-%d.pprof", b.scenario, b.profiles))))
	defer file.Close()
	check(s.Servers[0].Profile(b.ctx, min(length, 2*b.length()), file))
	b.say("saved %s", file.Name())
}

var runHeader = []string{"Run", "A second", "Accepted", "p50", "p95", "p99", "Generator CPU", "Server CPU", "PostgreSQL CPU", "Lag p99", "Caught up in"}

// row gives a run's cells under runHeader.
func (r run) row(name string) []string {
	text := func(d time.Duration) string { return report.Time(d).String() }
	row := []string{name, report.Count(r.rate()).String(), "", "", "", "", "", "", "", "", ""}
	if r.accepted > 0 {
		row[2] = r.acceptedShare().String()
	}
	if r.Latency.Count() > 0 {
		row[3], row[4], row[5] = text(r.Latency.Percentile(50)), text(r.Latency.Percentile(95)), text(r.Latency.Percentile(99))
	}
	if done := time.Duration(r.done); done > 0 && r.cpu != (rig.CPU{}) {
		row[6], row[7], row[8] = text(r.cpu.Generator/done), text(r.cpu.Servers/done), text(r.cpu.Postgres/done)
	}
	if r.lag.Count() > 0 {
		row[9], row[10] = text(r.lag.Percentile(99)), text(r.caughtUp)
	}
	return row
}

// sharedRow leaves out the CPU, which a job that ran beside another cannot call its own.
func (r run) sharedRow(name string) []string {
	r.cpu = rig.CPU{}
	return r.row(name)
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

var anyID = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)

func withoutIDs(text string) string { return anyID.ReplaceAllString(text, "{id}") }
