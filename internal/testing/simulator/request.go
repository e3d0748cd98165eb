package simulator

import (
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// This file models the router and the forwarding of the commands package.

const (
	holdLimit      = 8 * time.Second
	holdWait       = 20 * time.Millisecond
	forwardTimeout = 3 * time.Second
)

var errNotOwner = errors.New("the partition is not this node's")

// A request is a client's command at the node that stamped it.
type request struct {
	*node
	number  int
	stream  uuid.UUID
	command core.Command
	ticket  *cluster.Ticket
	expires time.Duration
	dropped bool // its ticket no longer covers it
	then    func(*core.Job)
}

// receiver returns a node that would take a request now, or nil.
func (w *world) receiver() *node {
	ready := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool {
		return !n.admits() || n.stoppedAt != 0 || w.steady < n.frozenUntil
	})
	if len(ready) == 0 {
		return nil
	}
	return one(w.random, ready...)
}

// submit sends a command to some node. then gets its answer, which may be core.ErrUnavailable.
func (w *world) submit(stream uuid.UUID, command core.Command, then func(*core.Job)) {
	n := w.receiver()
	if n == nil {
		then(&core.Job{Err: core.ErrUnavailable})
		return
	}
	w.report["commands"]++
	r := &request{
		node:    n,
		number:  int(w.report["commands"]),
		stream:  stream,
		command: command,
		expires: w.steady + holdLimit,
		then:    then,
	}
	if command.Block != nil && command.Block.VoidBids {
		everywhere := n.stamps.Issue()
		r.then = func(answer *core.Job) {
			n.releaseOnceSeen(everywhere)
			then(answer)
		}
	}
	r.ticket = n.stamps.Issue()
	r.ticket.Narrow(eventlog.PartitionSet(0).With(eventlog.PartitionOf(stream)))
	n.requests[r], w.open = true, w.open+1
	if w.chance(w.weather.slow * 10) { // as when its token is being checked
		n.later(w.delay(30*time.Millisecond), r.route)
	} else {
		r.route()
	}
}

// submitUntilDecided sends a command that has a request's id again, as a client would, when it gets no answer.
func (w *world) submitUntilDecided(stream uuid.UUID, command core.Command, retries int, then func(*core.Job)) {
	w.submit(stream, command, func(answer *core.Job) {
		if !undecided(answer.Err) || command.Request == uuid.Nil || retries == 0 {
			then(answer)
			return
		}
		w.open++
		w.after(milliseconds(w.random, 5, 100, 1000), func() {
			w.submitUntilDecided(stream, command, retries-1, then)
			w.open--
		})
	})
}

func (n *node) releaseOnceSeen(ticket *cluster.Ticket) {
	n.unseen = append(n.unseen, ticket)
	n.hurry()
}

func (r *request) finish(answer *core.Job) {
	if !r.requests[r] {
		return
	}
	delete(r.requests, r)
	r.ticket.Release()
	if answer.ReceivedAt = r.ticket.ReceivedAt; !r.command.IsBid() {
		r.hurry()
	}
	r.then(answer)
	r.open--
}

func (r *request) job(l core.Listener) *core.Job {
	return &core.Job{
		Stream: r.stream, ReceivedAt: r.ticket.ReceivedAt, Expires: r.expires, Command: r.command, Listener: l,
	}
}

func (r *request) route() {
	partition := eventlog.PartitionOf(r.stream)
	owner := r.view.Owners[partition]
	switch i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.id == owner }); {
	case r.dropped || r.steady > r.expires || !r.connected() || !r.view.Vouches(r.id, partition, r.ticket.ReceivedAt):
		r.finish(&core.Job{Err: core.ErrUnavailable})
	case r.core.Standing().Owned.Has(partition):
		r.enqueue(r.job(r))
	case i < 0 || owner == r.id:
		r.later(holdWait, r.route)
	default:
		r.forward(r.nodes[i])
	}
}

func (n *node) enqueue(j *core.Job) {
	n.inbox = append(n.inbox, j)
	n.wake(100 * time.Microsecond)
}

func (r *request) Adopted(*core.Job) {
	r.dropped = true
	r.ticket.Narrow(0)
	r.hurry()
}

func (r *request) Answered(j *core.Job) {
	if errors.Is(j.Err, errNotOwner) {
		r.later(holdWait, r.route)
	} else {
		r.finish(j)
	}
}

// A trip is one forwarding of a request to another node.
type trip struct {
	*request
	to    *node
	order int
	over  bool // the sender has stopped listening
}

func (r *request) forward(to *node) {
	t := &trip{request: r, to: to, order: int(r.report["forwarded"])}
	r.report["forwarded"]++
	t.send()
	if r.command.IsBid() && r.chance(r.weather.duplicate) {
		r.report["duplicate"]++
		t.send()
	}
}

func (t *trip) send() {
	if t.chance(t.weather.lostMessage) {
		t.breakOff()
		return
	}
	t.after(t.delay(300*time.Microsecond), func() {
		if t.to.dead || !t.to.admits() || t.to.stoppedAt != 0 {
			t.reply(&core.Job{Err: errNotOwner})
			return
		}
		j := t.job(t)
		j.Sender = t.id
		t.to.trips[t] = true
		t.to.enqueue(j)
	})
}

// breakOff is the sender's noticing, sooner or later, that no answer will come.
func (t *trip) breakOff() {
	t.later(one(t.random, time.Millisecond, 50*time.Millisecond, forwardTimeout), func() {
		t.hear(&core.Job{Err: core.ErrUnavailable})
	})
}

func (t *trip) Adopted(j *core.Job) {
	t.later(t.delay(300*time.Microsecond), func() {
		if !t.over {
			t.request.Adopted(j)
		}
	})
}

func (t *trip) Answered(j *core.Job) {
	delete(t.to.trips, t)
	t.reply(j)
}

func (t *trip) reply(j *core.Job) {
	if t.chance(t.weather.lostMessage) {
		t.breakOff()
	} else {
		t.later(t.delay(300*time.Microsecond), func() { t.hear(j) })
	}
}

func (t *trip) hear(j *core.Job) {
	if t.over {
		return
	}
	t.over = true
	if repeatable := t.command.IsBid() || t.command.CatchUp; repeatable && errors.Is(j.Err, core.ErrUnavailable) {
		j.Err = errNotOwner
	}
	t.request.Answered(j)
}
