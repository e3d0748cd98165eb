package commands

import (
	"math"
	"slices"
	"sync"

	"outcry/commands/core"
)

// A queue passes jobs to one goroutine, in order. Engine.admit bounds its length.
type queue struct {
	ready chan struct{} // has a value after jobs were put

	mu     sync.Mutex
	jobs   []*core.Job
	wanted int   // how many jobs are worth a signal
	closed error // what jobs fail with once nobody takes them any more
}

func newQueue() *queue { return &queue{ready: make(chan struct{}, 1)} }

func (q *queue) put(jobs ...*core.Job) {
	q.mu.Lock()
	closed := q.closed
	if closed == nil {
		q.jobs = append(q.jobs, jobs...)
	}
	enough := len(q.jobs) >= q.wanted
	q.mu.Unlock()
	if closed != nil {
		failAll(jobs, closed)
	}
	if enough {
		q.signal()
	}
}

// signalAt has ready signal once so many jobs are waiting, which may be now.
func (q *queue) signalAt(wanted int) {
	q.mu.Lock()
	q.wanted = wanted
	enough := len(q.jobs) >= wanted
	q.mu.Unlock()
	if enough {
		q.signal()
	}
}

func (q *queue) signal() {
	select {
	case q.ready <- struct{}{}:
	default:
	}
}

// take moves up to limit jobs to the end of into.
func (q *queue) take(into []*core.Job, limit int) []*core.Job {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := max(0, min(limit, len(q.jobs)))
	into = append(into, q.jobs[:n]...)
	q.jobs = slices.Delete(q.jobs, 0, n)
	return into
}

func (q *queue) takeAll() []*core.Job { return q.take(nil, math.MaxInt) }

func (q *queue) length() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.jobs)
}

// close fails what is waiting, and whatever is put from now on.
func (q *queue) close(err error) {
	q.mu.Lock()
	q.closed = err
	q.mu.Unlock()
	failAll(q.takeAll(), err)
}
