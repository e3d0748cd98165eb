package core

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

const (
	timerInterval = 50 * time.Millisecond

	// timersPerGroup lets bids keep their latency while a great many auctions end at once.
	timersPerGroup = 400
	timersPerFetch = 25 * timersPerGroup

	// hastenWithin is how far past an outage's end auctions are looked at straight away, so
	// that watchers see the new deadline, and hastenLimit how many at most. The others move
	// when their timer or their next command comes.
	hastenWithin = 10 * time.Minute
	hastenLimit  = 10_000
)

// timers turns the store's timers into jobs. A timer may be early, but is never late.
type timers struct {
	due      []uuid.UUID        // streams whose timers have come, and that have no job yet
	taken    map[uuid.UUID]bool // those that have one
	fetching bool
	fetchAt  time.Duration
	hastened int   // outages for which timers have been brought forward
	heard    int   // outages that hasten has seen
	heardIn  int64 // the group that was open when it saw the last
}

// finalUntil returns the instant up to which time may act on a partition's auctions.
func (c *Core) finalUntil(partition int) domain.Instant {
	return min(c.watermark(partition), c.proof.until)
}

// fetchTimers lists the streams whose timers have come in final time, once the last list is used up.
func (c *Core) fetchTimers() {
	t := &c.timers
	if t.fetching || len(t.due) > 0 || c.now.Steady < t.fetchAt || c.standing.Owned == 0 || !c.mayRead(QuickLane) {
		return
	}
	var by [eventlog.Partitions]domain.Instant
	for partition := range by {
		if c.standing.Owned.Has(partition) {
			by[partition] = c.finalUntil(partition)
		}
	}
	// Timers that are waiting for a held sale are listed again, and must not crowd out the others.
	limit := timersPerFetch + len(t.taken)
	var due []uuid.UUID
	t.fetching, t.fetchAt = true, c.now.Steady+timerInterval
	c.read(QuickLane, func(ctx context.Context, store Store) (err error) {
		due, err = store.Due(ctx, &by, limit)
		return err
	}, func(bool) {
		if t.fetching = false; len(due) == limit {
			t.fetchAt = 0
		}
		for _, id := range due {
			if !t.taken[id] {
				t.due = append(t.due, id)
			}
		}
		c.standing.Swamped = len(t.due) > timersPerGroup
	})
}

func (c *Core) timersToTake() int {
	return min(len(c.timers.due), timersPerGroup-c.commits.open.chores-c.waiting.timers)
}

// takeTimers gives some of the streams whose timers have come a job, stamped with finalUntil.
func (c *Core) takeTimers() {
	t := &c.timers
	for n := c.timersToTake(); n > 0 && c.phase == running; n-- {
		j := &Job{Stream: t.due[0], chore: timerChore}
		j.ReceivedAt, t.due = c.finalUntil(j.Partition()), t.due[1:]
		put(&t.taken, j.Stream, true)
		c.attempt(j)
	}
}

func (c *Core) decideTimer(j *Job, s *stream) error {
	var err error
	if s.Auction != nil && s.Err == nil && !j.putOff {
		err = c.catchUp(j, s)
	}
	due := s.Due()
	switch _, waits := errors.AsType[wait](err); {
	case waits, errors.Is(err, errFaulty):
		return err
	case err != nil, s.Err != nil, j.putOff:
		due = c.now.Now.Add(troubleDelay)
	}
	c.commits.open.writtenBy(j)
	c.commits.open.events.SetTimer(s.ID, due)
	return nil
}

// hasten brings timers forward for the next outage that concerns this node, and reports whether it did.
func (c *Core) hasten() bool {
	t, now, open := &c.timers, c.now.Now, c.commits.open
	if known := len(c.now.View.Outages); t.heard != known {
		t.heard, t.heardIn = known, open.serial
	}
	// That group goes first: it may set timers without knowing of the outage, which would put them back.
	if open.serial == t.heardIn && !open.empty() {
		return false
	}
	for t.hastened < len(c.now.View.Outages) {
		outage := &c.now.View.Outages[t.hastened]
		t.hastened++
		if ours, until := outage.Partitions&c.standing.Owned, outage.End.Add(hastenWithin); ours != 0 && until > now {
			c.change(func(ctx context.Context, store Store) error {
				return store.Hasten(ctx, ours, now, until, hastenLimit)
			}, func() {})
			return true
		}
	}
	return false
}
