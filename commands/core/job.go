package core

import (
	"cmp"
	"errors"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// Neither error promises anything: the caller tries again, a bid with the same key.
var (
	ErrBusy        = errors.New("too many commands are waiting")
	ErrUnavailable = errors.New("the command could not be committed in time")
)

// A Command is what a job asks for.
type Command struct {
	// Request is the same for every attempt at a command that may be retried, so that only one takes effect.
	// A bid has its idempotency key instead.
	Request uuid.UUID `json:"request,omitzero"`

	// One of these is set.
	Bid     domain.Bid         `json:"bid,omitzero"`
	Auction domain.Command     `json:"auction,omitzero"`
	Sale    domain.SaleCommand `json:"sale,omitzero"`
	Block   *domain.SetBlock   `json:"block,omitzero"`
	CatchUp bool               `json:"catch_up,omitzero"` // only do what is due on an auction, such as a block's void
}

// IsBid reports whether the command is a bid.
func (c *Command) IsBid() bool { return c.Bid.BidderID != "" }

// IsLarge reports whether the command brings so many lots with it that it is slow to send or to decide.
func (c *Command) IsLarge() bool {
	const mostLots = 8
	change, _ := c.Sale.(domain.ChangeLots)
	return len(change.Lots) > mostLots
}

// A Job is one command on its way to an answer. The core has it from Step until an Output
// returns it as answered or foreign.
type Job struct {
	Stream     uuid.UUID
	ReceivedAt domain.Instant
	Expires    time.Duration // on the steady clock
	Sender     uuid.UUID     // set when another node stamped it and holds its ticket
	Dropped    bool          // the shell's: its ticket no longer covers it
	Listener   Listener      // the shell's; the core never calls it
	Command

	Decision Decision // for a bid
	Result   *Result  // for any other command
	Err      error

	chore      chore
	key        eventlog.Key // of a bid
	sale       uuid.UUID    // that it concerns, once that is known
	needs      needs
	behind     *Job   // the earlier job that it last waited for
	headIn     int64  // the last pass in which it held later jobs back
	voids      []Void // for its Result
	parked     bool   // it has waited for a watermark
	adopted    bool   // see adopt
	wroteIn    int64  // the serial of the last group that has events of its making
	rejections int    // how many of those the database has refused
	putOff     bool   // it is a timer whose stream is in trouble
	seal       seal
}

// A seal says whether a job's own changes are staged and sealed. If so, it must not be decided again.
type seal int

const (
	unsealed seal = iota
	sealSent      // in a group that is not known to be stored
	sealed
)

// A chore is a job that the core gives itself. Nobody waits for its answer.
type chore int

const (
	noChore     chore = iota
	timerChore        // a stream's timer has come
	slicesChore       // a sale has staged slices to append or throw away
)

// A Listener hears what becomes of a job. It must not block.
type Listener interface {
	Adopted(*Job)
	Answered(*Job)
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

func decisionOf(r eventlog.Record) Decision {
	decision := Decision{Attempt: eventlog.AttemptOf(r.Event), Sequence: r.Sequence, Hash: r.Hash}
	if rejected, ok := r.Event.(*domain.BidRejected); ok {
		decision.Code = rejected.Code
	}
	return decision
}

// A Result is what a committed command left.
type Result struct {
	eventlog.Effect
	Auction  domain.Auction `json:"auction,omitzero"`  // after a command on one auction
	Voids    []Void         `json:"voids,omitempty"`   // some of those that catching up made; the events have all
	Commit   int64          `json:"commit"`            // a projection at this outbox number shows the command
	Replayed bool           `json:"replayed,omitzero"` // an earlier attempt had the effect; Auction is left out
}

func resultAfter(s *stream) *Result { return &Result{Effect: eventlog.Effect{Before: s.Sequence}} }

// A Void is what one void did to an auction.
type Void struct {
	Before domain.Lead         `json:"before"`
	Events []*domain.BidVoided `json:"events"` // the first was asked for, and spending limits gave the others
}

// Add takes one of the void's events, and passes over an extension.
func (v *Void) Add(event domain.Event) {
	if voided, ok := event.(*domain.BidVoided); ok {
		v.Events = append(v.Events, voided)
	}
}

// Partition returns the partition of the job's stream.
func (j *Job) Partition() int { return eventlog.PartitionOf(j.Stream) }

// ByStamp orders jobs by their time of arrival.
func ByStamp(a, b *Job) int { return cmp.Compare(a.ReceivedAt, b.ReceivedAt) }

// answer ends a job.
func (c *Core) answer(j *Job) {
	c.leave(j)
	switch j.chore {
	case noChore:
		c.out.Answered = append(c.out.Answered, j)
	case timerChore:
		delete(c.timers.taken, j.Stream)
	case slicesChore:
	}
}

func (c *Core) fail(j *Job, err error) {
	j.Err = err
	c.answer(j)
}

// leave gives back what a job held while it was being decided.
func (c *Core) leave(j *Job) {
	j.needs.release()
	if len(c.memory.holds) > 0 {
		c.abandonHold(j)
	}
}
