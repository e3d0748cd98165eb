package simulator

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// A node is a core in a model of its shell.
type node struct {
	*world
	id     uuid.UUID
	core   *core.Core
	store  *store
	stamps *cluster.Stamps
	skew   time.Duration // of its clock

	view     *cluster.View
	blocked  map[string]bool
	unseen   []*cluster.Ticket // to be released with the next view
	readAt   time.Duration
	joinedAt time.Duration
	known    bool
	hurried  bool

	inbox     []*core.Job
	wakeAt    time.Duration
	requests  map[*request]bool // that it has stamped and not answered
	trips     map[*trip]bool    // other nodes' requests that it holds
	draining  bool
	stoppedAt domain.Instant
	dead      bool

	frozenUntil, cutUntil, stuckUntil time.Duration
}

func (w *world) startNode() {
	n := &node{
		world:    w,
		id:       randomID(w.random),
		view:     &cluster.View{},
		requests: map[*request]bool{},
		trips:    map[*trip]bool{},
	}
	if !w.lockstep {
		n.skew = time.Duration(w.random.IntN(400)-200) * time.Microsecond
	}
	n.stamps, n.store = cluster.NewStamps(n.clock), &store{node: n}
	config := core.Config{
		Self: n.id, Secret: func() domain.Digest { return domain.Digest{1} },
		Blocked:    func(bidderID string) bool { return n.blocked[bidderID] },
		Watermarks: func(view *cluster.View) cluster.Watermarks { return view.Lowest(n.stamps.Watermarks()) },

		CacheBytes: one(w.random, 60<<10, 200<<10, 1<<30, 1<<30), FilterBytes: one(w.random, 2<<10, 64<<10, 64<<10),
		SliceEvents: one(w.random, 3, 6, 12),
	}
	if w.lockstep {
		config.CacheBytes = one(w.random, 1, 20<<10, 1<<30)
	}
	if w.roomy {
		config.CacheBytes, config.SliceEvents = 1<<30, 1000
	}
	n.core = core.New(config, n.moment())
	w.nodes = append(w.nodes, n)
	w.count("start", n)
	n.heartbeat()
	n.wake(0)
}

func randomID(random interface{ Uint64() uint64 }) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:], random.Uint64())
	binary.BigEndian.PutUint64(id[8:], random.Uint64())
	return id
}

func (n *node) clock() domain.Instant { return n.now().Add(n.skew) }

func (n *node) cut() bool { return n.steady < n.cutUntil }

func (n *node) connected() bool { return n.steady-n.readAt < cluster.Patience }

func (n *node) admits() bool { return n.known && n.connected() }

func (n *node) moment() core.Moment {
	return core.Moment{
		Now: n.clock(), Database: epoch.Add(n.steady), Steady: n.steady,
		View: n.view, Admits: n.admits(), Connected: n.connected(), StoppedAt: n.stoppedAt,
	}
}

func (n *node) standing() core.Standing {
	standing := n.core.Standing()
	if standing.ServedUntil == 0 {
		standing.ServedUntil = n.clock()
	}
	return standing
}

// later runs an action on the node after a time, or once it thaws, or never if it has died by then.
func (n *node) later(d time.Duration, action func()) {
	n.after(d, func() {
		switch {
		case n.dead:
		case n.steady < n.frozenUntil:
			n.later(n.frozenUntil-n.steady, action)
		default:
			action()
		}
	})
}

func (n *node) heartbeat() {
	if !n.cut() {
		n.beat()
	}
	if n.draining {
		n.tryToLeave()
	}
	n.later(cluster.HeartbeatInterval, n.heartbeat)
}

// hurry asks for an early heartbeat.
func (n *node) hurry() {
	if n.hurried || len(n.view.Nodes) < 2 && len(n.unseen) == 0 {
		return
	}
	n.hurried = true
	n.later(n.delay(5*time.Millisecond), func() {
		if n.hurried = false; !n.cut() {
			n.beat()
		}
	})
}

// wake has the core take a step within a time.
func (n *node) wake(within time.Duration) {
	at := n.steady + within
	if n.wakeAt != 0 && n.wakeAt <= at {
		return
	}
	n.wakeAt = at + 1
	n.later(within+1, func() {
		if n.wakeAt == at+1 {
			n.wakeAt = 0
			n.step()
		}
	})
}

func (n *node) step() {
	taken := min(len(n.inbox), n.core.Room(len(n.inbox)))
	jobs := n.inbox[:taken]
	n.inbox = n.inbox[taken:]
	n.deliver(n.core.Step(n.moment(), jobs))
	if n.core.Standing().Parked {
		n.hurry()
	}
	n.wake(n.core.Sleep())
}

func (n *node) deliver(out *core.Output) {
	for _, task := range out.Tasks {
		n.perform(task)
	}
	for _, j := range out.Adopted {
		n.report["adopted"]++
		j.Listener.Adopted(j)
	}
	for _, j := range out.Answered {
		j.Listener.Answered(j)
	}
	for _, j := range out.Foreign {
		j.Err = errNotOwner
		j.Listener.Answered(j)
	}
	for _, report := range out.Reports {
		n.tracef("node %.4s: %s: %v", n.id, report.Kind, report.Err)
		if report.Kind == core.DamagedStream ||
			report.Kind == core.FaultyCommand && !errors.Is(report.Err, eventlog.ErrRejected) {
			n.failf("%s: %s: %v", report.Stream, report.Kind, report.Err)
		}
	}
}

// perform lets a task reach the database after one delay, and its outcome reach the core after another.
// What was sent arrives even if the node has died since.
func (n *node) perform(task *core.Task) {
	mean, held := 500*time.Microsecond, time.Duration(0)
	switch task.Lane {
	case core.WriteLane:
		mean, held = time.Millisecond, max(0, n.stuckUntil-n.steady)
	case core.BulkLane, core.ComputeLane:
		mean = 5 * time.Millisecond
	default:
	}
	n.after(held+n.delay(mean), func() {
		if n.dead && task.Lane != core.WriteLane {
			return
		}
		task.Run(context.Background(), n.store)
		n.later(n.delay(mean), func() {
			n.deliver(n.core.Finish(n.moment(), task))
			n.step()
		})
	})
}

func (n *node) crash() {
	n.count("crash", n)
	n.end()
}

func (n *node) end() {
	n.dead = true
	n.nodes = slices.DeleteFunc(n.nodes, func(other *node) bool { return other == n })
	for _, r := range slices.SortedFunc(maps.Keys(n.requests), func(a, b *request) int { return a.number - b.number }) {
		r.finish(&core.Job{Err: core.ErrUnavailable})
	}
	for _, t := range slices.SortedFunc(maps.Keys(n.trips), func(a, b *trip) int { return a.order - b.order }) {
		t.breakOff()
	}
}

func (n *node) drain() {
	n.count("drain", n)
	n.draining = true
}

// tryToLeave stops a draining node once the others have taken what they can, and it has answered everything.
func (n *node) tryToLeave() {
	if n.stoppedAt == 0 && (n.core.Standing().Owned|n.view.OwnedBy(n.id))&^n.view.Assigned() == 0 {
		n.stoppedAt = n.clock()
	}
	if row := n.db.row(n.id); n.stoppedAt != 0 && len(n.requests)+len(n.trips) == 0 && !n.cut() {
		if row != nil {
			n.db.depart(row)
		}
		n.end()
	}
}
