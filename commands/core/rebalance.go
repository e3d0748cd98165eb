package core

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// handOver is the state of moving partitions to and from this node.
type handOver struct {
	leaving     eventlog.PartitionSet // given up, but not yet released
	leavesAfter int64                 // the serial of the last group that may have their events
	claimedIn   *cluster.View         // a view is acted on once
}

// leased returns the partitions that no other node can serve: those that are leaving too.
func (c *Core) leased() eventlog.PartitionSet { return c.standing.Owned | c.handOver.leaving }

// rebalance gives up the partitions that are now another node's share, or claims those of its own
// share that are free. It reports whether it started a task.
func (c *Core) rebalance() bool {
	cs, h, view := &c.commits, &c.handOver, c.now.View
	if leaving := c.standing.Owned &^ view.Assigned(); leaving != 0 && c.standing.Working {
		leaving &^= c.busyPartitions()
		c.standing.Owned, h.leaving = c.standing.Owned&^leaving, h.leaving|leaving
		if leaving != 0 {
			h.leavesAfter, c.waiting.stirred = cs.open.serial, true
			if cs.open.empty() {
				h.leavesAfter--
			}
		}
	}
	switch free := view.Assigned() & view.Free(); {
	case h.leaving != 0 && h.leavesAfter < cs.oldest():
		c.release()
	case free != 0 && h.leaving == 0 && view != h.claimedIn && c.mayClaim():
		h.claimedIn = view
		c.claim(free)
	default:
		return false
	}
	return true
}

// mayClaim needs a fresh proof, or the time before the claim would count as a gap. And no job may
// still hold a stream from when the partition was last this node's.
func (c *Core) mayClaim() bool {
	foreign := func(j *Job) bool { return !c.owns(j.Stream) }
	return c.standing.Working && !c.proof.stalled && !slices.ContainsFunc(c.waiting.jobs, foreign)
}

// busyPartitions returns those that stay until a large command in them has finished.
func (c *Core) busyPartitions() (busy eventlog.PartitionSet) {
	for sale := range c.memory.holds {
		busy = busy.With(eventlog.PartitionOf(sale))
	}
	for _, j := range c.waiting.jobs {
		if j.adopted {
			busy = busy.With(j.Partition())
		}
	}
	return busy
}

func (c *Core) release() {
	leaving, servedUntil := c.handOver.leaving, c.proof.until
	c.handOver.leaving = 0
	release := func(ctx context.Context, store Store) error { return store.Release(ctx, leaving, servedUntil) }
	c.change(release, func() {})
}

func (c *Core) claim(free eventlog.PartitionSet) {
	var claimed eventlog.PartitionSet
	var stagings []eventlog.Staging
	c.change(func(ctx context.Context, store Store) (err error) {
		if claimed, err = store.Claim(ctx, free); err == nil {
			stagings, err = store.Stagings(ctx, claimed)
		}
		return err
	}, func() {
		c.standing.Owned, c.timers.hastened = c.standing.Owned|claimed, 0
		// What is cached from an earlier time as their owner is stale.
		c.Evict(func(id uuid.UUID) bool { return claimed.Has(eventlog.PartitionOf(id)) })
		if c.phase == running {
			c.resume(stagings)
		}
	})
}
