package commands

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/machine"
)

// The owner is the shell round the core. It feeds it jobs and the time, runs its tasks on
// goroutines of their own, and delivers its answers. It decides nothing.
type owner struct {
	store   *store
	member  *cluster.Member
	clock   *clock.Clock
	logger  *slog.Logger
	metrics *metrics
	disown  func(...*core.Job) // takes the jobs of partitions that are not this node's

	inbox     *queue
	standing  atomic.Pointer[core.Standing]
	started   atomic.Bool  // it has held its share of the partitions
	stoppedAt atomic.Int64 // when the node stopped admitting commands for good
	tasks     sync.WaitGroup

	mu      sync.Mutex // held for each call to the core
	core    *core.Core
	taken   []*core.Job
	wakeAt  time.Duration // when the loop's timer ends
	stopped bool
}

var processStart = time.Now()

// steady reads the core's steady clock.
func steady() time.Duration { return time.Since(processStart) }

func (o *owner) start(cacheBytes int) {
	o.inbox = newQueue()
	o.standing.Store(&core.Standing{})
	o.core = core.New(core.Config{
		Self: o.member.ID, Blocked: o.member.Blocked, Watermarks: o.member.Watermarks, Secret: newSecret,
		CacheBytes:  cacheBytes,
		FilterBytes: machine.Caches().Keys,
	}, o.moment())
}

func newSecret() (secret domain.Digest) {
	_, _ = rand.Read(secret[:]) // it never fails
	return secret
}

func (o *owner) moment() core.Moment {
	return core.Moment{
		Now: o.clock.Now(), Database: o.clock.Unadvanced(), Steady: steady(), View: o.member.View(),
		Admits: o.member.Admits(), Connected: o.member.Connected(), StoppedAt: domain.Instant(o.stoppedAt.Load()),
	}
}

func (o *owner) serving() bool {
	return o.member.Admits() && !o.member.Draining() && o.standing.Load().Working
}

func (o *owner) holdsShare() bool {
	view := o.member.View()
	return (view.Assigned()&view.Free()|view.OwnedBy(o.member.ID))&^o.standing.Load().Owned == 0
}

// run steps the core whenever jobs have come or it has asked to be woken, until ctx ends.
func (o *owner) run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		select {
		case <-o.inbox.ready:
		case <-timer.C:
		case <-ctx.Done():
		}
		o.mu.Lock()
		o.wakeAt = 0
		o.spawn(ctx, o.step(ctx))
		o.started.Store(o.started.Load() || o.serving() && o.holdsShare())
		sleep := o.core.Sleep()
		o.wakeAt = steady() + sleep
		o.mu.Unlock()
		timer.Reset(sleep)
	}
	o.mu.Lock()
	o.stopped = true
	o.mu.Unlock()
	o.tasks.Wait()
	o.deliver(ctx, o.core.Stop(o.moment()))
	o.inbox.close(ErrUnavailable)
	o.store.disconnect(ctx)
}

// step gives the core the jobs that it has room for. It returns the task of the write lane, if
// there is one, which its caller must run or spawn.
func (o *owner) step(ctx context.Context) *core.Task {
	o.taken = o.inbox.take(o.taken, o.core.Room(o.inbox.length()))
	write := o.deliver(ctx, o.core.Step(o.moment(), o.taken))
	clear(o.taken)
	o.taken = o.taken[:0]
	switch {
	case !o.core.Writing():
		o.inbox.signalAt(1)
	case o.core.Room(max(o.inbox.length(), core.WorthWaking)) > 0:
		o.inbox.signalAt(core.WorthWaking)
	default:
		o.inbox.signalAt(math.MaxInt)
	}
	if steady()+o.core.Sleep() < o.wakeAt {
		o.inbox.signal()
	}
	return write
}

// deliver acts on an output, but for the task of the write lane, which it returns.
func (o *owner) deliver(ctx context.Context, out *core.Output) (write *core.Task) {
	if standing := o.core.Standing(); standing != *o.standing.Load() {
		o.standing.Store(new(standing))
		o.member.Committed(standing.ServedUntil, standing.SeenCommit)
	}
	if o.standing.Load().Parked || len(out.Adopted) > 0 {
		o.member.Hurry()
	}
	for _, task := range out.Tasks {
		if task.Lane == core.WriteLane {
			write = task
		} else {
			o.spawn(ctx, task)
		}
	}
	for _, j := range out.Adopted {
		j.Listener.Adopted(j)
	}
	for _, j := range out.Answered {
		j.Listener.Answered(j)
	}
	o.disown(out.Foreign...)
	for _, report := range out.Reports {
		o.log(ctx, report)
	}
	return write
}

// spawn runs a task, and then each commit that follows from it, so that one commit leads to the next
// without waking another goroutine.
func (o *owner) spawn(ctx context.Context, task *core.Task) {
	if task != nil {
		o.tasks.Go(func() {
			for task != nil {
				task = o.perform(ctx, task)
			}
		})
	}
}

// perform runs a task and gives it back to the core. It returns the next task of the write lane.
func (o *owner) perform(ctx context.Context, task *core.Task) *core.Task {
	running := ctx
	if task.Lane == core.WriteLane { // a commit that is cut short has no verdict
		running = context.WithoutCancel(ctx)
	}
	running, cancel := context.WithTimeout(running, task.Timeout)
	task.Run(running, o.store)
	cancel()

	o.mu.Lock()
	defer o.mu.Unlock()
	write := o.deliver(ctx, o.core.Finish(o.moment(), task))
	switch {
	case o.stopped:
		return write
	case write == nil:
		return o.step(ctx)
	}
	o.inbox.signal() // the loop decides the next group meanwhile
	return write
}

// decideAlone takes a job through its first step and commit on its caller's goroutine if the core has
// nothing else to do, and reports whether it did. Two wake-ups would cost more than deciding it.
func (o *owner) decideAlone(ctx context.Context, j *core.Job) bool {
	if !o.mu.TryLock() {
		return false
	}
	if o.stopped || !o.core.Idle() || o.inbox.length() > 0 || !o.core.Standing().Owned.Has(j.Partition()) {
		o.mu.Unlock()
		return false
	}
	defer func() {
		if cause := recover(); cause != nil { // net/http would serve on, from a broken core
			go panic(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			select {}
		}
	}()
	o.tasks.Add(1)
	defer o.tasks.Done()
	o.taken = append(o.taken, j)
	write := o.step(ctx)
	o.mu.Unlock()
	if write != nil {
		o.spawn(ctx, o.perform(ctx, write))
	}
	return true
}

func (o *owner) log(ctx context.Context, report core.Report) {
	level := slog.LevelError
	switch report.Kind {
	case core.Redeciding:
		level = slog.LevelWarn
		o.metrics.failures.Inc()
	case core.Disconnected:
		o.metrics.failures.Inc()
	case core.OutageStored, core.Unreadable:
		level = slog.LevelWarn
	case core.DamagedStream:
		o.metrics.damaged.Inc()
	case core.FaultyCommand:
	}
	details := []slog.Attr{slog.Any("error", report.Err)}
	if report.Stream != uuid.Nil {
		details = append(details, slog.Any("stream", report.Stream))
	}
	if ctx.Err() == nil {
		o.logger.LogAttrs(ctx, level, string(report.Kind), details...)
	}
}
