package core

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/internal/store/eventlog"
)

const (
	// A job that has written to this many rejected groups is committed alone, so that it
	// cannot fail others. If that is rejected too, it is the one at fault.
	suspectAfter = 2

	// troubleDelay puts off the core's own work on a stream that cannot be read or written.
	troubleDelay = time.Minute
)

// reset drops memory and all that is decided but not in flight. Those jobs are decided again from
// what the store holds, after any earlier ones that are given.
func (c *Core) reset(to phase, earlier ...*Job) {
	jobs := slices.Concat(earlier, c.commits.open.jobs)
	for _, h := range c.memory.sortedHolds() {
		jobs = append(jobs, h.queue...)
	}
	jobs, c.waiting = append(jobs, c.waiting.jobs...), waiting{stirred: true}
	c.memory, c.commits.open = c.newMemory(), &group{serial: c.commits.open.serial + 1}
	c.phase, c.timers.fetching = min(c.phase, to), false
	for _, j := range jobs {
		c.requeue(j)
	}
}

// requeue has a job wait for the core to run again, with nothing left of its last attempt.
func (c *Core) requeue(j *Job) {
	j.needs.release()
	if j.voids = nil; j.chore != slicesChore { // resume makes those anew
		c.waiting.jobs = append(c.waiting.jobs, j)
	}
}

func (c *Core) commitFailed(g *group, err error) {
	if !errors.Is(err, eventlog.ErrRejected) {
		if len(g.jobs) > 0 {
			c.commits.doubtful = g
		}
		c.disconnect(err)
		return
	}
	c.report(Redeciding, uuid.Nil, err)
	c.blame(g)
	c.reset(resuming, g.jobs...)
	if i := slices.Index(c.waiting.jobs, g.suspect); i >= 0 {
		c.waiting.jobs = slices.Delete(c.waiting.jobs, i, i+1)
		c.condemn(g.suspect, err)
	} else if g.suspect != nil && g.suspect.chore == slicesChore {
		c.condemn(g.suspect, err)
	}
}

// blame counts a rejection against each job that wrote to the group.
func (c *Core) blame(g *group) {
	for _, j := range g.authors {
		if j.rejections++; j.chore == slicesChore {
			put(&c.commits.refused, j.sale, refusedSlices{rejections: j.rejections})
		}
	}
}

// condemn fails a job that is at fault. The core's own work cannot fail, and is put off instead.
func (c *Core) condemn(j *Job, cause error) {
	c.report(FaultyCommand, j.Stream, cause)
	switch j.needs.release(); j.chore {
	case timerChore:
		j.putOff, j.rejections = true, 0
		c.waiting.jobs = append(c.waiting.jobs, j)
	case slicesChore:
		put(&c.commits.refused, j.sale, refusedSlices{j.rejections, c.now.Steady + troubleDelay})
	case noChore:
		c.fail(j, cause)
	}
}

// disconnect follows a failure that leaves the core unsure of what is stored.
func (c *Core) disconnect(cause error) {
	if c.standing.Working {
		c.report(Disconnected, uuid.Nil, cause)
	} else {
		c.tasks.writeAt = c.now.Steady + retryWait
	}
	c.standing.Working, c.handOver = false, handOver{}
	c.reset(offline)
}

// renew takes a new epoch, after which the old session can no longer commit. A COMMIT that gave no verdict may
// still have succeeded, so renew then checks whether one of that group's events is stored.
func (c *Core) renew() {
	if c.now.Steady < c.tasks.writeAt {
		return
	}
	var last eventlog.Record
	var owned eventlog.PartitionSet
	var stored bool
	if g := c.commits.doubtful; g != nil {
		last = g.evidence
	}
	c.change(func(ctx context.Context, store Store) (err error) {
		if owned, err = store.Renew(ctx); err == nil && last.Event != nil {
			stored, err = store.Holds(ctx, last)
		}
		return err
	}, func() {
		c.standing.Owned, c.phase, c.timers.hastened = owned, resuming, 0
		if g := c.commits.doubtful; stored {
			c.land(g, c.now.View.LastCommit)
		} else if g != nil {
			c.reset(resuming, g.jobs...)
		}
		c.commits.doubtful = nil
	})
}

// findStagings learns which large commands were cut short, and lets the core run again.
func (c *Core) findStagings() {
	owned := c.standing.Owned
	var stagings []eventlog.Staging
	c.change(func(ctx context.Context, store Store) (err error) {
		stagings, err = store.Stagings(ctx, owned)
		return err
	}, func() {
		c.resume(stagings)
		c.resolveSeals()
		// A new epoch is no proof that appends work: a full disk fails them and lets it pass.
		// But a gap that is an outage already is stored before anything more is decided.
		if c.phase = running; c.now.Admits && c.inOutage() {
			c.phase = reporting
		}
	})
}
