package commands

import (
	"cmp"
	"sync"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

// A Ticket is a request's time of arrival, and its claim to be decided before any
// deadline after that.
type Ticket = cluster.Ticket

// Receive stamps a request whose last byte has just arrived. Auctions wait for the ticket
// before they close, so always release it: defer ticket.Release().
func (e *Engine) Receive() *Ticket { return e.member.Stamps.Issue() }

// A Bid is a bid on an auction.
type Bid struct {
	AuctionID uuid.UUID
	domain.Bid
}

// A Decision is the answer to a bid. Unless Err is set, it is an event that is durable.
type Decision struct {
	Attempt  *domain.Attempt `json:"attempt"`       // shared with the event: do not change it
	Code     domain.Code     `json:"code,omitzero"` // empty when the bid was accepted
	Sequence int64           `json:"sequence"`
	Hash     domain.Digest   `json:"hash"`
	Replayed bool            `json:"replayed,omitzero"` // an earlier request had this key
	Err      error           `json:"-"`
}

// PlaceBids decides bids that arrived together, in order for each auction, and releases
// their ticket. It takes no context: a bid that has arrived counts even if its sender
// hangs up, and the wait is bounded by the engine's own limits.
func (e *Engine) PlaceBids(ticket *Ticket, bids ...Bid) []Decision {
	s, jobs := e.newSubmission(ticket, bids)
	if len(jobs) != 1 || !e.owner.decideAlone(e.background.Context, jobs[0]) {
		e.router.dispatch(jobs)
	}
	return s.Decisions()
}

// A Submission is bids on their way to being decided.
type Submission struct {
	engine   *Engine
	ticket   *Ticket
	jobs     []job
	refusal  error // why the engine took none of them
	answered waitGroup
}

// SubmitBids is the half of PlaceBids that does not wait, for a caller who sends bids ahead
// of their answers and wants them decided in that order. Decisions must follow, once.
func (e *Engine) SubmitBids(ticket *Ticket, bids ...Bid) *Submission {
	s, jobs := e.newSubmission(ticket, bids)
	e.router.dispatch(jobs)
	return s
}

// newSubmission also returns the jobs of the bids that are to be decided.
func (e *Engine) newSubmission(ticket *Ticket, bids []Bid) (*Submission, []*job) {
	s := &Submission{engine: e, ticket: ticket, jobs: make([]job, len(bids)), refusal: e.admit(len(bids))}
	if s.refusal != nil {
		return s, nil
	}
	var partitions eventlog.PartitionSet
	valid := make([]*job, 0, len(bids))
	for i, bid := range bids {
		j := &s.jobs[i]
		if j.err = bid.Validate(); j.err == nil {
			j.start(bid.AuctionID, ticket.ReceivedAt, ticket.Issued.Add(holdLimit), &s.answered)
			j.setBid(bid.Bid)
			partitions, valid = partitions.With(j.partition()), append(valid, j)
		}
	}
	ticket.Narrow(partitions)
	s.answered.Add(len(valid))
	return s, valid
}

// Decisions waits for the answers, and releases the ticket.
func (s *Submission) Decisions() []Decision {
	defer s.ticket.Release()
	if s.refusal == nil {
		defer s.engine.leave(len(s.jobs))
	}
	s.answered.Wait()
	decisions := make([]Decision, len(s.jobs))
	for i := range s.jobs {
		if decisions[i].Err = cmp.Or(s.refusal, s.jobs[i].err); decisions[i].Err == nil {
			decisions[i] = s.jobs[i].decision
		}
	}
	s.engine.metrics.decided(s.ticket, decisions)
	return decisions
}

type waitGroup struct{ sync.WaitGroup }

func (w *waitGroup) answered(*job) { w.Done() }

func decisionOf(r eventlog.Record) Decision {
	decision := Decision{Attempt: eventlog.AttemptOf(r.Event), Sequence: r.Sequence, Hash: r.Hash}
	if rejected, ok := r.Event.(*domain.BidRejected); ok {
		decision.Code = rejected.Code
	}
	return decision
}
