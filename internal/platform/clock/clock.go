// Package clock is a node's view of the one clock that auctions run on, PostgreSQL's, and
// the wait that loops take between rounds.
//
// It counts on the machine's monotonic clock, so a wrong or stepped wall clock on a
// node changes nothing.
package clock

import (
	"sync/atomic"
	"time"

	"outcry/domain"
)

// A Clock is safe for concurrent use.
type Clock struct {
	started time.Time
	origin  atomic.Int64 // the database's time at started, in microseconds
	ahead   atomic.Int64 // what Advance has added
}

// New returns a clock that shows the machine's time until its first Correct.
func New() *Clock {
	c := &Clock{started: time.Now()}
	c.origin.Store(c.started.UnixMicro())
	return c
}

// Now returns the present instant.
func (c *Clock) Now() domain.Instant {
	return c.Unadvanced() + domain.Instant(c.ahead.Load())
}

// Unadvanced is Now without what Advance has added.
func (c *Clock) Unadvanced() domain.Instant {
	return domain.Instant(c.origin.Load()).Add(time.Since(c.started))
}

// Correct takes a reading of the database's clock that was made at some moment from
// asked to answered, and moves this clock by the least that agrees with it. A slow
// reply therefore does no harm.
func (c *Clock) Correct(reading time.Time, asked, answered time.Time) {
	earliest := reading.UnixMicro() - answered.Sub(c.started).Microseconds()
	latest := reading.UnixMicro() - asked.Sub(c.started).Microseconds()
	c.origin.Store(min(max(c.origin.Load(), earliest), latest))
}

// Advance moves the clock forward, for tests. The skipped time is not an outage.
func (c *Clock) Advance(d time.Duration) { c.ahead.Add(d.Microseconds()) }
