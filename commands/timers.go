package commands

import (
	"context"
	"fmt"
	"time"

	"outcry/domain"
	"outcry/internal/cluster"
)

const (
	timerInterval = 50 * time.Millisecond

	// timersPerGroup lets bids keep their latency while a great many auctions end at once.
	timersPerGroup = 400
	timersPerFetch = 25 * timersPerGroup
	longestYield   = 10 * time.Second

	// hastenWithin is how far past an outage's end auctions are looked at straight away, so
	// that watchers see the new deadline, and hastenLimit how many at most. The others move
	// when their timer or their next command comes.
	hastenWithin = 10 * time.Minute
	hastenLimit  = 10_000

	// troubleDelay puts off the timer of a stream that cannot be read or written.
	troubleDelay = time.Minute
)

// AwaitTimers waits, for a while, while a great many auctions are ending or
// starting on this node. It is for work that would take processor time from them.
func (e *Engine) AwaitTimers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestYield)
	defer cancel()
	_ = until(ctx, func() bool { return !e.owner.swamped.Load() || e.owner.partitions() == 0 })
}

// takeTimers adds a job for some of the streams whose timers have come, once for each group.
func (r *round) takeTimers(ctx context.Context) error {
	if r.open.timers > 0 {
		return nil
	}
	if err := r.fetchTimers(ctx); err != nil {
		return err
	}
	n := min(len(r.due), timersPerGroup)
	for _, id := range r.due[:n] {
		r.taken = append(r.taken, &job{stream: id, expires: time.Now().Add(holdLimit), order: order{timer: true}})
	}
	r.due = r.due[n:]
	return nil
}

// fetchTimers lists the streams whose timers have come in settled time, once the last list
// has been committed.
func (r *round) fetchTimers(ctx context.Context) (err error) {
	now := time.Now()
	if len(r.due) > 0 || now.Before(r.timersAt) || r.flying != nil && r.flying.timers > 0 || r.partitions() == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := r.hastenAfterOutages(ctx); err != nil {
		return err
	}
	var by cluster.Watermarks
	for partition := range by {
		if r.partitions().Has(partition) {
			by[partition] = r.settled(partition)
		}
	}
	r.due, err = r.log.Due(ctx, (*[len(by)]domain.Instant)(&by), timersPerFetch)
	r.swamped.Store(len(r.due) > timersPerGroup)
	if len(r.due) < timersPerFetch {
		r.timersAt = now.Add(timerInterval)
	}
	return err
}

func (r *round) hastenAfterOutages(ctx context.Context) error {
	now := r.clock.Now()
	for ; r.hastened < len(r.view.Outages); r.hastened++ {
		outage := r.view.Outages[r.hastened]
		if ours, until := outage.Partitions&r.partitions(), outage.End.Add(hastenWithin); ours != 0 && until > now {
			if err := r.log.Hasten(ctx, ours, now, until, hastenLimit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *round) decideTimer(ctx context.Context, j *job, s *stream) error {
	due := r.clock.Now().Add(troubleDelay)
	if s.Err == nil && j.err == nil {
		if err := r.catchUp(ctx, j, s, r.settled(j.partition())); err != nil {
			return err
		}
		due = s.Due()
	}
	r.open.events.SetTimer(s.ID, due)
	r.open.jobs, r.open.timers = append(r.open.jobs, j), r.open.timers+1
	return nil
}

// catchUp does what time alone does to an auction, up to an instant that is settled.
func (r *round) catchUp(ctx context.Context, j *job, s *stream, to domain.Instant) error {
	if err := r.applyOutages(ctx, j, s); err != nil {
		return err
	}
	for s.isDue(to) {
		f := r.facts(j, s)
		f.DecidedAt = max(f.DecidedAt, to)
		if err := r.run(ctx, s, domain.Advance{To: to}, f); err != nil {
			return err
		}
	}
	return nil
}

func (s *stream) isDue(at domain.Instant) bool { return s.Due() != 0 && s.Due() <= at }

// applyOutages gives an auction back the time that outages took. It runs before anything
// else is decided for it, so nothing can close it or find a bid late first.
func (r *round) applyOutages(ctx context.Context, j *job, s *stream) error {
	for ; s.Auction != nil && s.outagesSeen < len(r.view.Outages); s.outagesSeen++ {
		if outage := r.view.Outages[s.outagesSeen]; outage.Partitions.Has(j.partition()) && s.Auction.Deadline() >= outage.Start {
			if err := r.run(ctx, s, domain.ApplyOutage{Outage: outage.Outage}, r.facts(j, s)); err != nil {
				return err
			}
		}
	}
	return nil
}

// run decides and records one of the engine's own commands, which nothing refuses.
func (r *round) run(ctx context.Context, s *stream, command domain.Command, f domain.Facts) error {
	events, err := domain.Decide(s.Auction, command, f)
	if err != nil {
		return fmt.Errorf("%w: %w", errFaultyCommand, err)
	}
	if _, err := r.record(s, events, f.DecidedAt); err != nil {
		return err
	}
	return r.followExtension(ctx, s, events, f)
}
