package work

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"outcry/internal/platform/clock"
	"outcry/internal/platform/machine"
)

// ErrShed means that the work was not begun, because its class has too much.
var ErrShed = errors.New("the server is busy")

const (
	// mostWaiting bounds a lane's queue. It is long, since waiting costs less than being refused
	// at once and asking again, which is what a flood does.
	mostWaiting = 4096
	// A turn that the database stalled used no processor, so a rest has a limit.
	longestRest = 500 * time.Millisecond
	// Work in progress stops only for a rest that is worth a timer.
	shortestRest = 10 * time.Millisecond
)

// A Scheduler gives out the turns of one server.
type Scheduler struct {
	bidsWaiting func() bool
	turns       map[Class]*semaphore.Weighted
	waiting     *prometheus.GaugeVec
	shed        *prometheus.CounterVec
}

// NewScheduler returns a scheduler. Work is slowed only while bidsWaiting holds, so an otherwise
// idle server gives a class all that it can use, and the slower bids get, the more it yields.
func NewScheduler(bidsWaiting func() bool) *Scheduler {
	s := &Scheduler{
		bidsWaiting: bidsWaiting, turns: map[Class]*semaphore.Weighted{},
		waiting: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "outcry_work_waiting", Help: "Work that waits for a turn in its class.",
		}, []string{"class"}),
		shed: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "outcry_work_shed_total", Help: "Work that was turned away because its class was busy.",
		}, []string{"class"}),
	}
	for class, limits := range classes {
		s.turns[class] = semaphore.NewWeighted(2 * limits.laneTurns())
	}
	return s
}

func (l limits) laneTurns() int64 {
	if l.perCore {
		return int64(l.turns * max(2, machine.Cores))
	}
	return int64(l.turns)
}

// Collectors returns the scheduler's metrics, to be registered.
func (s *Scheduler) Collectors() []prometheus.Collector {
	return []prometheus.Collector{s.waiting, s.shed}
}

// A Lane is one queue within a class, such as a route's. It can hold only half of the class's
// turns, so a flood of searches leaves room for the other lists.
type Lane struct {
	limits
	class       Class
	bidsWaiting func() bool
	own, shared *semaphore.Weighted
	queued      atomic.Int64
	waiting     prometheus.Gauge
	shed        prometheus.Counter
}

// Lane adds a lane to a class.
func (s *Scheduler) Lane(class Class) *Lane {
	limits := classes[class]
	return &Lane{
		limits: limits, class: class, bidsWaiting: s.bidsWaiting,
		own: semaphore.NewWeighted(limits.laneTurns()), shared: s.turns[class],
		waiting: s.waiting.WithLabelValues(string(class)), shed: s.shed.WithLabelValues(string(class)),
	}
}

// A Turn lets one piece of work run. A class has only so many, as a semaphore has slots.
type Turn struct {
	class Class
	lane  *Lane // nil if the class takes no turns
	kept  bool  // End and Yield leave it alone: see Keep

	mu    sync.Mutex
	since time.Time // zero while it is given up
	ended bool
}

// Take waits for a turn, or fails with ErrShed. The context gives the work its class's
// connections. End the turn when the work is done.
func (l *Lane) Take(ctx context.Context) (context.Context, *Turn, error) {
	if l.turns == 0 {
		turn := &Turn{class: l.class}
		return context.WithValue(ctx, turnKey{}, turn), turn, nil
	}
	turn := &Turn{class: l.class, lane: l}
	if keeper, ok := ctx.Value(keeperKey{}).(*keeper); ok {
		keeper.replace(turn)
	}
	defer l.queued.Add(-1)
	// The timeout has jitter. Otherwise a flood is refused all at once, and comes back in waves that stall bids.
	waiting, cancel := context.WithTimeout(ctx, l.patience-rand.N(l.patience/2))
	defer cancel()
	if l.queued.Add(1) > mostWaiting || turn.resume(waiting) != nil {
		l.shed.Inc()
		return ctx, nil, fmt.Errorf("%w with other %s; try again shortly", ErrShed, l.class)
	}
	return context.WithValue(ctx, turnKey{}, turn), turn, nil
}

func (t *Turn) resume(ctx context.Context) error {
	l := t.lane
	l.waiting.Inc()
	defer l.waiting.Dec()
	if err := l.own.Acquire(ctx, 1); err != nil {
		return err
	}
	if err := l.shared.Acquire(ctx, 1); err != nil {
		l.own.Release(1)
		return err
	}
	t.since = time.Now()
	return nil
}

// restDue is measured by the wall clock, which counts PostgreSQL's processor time along with ours.
func (t *Turn) restDue() time.Duration {
	l := t.lane
	if l.rest == 0 || !l.bidsWaiting() {
		return 0
	}
	return min(time.Duration(l.rest)*(time.Since(t.since)-l.free), longestRest)
}

// giveUp passes the turn on after its rest, which the work itself does not wait for.
func (t *Turn) giveUp(forGood bool) {
	if t.lane == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ended = t.ended || forGood
	if t.since.IsZero() {
		return
	}
	release := func() {
		t.lane.shared.Release(1)
		t.lane.own.Release(1)
	}
	if rest := t.restDue(); rest > 0 {
		time.AfterFunc(rest, release)
	} else {
		release()
	}
	t.since = time.Time{}
}

// End gives the turn to the next in line. It may be called again.
func (t *Turn) End() {
	if !t.kept {
		t.giveUp(true)
	}
}

// Yield gives up the context's turn while the work waits for something outside, such as a
// client. The work's next query waits for a turn again.
func Yield(ctx context.Context) {
	if t := turnOf(ctx); !t.kept {
		t.giveUp(false)
	}
}

// pace runs before each query, so that long work rests between its queries without any code of its own for that.
func (t *Turn) pace(ctx context.Context) error {
	if t.lane == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.ended:
	case t.since.IsZero():
		return t.resume(ctx)
	case time.Duration(t.lane.rest)*time.Since(t.since) >= shortestRest:
		clock.Sleep(ctx, t.restDue())
		t.since = time.Now()
	}
	return nil
}

type keeperKey struct{}

// A keeper holds the latest turn that was taken under its context.
type keeper struct{ latest atomic.Pointer[Turn] }

func (k *keeper) replace(next *Turn) {
	if next != nil {
		next.kept = true
	}
	if previous := k.latest.Swap(next); previous != nil {
		previous.giveUp(true)
	}
}

// Keep returns a context in which each turn lasts until the next is taken, or until Release.
// A page that calls routes and renders their replies is thus charged for the rendering too.
func Keep(ctx context.Context) context.Context { return context.WithValue(ctx, keeperKey{}, &keeper{}) }

// Release ends the turn that a context from Keep holds, if any.
func Release(ctx context.Context) {
	if keeper, ok := ctx.Value(keeperKey{}).(*keeper); ok {
		keeper.replace(nil)
	}
}
