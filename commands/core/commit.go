package core

import (
	"context"
	"time"

	"github.com/google/uuid"

	"outcry/internal/store/eventlog"
)

const (
	// groupLimit bounds the commands in one commit, and so how long any bid waits for it.
	groupLimit = 4096

	// WorthWaking is how many commands must gather, while a commit is in flight, before they are
	// decided. Waking for each would cost more than deciding it.
	WorthWaking = 32
)

// A group is decided jobs and their events. None is answered before all are committed,
// not even a refusal or a replay: each may rest on the events before it.
type group struct {
	events   eventlog.Group
	jobs     []*Job
	serial   int64
	caughtUp int // how many starts, closes and voids were due and made, which timersPerGroup bounds
	chores   int // how many of the jobs nobody is waiting for

	authors []*Job // of its events and rows, whether or not they are decided yet
	// evidence is an event that is stored only if the group is. One from a staged slice would not do,
	// since another node may append the very same.
	evidence eventlog.Record
	hasSlice bool
	closed   bool // it takes no more jobs
	suspect  *Job // it has nothing but this job's work
}

func (g *group) empty() bool { return len(g.jobs)+len(g.authors)+g.caughtUp == 0 }

func (g *group) commands() int { return len(g.jobs) - g.chores }

func (g *group) add(j *Job) {
	if g.jobs = append(g.jobs, j); j.chore != noChore {
		g.chores++
	}
}

// writtenBy notes that a job is adding events or rows. One that is under suspicion gets the group to itself.
func (g *group) writtenBy(j *Job) {
	if j.wroteIn != g.serial {
		j.wroteIn, g.authors = g.serial, append(g.authors, j)
	}
	if j.rejections >= suspectAfter {
		g.closed, g.suspect = true, j
	}
}

// takeSlice reports whether a job may add a slice. A group has one at most, however many sales are at work.
func (g *group) takeSlice(j *Job) bool {
	if g.hasSlice {
		return false
	}
	g.hasSlice = true
	g.writtenBy(j)
	return true
}

// commits holds what is decided and not yet known to be stored. While one group is in flight the
// next is decided, and it is committed as soon as the first has landed. There is no batching timer,
// so a lone bid waits for nothing.
type commits struct {
	open, flying *group
	spare        *group
	doubtful     *group // its commit gave no verdict
	flown        int    // how many commands the latest commit had
	lastNumber   int64  // the highest in the outbox that the core knows of

	refused map[uuid.UUID]refusedSlices // by sale
}

// refusedSlices outlasts a reset, so that staged slices which the database keeps refusing are put off.
type refusedSlices struct {
	rejections int
	retryAt    time.Duration
}

// uncommitted yields the groups, the older first.
func (cs *commits) uncommitted(yield func(*group) bool) {
	if cs.flying == nil || yield(cs.flying) {
		yield(cs.open)
	}
}

// oldest returns the serial of the oldest group that is not yet stored.
func (cs *commits) oldest() int64 {
	if cs.flying != nil {
		return cs.flying.serial
	}
	return cs.open.serial
}

func (cs *commits) commands() int {
	if cs.flying != nil {
		return cs.open.commands() + cs.flown
	}
	return cs.open.commands()
}

// admits reports whether the open group has room for a job's work.
func (cs *commits) admits(j *Job) bool {
	g := cs.open
	if j.rejections >= suspectAfter && len(g.authors) > 0 {
		g.closed = true
	}
	return !g.closed && g.commands() < groupLimit
}

// Writing reports whether a task of the write lane is running.
func (c *Core) Writing() bool { return c.tasks.running[WriteLane] > 0 }

// Room returns how many of so many queued jobs the next Step should be given. A group gets at most half
// of all that are here: if one held them all, every caller would wait on the database at once, and
// then the database on every caller.
func (c *Core) Room(queued int) int {
	if c.phase != running {
		return queued
	}
	open := c.commits.open.commands()
	return max(0, min(groupLimit, max(2*WorthWaking, (queued+open+c.commits.flown)/2))-open)
}

// write starts the next task of the write lane, if that is free and has something to do.
func (c *Core) write() {
	switch {
	case c.Writing():
	case c.phase == offline:
		c.renew()
	case c.phase == resuming:
		c.findStagings()
	case c.phase == reporting:
		c.reportGap()
	case c.rebalance(), c.hasten():
	case !c.commits.open.empty() || c.needsProof():
		c.commit()
	}
}

func (c *Core) commit() {
	cs := &c.commits
	g, seenCommit := cs.open, c.seenCommit()
	if cs.spare == nil {
		cs.spare = &group{}
	}
	cs.flying, cs.open, cs.spare, cs.flown = g, cs.spare, nil, g.commands()
	cs.open.serial = g.serial + 1
	c.waiting.stirred = c.waiting.stirred || len(c.waiting.jobs) > 0 && (g.hasSlice || g.closed || g.caughtUp > 0)
	began, viewed := c.proofNow(), c.now.View.LastCommit
	var number int64
	task := c.start(WriteLane, func(ctx context.Context, store Store) (err error) {
		number, err = store.Commit(ctx, &g.events)
		return err
	}, func(err error) {
		if cs.flying = nil; err != nil {
			c.commitFailed(g, err)
			return
		}
		c.land(g, max(number, viewed))
		c.standing.Working = true
		c.prove(began, seenCommit)
	})
	task.Timeout += 500 * time.Microsecond * time.Duration(g.events.Len())
}

// seenCommit returns the outbox number up to which all decisions after the open group respect the blocks.
func (c *Core) seenCommit() int64 {
	seen := c.now.View.LastCommit
	for _, h := range c.memory.holds {
		if h.decidesBids {
			seen = min(seen, h.seenCommit)
		}
	}
	return seen
}

// land answers a group that is stored.
func (c *Core) land(g *group, number int64) {
	c.commits.lastNumber = max(c.commits.lastNumber, number)
	for _, j := range g.jobs {
		if j.Result != nil {
			j.Result.Commit = c.commits.lastNumber
		}
		c.answer(j)
	}
	g.events.Reset()
	*g = group{events: g.events, jobs: emptied(g.jobs), authors: emptied(g.authors)}
	c.commits.spare = g
}

// change starts a task of the write lane that is not a commit. If it fails, the core takes a new epoch.
func (c *Core) change(run func(context.Context, Store) error, then func()) {
	c.start(WriteLane, run, func(err error) {
		if err != nil {
			c.disconnect(err)
		} else {
			then()
		}
	})
}
