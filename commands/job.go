package commands

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

// An order is a command other than a bid. One of its fields is set.
type order struct {
	auction domain.Command
	sale    domain.SaleCommand
	block   *domain.SetBlock
	timer   bool // the stream's timer has come
}

// A job is one command on its way to an answer. One goroutine has it at a time, and the
// last to have it calls finish, once.
type job struct {
	stream     uuid.UUID
	receivedAt domain.Instant
	expires    time.Time
	listener   listener  // nil for a timer
	sender     uuid.UUID // set when another node stamped it, holds its ticket and will route it again

	order
	bid     domain.Bid
	key     eventlog.Key // zero unless it is a bid
	recount *domain.Recount

	loaded     *stream        // for the present round
	barrier    domain.Instant // while parked: the instant that must be settled first
	rejections int            // how many groups with it in them the database has refused

	decision Decision
	result   *Result
	err      error
}

// A listener hears of a job's answer. It must not block.
type listener interface{ answered(*job) }

type listenerFunc func(*job)

func (f listenerFunc) answered(j *job) { f(j) }

func (j *job) start(stream uuid.UUID, receivedAt domain.Instant, expires time.Time, l listener) {
	j.stream, j.receivedAt, j.expires, j.listener = stream, receivedAt, expires, l
}

func (j *job) setBid(bid domain.Bid) {
	j.bid, j.key = bid, eventlog.KeyOf(j.stream, bid.BidderID, bid.IdempotencyKey)
}

func (j *job) isBid() bool { return j.bid.BidderID != "" }

func (j *job) forwarded() bool { return j.sender != uuid.Nil }

func (j *job) partition() int { return eventlog.PartitionOf(j.stream) }

func (j *job) finish() {
	if j.listener != nil {
		j.listener.answered(j)
	}
}

func (j *job) fail(err error) {
	j.err = err
	j.finish()
}

func failAll(jobs []*job, err error) {
	for _, j := range jobs {
		j.fail(err)
	}
}

// vouchedFor fails the jobs whose stamps no watermark covers any more, and returns the rest.
func vouchedFor(jobs []*job, view *cluster.View, self uuid.UUID) []*job {
	return failIf(jobs, func(j *job) bool {
		return !j.timer && !view.Vouches(cmp.Or(j.sender, self), j.partition(), j.receivedAt)
	})
}

// unexpired fails the jobs that have been held too long, and returns the rest.
func unexpired(jobs []*job, now time.Time) []*job {
	return failIf(jobs, func(j *job) bool { return now.After(j.expires) })
}

func failIf(jobs []*job, hopeless func(*job) bool) []*job {
	return slices.DeleteFunc(jobs, func(j *job) bool {
		if !hopeless(j) {
			return false
		}
		j.fail(ErrUnavailable)
		return true
	})
}
