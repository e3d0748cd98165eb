// Package scenarios measures the outcry binary beside its rivals, all as processes on one
// private PostgreSQL. Each scenario_*.go file is one scenario; the rest is their kit.
//
// A missed target is a line in the report. A wrong answer or a lost bid is an error.
package scenarios

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/machine"
)

// Options are the command line.
type Options struct {
	Scenarios []string `arg:"" optional:"" help:"Which to run, or \"all\". The default is all but the slow ones."`

	Seconds float64 `default:"6" help:"The length of a run, after a warm-up of a quarter of that."`
	Long    float64 `default:"60" help:"The seconds of the long runs of flash and lag. The soak is ten of these."`
	Runs    int     `default:"3" help:"How many times the sides of a comparison take turns."`
	Scale   float64 `default:"1" help:"Multiplies the counts of auctions, events and watchers, and the fixed rates."`
	Batch   int     `default:"500" help:"The bids in one request to POST /v1/bids."`
	Pool    int     `help:"The baseline's pool size. The default is the best that a short search finds."`
	Alone   bool    `help:"Leave the rivals out, and so the ratios."`
	Profile string  `placeholder:"DIR" type:"existingdir" help:"Save a CPU profile of the server there for each run."`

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

type scenario struct {
	name, about string
	run         func(*bench)
	slow        bool
}

var scenarios = []scenario{
	hotScenario, spreadScenario, batchScenario, socketScenario, loneScenario, readsScenario, mixedScenario,
	flashScenario, lagScenario, overloadScenario, closeScenario, diskScenario, rebuildScenario,
	watchersScenario, streamScenario, clusterScenario, importScenario, isolationScenario, pagesScenario, sweepScenario,
	soakScenario, analyticsScenario, millionsScenario,
}

// Help lists the scenarios.
func Help() string {
	var list strings.Builder
	for _, s := range scenarios {
		if s.slow {
			s.about = "(slow) " + s.about
		}
		fmt.Fprintf(&list, "  %-10s %s\n", s.name, s.about)
	}
	return "Scenarios:\n\n" + list.String()
}

func choose(names []string) (chosen []scenario, err error) {
	if len(names) == 0 || slices.Contains(names, "all") {
		return slices.DeleteFunc(slices.Clone(scenarios), func(s scenario) bool { return s.slow && len(names) == 0 }), nil
	}
	for _, name := range names {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no scenario %q\n\n%s", name, Help())
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}

// A bench is what a scenario works with.
type bench struct {
	Options
	ctx      context.Context
	rig      *rig.Rig
	report   *report.Report
	progress io.Writer

	scenario string
	profiles int         // taken in this scenario
	pools    map[int]int // the baseline's best pool size, by the number of auctions
}

// Run writes the report to out. A scenario that fails does not stop the next.
func Run(ctx context.Context, options Options, out, progress io.Writer) (err error) {
	chosen, err := choose(options.Scenarios)
	if err != nil {
		return err
	}
	b := &bench{Options: options, ctx: ctx, report: report.New(out), progress: progress, pools: map[int]int{}}
	if b.rig, err = rig.Start(ctx, b.Dir, b.Outcry, b.PostgresBin); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.rig.Close()) }()
	postgres, err := b.rig.Describe(ctx)
	if err != nil {
		return err
	}
	b.report.Text(fmt.Sprintf("%s on %s/%s with %d cores and %s, shared by the generator, the servers and %s.\n"+
		"Runs of %g s, %d to a comparison, at scale %g. CPU is time per operation, until the projections have caught up.",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), report.Bytes(machine.Memory()), postgres, b.Seconds, b.Runs, b.Scale))

	var failed []string
	for _, s := range chosen {
		if err := b.attempt(s); ctx.Err() != nil {
			return errors.New("interrupted")
		} else if err != nil {
			b.report.Text("**Failed:** " + err.Error())
			failed = append(failed, s.name)
		}
	}
	if len(chosen) > 1 {
		b.report.Summary()
	}
	if failed != nil {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return nil
}

// A failure ends a scenario from any depth, as t.Fatal ends a test.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

// catch returns the failure that ended run, if one did.
func catch(run func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}

func (b *bench) attempt(s scenario) error {
	began := time.Now()
	b.scenario, b.profiles = s.name, 0
	b.report.Section(s.name, s.about)
	defer b.report.EndSection()
	defer func() { b.say("took %s", time.Since(began).Round(time.Second)) }()
	return catch(func() { s.run(b) })
}

func (b *bench) say(format string, args ...any) {
	fmt.Fprintf(b.progress, "    [%s] %s\n", b.scenario, fmt.Sprintf(format, args...))
}

func (b *bench) scaled(count int) int { return max(1, int(float64(count)*b.Scale)) }

func (b *bench) length() time.Duration { return time.Duration(b.Seconds * float64(time.Second)) }

func (b *bench) longLength() time.Duration { return time.Duration(b.Long * float64(time.Second)) }

func (b *bench) sleep(d time.Duration) {
	clock.Sleep(b.ctx, d)
	check(b.ctx.Err())
}

// atMost records a target for a time.
func (b *bench) atMost(what string, got, want time.Duration) {
	report.AtMost(b.report, what, report.Time(got), report.Time(want))
}
