// Package simulator runs several cores against a model database and network, in virtual time, from
// one seed. It sends them every command, crashes and starves them, and checks what they store.
//
// Everything happens on one goroutine, in an order that the seed alone decides, so a failure replays
// exactly. The cores, the rules, the stamps and the views are the product's own. The database, the
// heartbeats and the routing are models: the fault suite tests the real ones.
package simulator

import (
	"container/heap"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"outcry/domain"
)

// A Report counts what a run did, by kind, such as "commands", "crash" or "Pause accepted".
type Report map[string]int64

// Add takes in another run's counts.
func (r Report) Add(other Report) {
	for kind, count := range other {
		r[kind] += count
	}
}

const (
	stormCommands = 20_000
	twinCommands  = 600
)

// Run simulates one seed: a storm, and then a pair of twins. If trace is not nil, it gets each fault and event.
func Run(seed uint64, trace io.Writer) (report Report, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause
		default:
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	report = Report{}
	runStorm(newWorld(seed, report, trace))
	runTwins(seed, report, trace)
	return report, nil
}

// A failure is a broken promise. It ends the run by a panic, from wherever it is found.
type failure string

func (f failure) Error() string { return string(f) }

// epoch is when every run starts.
const epoch domain.Instant = 1_900_000_000_000_000

// A world is one run.
type world struct {
	random *rand.Rand // for delays and faults; the workload has its own
	report Report
	trace  io.Writer

	steady   time.Duration
	agenda   agenda
	lockstep bool           // nothing takes any time on the auctions' clock
	frozen   domain.Instant // what that clock then shows
	roomy    bool           // caches evict nothing, and no command is large

	db       *database
	nodes    []*node // those that are running
	weather  weather
	workload *workload
	checker  *checker
	open     int // requests without an answer
}

func newWorld(seed uint64, report Report, trace io.Writer) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 1)), report: report, trace: trace, frozen: epoch}
	w.db, w.workload, w.checker = newDatabase(w), newWorkload(w, seed), newChecker(w)
	return w
}

func (w *world) now() domain.Instant {
	if w.lockstep {
		return w.frozen
	}
	return epoch.Add(w.steady)
}

func (w *world) failf(format string, args ...any) {
	panic(failure(fmt.Sprintf("at %s: ", w.now().Sub(epoch)) + fmt.Sprintf(format, args...)))
}

func (w *world) tracef(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%12s  %s\n", w.now().Sub(epoch), fmt.Sprintf(format, args...))
	}
}

func (w *world) chance(p float64) bool { return p > 0 && w.random.Float64() < p }

// delay draws a short wait around a mean, and now and then a far longer one.
func (w *world) delay(mean time.Duration) time.Duration {
	if w.chance(w.weather.slow) {
		mean *= 200
	}
	return 1 + time.Duration(w.random.ExpFloat64()*float64(mean))
}

func (w *world) after(d time.Duration, action func()) {
	w.agenda.added++
	heap.Push(&w.agenda, &appointment{w.steady + d, w.agenda.added, action})
}

// runUntil keeps appointments until a condition holds, and fails if it does not within a time.
func (w *world) runUntil(limit time.Duration, what string, holds func() bool) {
	for end := w.steady + limit; !holds(); w.next() {
		if w.steady > end {
			for _, n := range w.nodes {
				w.tracef("node %.4s: %+v; draining: %t, with %d requests of others", n.id, n.core.Standing(),
					n.draining, len(n.trips))
			}
			w.failf("gave up waiting until %s; %d requests are open and %d slices staged", what, w.open,
				len(w.db.staged))
		}
	}
}

func (w *world) runFor(d time.Duration) {
	over := false
	w.after(d, func() { over = true })
	for !over {
		w.next()
	}
}

func (w *world) next() {
	first, _ := heap.Pop(&w.agenda).(*appointment)
	w.steady = first.at
	first.action()
}

type appointment struct {
	at     time.Duration
	order  int64
	action func()
}

// An agenda is a heap of appointments, the earliest first.
type agenda struct {
	list  []*appointment
	added int64
}

func (a *agenda) Len() int      { return len(a.list) }
func (a *agenda) Swap(i, j int) { a.list[i], a.list[j] = a.list[j], a.list[i] }
func (a *agenda) Push(item any) { a.list = append(a.list, item.(*appointment)) }

func (a *agenda) Less(i, j int) bool {
	x, y := a.list[i], a.list[j]
	return x.at < y.at || x.at == y.at && x.order < y.order
}

func (a *agenda) Pop() any {
	last := a.list[len(a.list)-1]
	a.list = a.list[:len(a.list)-1]
	return last
}

func one[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func milliseconds(random *rand.Rand, choices ...int) time.Duration {
	return time.Duration(one(random, choices...)) * time.Millisecond
}
