package commands

import (
	"sync"
	"sync/atomic"

	"outcry/commands/core"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// A Ticket is a request's time of arrival, and its claim to be decided before any
// deadline after that.
type Ticket = cluster.Ticket

// Receive stamps a request whose last byte has just arrived. Auctions wait for the ticket
// before they close, so always release it: defer ticket.Release().
func (e *Engine) Receive() *Ticket { return e.member.Stamps.Issue() }

// A Submission is commands that arrived together, on their way to being decided.
type Submission struct {
	engine   *Engine
	ticket   *Ticket
	jobs     []core.Job
	admitted bool
	answered sync.WaitGroup
	// covered counts, by partition, the jobs that the ticket must still cover. It is nil for one job.
	covered *[eventlog.Partitions]atomic.Int32
}

// prepare returns a submission, and those of its jobs that are to be decided. The others have an error.
func (e *Engine) prepare(ticket *Ticket, jobs []core.Job) (*Submission, []*core.Job) {
	refusal := e.admit(len(jobs))
	s := &Submission{engine: e, ticket: ticket, jobs: jobs, admitted: refusal == nil}
	if len(jobs) > 1 {
		s.covered = new([eventlog.Partitions]atomic.Int32)
	}
	var partitions eventlog.PartitionSet
	valid := make([]*core.Job, 0, len(jobs))
	for i := range jobs {
		j := &jobs[i]
		if refusal != nil {
			j.Err = refusal
		}
		if j.Err != nil {
			continue
		}
		j.ReceivedAt, j.Listener = ticket.ReceivedAt, (*listener)(s)
		j.Expires = ticket.Issued.Sub(processStart) + holdLimit
		if partitions, valid = partitions.With(j.Partition()), append(valid, j); s.covered != nil {
			s.covered[j.Partition()].Add(1)
		}
	}
	ticket.Narrow(partitions)
	s.answered.Add(len(valid))
	return s, valid
}

// wait returns once every job has its answer, and releases the ticket.
func (s *Submission) wait() {
	s.answered.Wait()
	if s.ticket.Release(); s.admitted {
		s.engine.leave(len(s.jobs))
	}
}

// A listener is a Submission as its jobs see it.
type listener Submission

// Adopted takes a job off the ticket, so that one slow job holds up no other partition's closes.
func (l *listener) Adopted(j *core.Job) {
	if !j.Dropped && (l.covered == nil || l.covered[j.Partition()].Add(-1) == 0) {
		l.ticket.Drop(j.Partition())
	}
	j.Dropped = true
}

func (l *listener) Answered(j *core.Job) {
	if l.covered != nil {
		l.Adopted(j)
	}
	l.answered.Done()
}
