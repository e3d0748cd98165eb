package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

// A round decides the jobs that are waiting, against one view of the cluster.
//
// Its methods return an error only when the owner itself is in trouble. What a command
// is refused with goes to job.err.
type round struct {
	*owner
	view    *cluster.View
	proven  domain.Instant      // the owner's proof when the view was taken
	marks   *cluster.Watermarks // see watermark
	stored  map[eventlog.Key]eventlog.Record
	waiting map[uuid.UUID]*job // the earliest parked job of each stream
	blocked func(bidderID string) bool
}

func (o *owner) decideWaiting(ctx context.Context) error {
	r := &round{owner: o, view: o.member.View(), proven: o.proof.until, blocked: o.member.Blocked}
	o.keys.renewIfFull()
	r.unpark()
	o.taken = o.inbox.take(o.taken, o.room())
	o.noteDelay()
	if err := r.takeTimers(ctx); err != nil {
		return err
	}
	o.taken = vouchedFor(unexpired(o.taken, time.Now()), r.view, o.member.ID)
	o.taken = slices.DeleteFunc(o.taken, func(j *job) bool {
		foreign := !o.owns(j.stream)
		if foreign && !j.timer {
			o.disown(j)
		}
		return foreign
	})
	alone, err := r.isolateSuspect(ctx)
	if err != nil {
		return err
	}
	if err := r.decideTaken(ctx); err != nil || !alone {
		return err
	}
	return o.flush(ctx)
}

// isolateSuspect cuts the round down to one job, with nothing else uncommitted, while
// the jobs of a twice rejected group are at the front.
func (r *round) isolateSuspect(ctx context.Context) (bool, error) {
	if !slices.ContainsFunc(r.taken, func(j *job) bool { return j.rejections >= suspectAfter }) {
		return false, nil
	}
	r.inbox.putBack(r.taken[1:])
	r.taken = r.taken[:1]
	if r.flying == nil && len(r.open.jobs) == 0 {
		return true, nil
	}
	return true, r.flush(ctx)
}

func (r *round) decideTaken(ctx context.Context) error {
	buffer := r.taken
	if err := r.prefetch(ctx, r.taken); err != nil {
		return err
	}
	for ; len(r.taken) > 0; r.taken = r.taken[1:] {
		if err := r.decide(ctx, r.taken[0]); err != nil {
			return err
		}
	}
	clear(buffer)
	r.taken = buffer[:0]
	return nil
}

// decide adds a job to the open group with its answer, or parks it.
func (r *round) decide(ctx context.Context, j *job) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: panic: %v\n%s", errFaultyCommand, cause, debug.Stack())
		}
	}()
	s := j.loaded
	if j.timer {
		return r.decideTimer(ctx, j, s)
	}
	j.decision, j.result, j.err = Decision{}, nil, s.Err
	var parked bool
	switch {
	case s.Err != nil:
	case j.isBid():
		parked, err = r.decideBid(ctx, j, s)
	case j.auction != nil:
		parked, err = r.decideAuction(ctx, j, s)
	case j.sale != nil:
		parked, err = r.decideSale(ctx, j, s)
	default:
		err = r.decideBlock(j, s)
	}
	if err == nil && !parked {
		r.open.jobs = append(r.open.jobs, j)
	}
	return err
}

// facts keeps decided_at from running backwards in any of the streams, whatever the
// clocks of the nodes that owned them say.
func (r *round) facts(j *job, streams ...*stream) domain.Facts {
	f := domain.Facts{ReceivedAt: j.receivedAt, DecidedAt: max(r.clock.Now(), j.receivedAt), Blocked: r.blocked, Secret: newSecret}
	for _, s := range streams {
		f.DecidedAt = max(f.DecidedAt, s.Time)
	}
	return f
}

func newSecret() (secret domain.Digest) {
	_, _ = rand.Read(secret[:]) // it never fails
	return secret
}

// record appends events to the open group, and returns the first as it will be stored.
func (r *round) record(s *stream, events []domain.Event, at domain.Instant) (first eventlog.Record, err error) {
	if len(events) == 0 {
		return first, nil
	}
	commitments := r.commitmentsAround(s)
	commitments.add(s, -1)
	for i, event := range events {
		record, err := r.open.events.Append(s.Stream, event, max(at, s.Time))
		if err != nil {
			return first, fmt.Errorf("%w: %w", errFaultyCommand, err)
		}
		if i == 0 {
			first = record
		}
	}
	commitments.add(s, +1)
	s.lastGroup = r.open.serial
	r.cache.keep(s)
	return first, nil
}

// state returns what the domain decides on: for a stream that is no auction, an empty one.
func (s *stream) state() *domain.State {
	if s.Auction == nil {
		return &domain.State{Auction: domain.Auction{ID: s.ID}}
	}
	return s.Auction
}

func (s *stream) saleID() uuid.UUID {
	if s.Auction == nil {
		return uuid.Nil
	}
	return s.Auction.Terms.Lot.SaleID
}

func byStamp(a, b *job) int { return cmp.Compare(a.receivedAt, b.receivedAt) }
