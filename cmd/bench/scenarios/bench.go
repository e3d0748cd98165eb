// Package scenarios measures the outcry binary beside its rivals, all as processes on one
// private PostgreSQL. list.go names the scenarios, and a bench is what they work with.
//
// A missed target is a line in the report. A wrong answer or a lost bid is an error.
package scenarios

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/machine"
)

// Options are the command line.
type Options struct {
	Scenarios []string `arg:"" optional:"" help:"Which to run, or \"all\". The default is all but the slow ones."`

	Seconds  float64 `default:"6" help:"The length of a run, after a warm-up of a quarter of that."`
	Long     float64 `default:"60" help:"The seconds of the long runs of flash and lag. The soak is ten of these."`
	Runs     int     `default:"3" help:"How many times the sides of a comparison take turns."`
	Scale    float64 `default:"1" help:"Multiplies the counts of auctions, events and watchers, and the fixed rates."`
	Batch    int     `default:"500" help:"The bids in one request to POST /v1/bids."`
	PoolSize int     `name:"pool" help:"The baseline's pool size. The default is the best that a short search finds."`
	Alone    bool    `help:"Leave the rivals out, and so the ratios."`
	Profile  string  `placeholder:"DIR" type:"existingdir" help:"Save a CPU profile of the server there for each run."`

	Outcry      string `default:"bin/outcry" type:"existingfile" help:"The binary to measure."`
	Dir         string `default:"/var/tmp" type:"existingdir" help:"Where the database lives meanwhile. On a RAM disk, fsync would cost nothing."`
	PostgresBin string `env:"OUTCRY_POSTGRES_BIN" placeholder:"DIR" help:"Where initdb and postgres are, if not in the usual places."`
}

// Validate refuses values with which nothing could be measured.
func (o *Options) Validate() error {
	switch {
	case min(o.Seconds, o.Long, o.Scale) <= 0, o.Runs < 1:
		return errors.New("--seconds, --long, --scale and --runs must be above 0")
	case o.Batch < 1 || o.Batch > 1000:
		return errors.New("--batch must be 1 to 1000")
	}
	_, err := choose(o.Scenarios)
	return err
}

// A bench is what a scenario works with. Its methods fail the scenario on any error.
type bench struct {
	Options
	*rig.Rig
	report   *report.Report
	progress io.Writer

	scenario string
	profiles int         // taken in this scenario
	pools    map[int]int // the baseline's best pool size, by the number of auctions
	patient  bool        // calls wait out a 503, for a scenario that measures such stalls
}

// Run writes the report to out. A scenario that fails does not stop the next. It fails through package must.
func Run(ctx context.Context, options Options, out, progress io.Writer) {
	rig.With(ctx, options.Dir, options.Outcry, options.PostgresBin, func(r *rig.Rig) {
		b := &bench{Options: options, Rig: r, report: report.New(out), progress: progress, pools: map[int]int{}}
		b.runAll(must.Get(choose(options.Scenarios)))
	})
}

func (b *bench) runAll(chosen []scenario) {
	b.report.Text(fmt.Sprintf("%s on %s/%s with %d cores and %s, shared by the generator, the servers and %s.\n"+
		"Runs of %g s, %d to a comparison, at scale %g. "+
		"CPU is time per operation, until the projections have caught up.",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), report.Bytes(machine.Memory()),
		b.Describe(), b.Seconds, b.Runs, b.Scale))
	var failed []string
	for _, s := range chosen {
		began := time.Now()
		b.scenario, b.profiles = s.name, 0
		b.report.Section(s.name, s.about)
		err := must.Catch(func() { s.run(b) })
		b.say("took %s", time.Since(began).Round(time.Second))
		b.report.EndSection()
		must.Hold(b.Context.Err() == nil, "interrupted")
		if err != nil {
			b.report.Text("**Failed:** " + err.Error())
			failed = append(failed, s.name)
		}
	}
	if len(chosen) > 1 {
		b.report.Summary()
	}
	must.Hold(failed == nil, "failed: %s", strings.Join(failed, ", "))
}

func (b *bench) say(format string, args ...any) {
	fmt.Fprintf(b.progress, "    [%s] %s\n", b.scenario, fmt.Sprintf(format, args...))
}

func (b *bench) scaled(count int) int { return max(1, int(float64(count)*b.Scale)) }

func (b *bench) length() time.Duration { return time.Duration(b.Seconds * float64(time.Second)) }

func (b *bench) longLength() time.Duration { return time.Duration(b.Long * float64(time.Second)) }

func (b *bench) sleep(d time.Duration) {
	clock.Sleep(b.Context, d)
	must.Succeed(b.Context.Err())
}

// repeat does a step at least once, and again after each pause until its context ends.
func repeat(pause time.Duration, step func()) func(context.Context) {
	return func(ctx context.Context) {
		for step(); clock.Sleep(ctx, pause); {
			step()
		}
	}
}

// atMost records a target for a time.
func (b *bench) atMost(what string, got, want time.Duration) {
	report.AtMost(b.report, what, report.Time(got), report.Time(want))
}
