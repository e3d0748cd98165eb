package simulator

import (
	"time"

	"github.com/google/uuid"
)

// weather is how likely each small fault is. Each seed draws its own, so that some runs go deep
// with few faults and others have them all at once.
type weather struct {
	slow        float64 // a task or a message takes far longer than usual
	lostVerdict float64 // a write's reply is lost
	rejected    float64 // a commit is rolled back
	failedRead  float64
	lostMessage float64
	duplicate   float64 // a bid is delivered or sent twice
}

// runStorm sends commands at a high rate, whatever is still in flight, while things break.
func runStorm(w *world) {
	draw := func(worst float64) float64 { return one(w.random, 0, worst/20, worst/4, worst) }
	w.weather = weather{draw(0.002), draw(0.002), draw(0.001), draw(0.004), draw(0.004), draw(0.05)}
	for range 1 + w.random.IntN(3) {
		w.startNode()
	}
	w.awaitCalm()

	left, spacing := stormCommands, milliseconds(w.random, 1, 2, 4)/2
	clients := one(w.random, 40, 100, 100, 400) // each waits for its answer
	var send, trouble func()
	send = func() {
		burst := min(left, one(w.random, 1, 2, 4, 8, 32))
		for i := 0; i < burst && w.open < clients; i++ {
			w.workload.send()
			left--
		}
		if left > 0 {
			w.after(time.Duration(w.random.ExpFloat64()*float64(spacing))*time.Duration(burst), send)
		}
	}
	quiet := milliseconds(w.random, 2000, 5000, 15_000)
	trouble = func() {
		if left > 0 {
			w.breakSomething()
			w.after(time.Duration(w.random.ExpFloat64()*float64(quiet)), trouble)
		}
	}
	w.after(0, send)
	w.after(quiet/2, trouble)
	w.runUntil(time.Hour, "all commands are sent", func() bool { return left == 0 })

	w.weather = weather{}
	w.runFor(5 * time.Second) // the longest fault
	w.awaitCalm()
	w.checker.finish()
}

func (w *world) breakSomething() {
	if len(w.nodes) == 0 {
		return
	}
	n, length := one(w.random, w.nodes...), time.Duration(w.random.Int64N(int64(4*time.Second)))
	switch w.random.IntN(9) {
	case 0, 1:
		if n.crash(); !n.draining {
			w.after(length, w.startNode)
		}
	case 2, 3:
		if n.draining {
			return
		}
		n.drain()
		w.after(length, w.startNode)
	case 4:
		w.count("freeze", n)
		n.frozenUntil = max(n.frozenUntil, w.steady+length)
	case 5:
		w.count("cut from the database", n)
		n.cutUntil = max(n.cutUntil, w.steady+length)
	case 6:
		w.count("stuck commits", n)
		n.stuckUntil = max(n.stuckUntil, w.steady+length)
	default:
		n.evict()
	}
}

func (w *world) count(fault string, n *node) {
	w.report[fault]++
	w.tracef("%s: node %.4s", fault, n.id)
}

func (n *node) evict() {
	n.count("eviction", n)
	share := one(n.random, 0.3, 1)
	n.core.Evict(func(uuid.UUID) bool { return n.chance(share) })
}

// awaitCalm returns once every partition is with the node whose share it is, and nothing is left to do.
func (w *world) awaitCalm() {
	w.runUntil(2*time.Minute, "every request is answered and everything due is done", func() bool {
		return w.open == 0 && len(w.db.staged) == 0 && w.shared() && !w.db.overdue(w.now().Add(-w.leeway()))
	})
}

// leeway is how far timers may be behind in a calm: while time runs, there is always one that has just come.
func (w *world) leeway() time.Duration {
	if w.lockstep {
		return 0
	}
	return time.Second
}

func (w *world) shared() bool {
	owned := 0
	for _, n := range w.nodes {
		standing := n.core.Standing()
		if n.draining || !n.admits() || !standing.Working || standing.Owned != n.view.Assigned() {
			return false
		}
		// A write whose verdict is lost is done again, which must not be after the twins' clock has moved.
		if w.lockstep && n.core.Writing() {
			return false
		}
		owned += standing.Owned.Count()
	}
	return owned == len(w.db.owners) && len(w.db.rows) == len(w.nodes)
}
