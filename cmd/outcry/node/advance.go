package node

import (
	"context"
	"fmt"
	"time"

	"outcry/internal/platform/clock"
	"outcry/outbox"
)

// exactStops bounds the work of one advance, since each stop costs a heartbeat
// or two. Deadlines after so many are met in at most as many strides.
const exactStops = 32

// Advance moves the clock forward, for tests, and returns once everything that
// fell due has happened and shows in every read. It stops at deadlines on the
// way, so that a payment window runs from its auction's close, not from the end
// of the leap.
func (n *Node) Advance(ctx context.Context, d time.Duration) error {
	n = n.host.current.Load()
	if d > 0 {
		if err := n.awaitOwners(ctx); err != nil {
			return err
		}
	}
	for left, stops := d, 0; left > 0; stops++ {
		next, err := n.untilNextTimer(ctx)
		if err != nil {
			return err
		}
		if stops >= exactStops {
			next = max(next, d/exactStops)
		}
		step := min(left, max(next, time.Millisecond))
		n.Clock.Advance(step)
		left -= step
		if err := n.awaitTimers(ctx); err != nil {
			return err
		}
	}
	return n.awaitConsumers(ctx)
}

// awaitOwners lets a hand-over finish. For a partition without an owner, the leap would be an outage.
func (n *Node) awaitOwners(ctx context.Context) error {
	for {
		var served bool
		if err := n.Pool.QueryRow(ctx, `SELECT bool_and(node IS NOT NULL) FROM partitions`).Scan(&served); err != nil || served {
			return err
		}
		clock.Sleep(ctx, pollInterval)
	}
}

func (n *Node) untilNextTimer(ctx context.Context) (time.Duration, error) {
	var next time.Time
	if err := n.Pool.QueryRow(ctx, `SELECT coalesce(min(due_at), '9999-01-01') FROM timers`).Scan(&next); err != nil {
		return 0, fmt.Errorf("read the next timer: %w", err)
	}
	return next.Sub(n.Clock.Now().Time()), nil
}

func (n *Node) awaitTimers(ctx context.Context) error {
	for {
		if next, err := n.untilNextTimer(ctx); err != nil || next > 0 {
			return err
		}
		clock.Sleep(ctx, pollInterval)
	}
}

// awaitConsumers returns once this node's memory and every consumer of the
// outbox have caught up with what is committed now.
func (n *Node) awaitConsumers(ctx context.Context) error {
	last, err := n.Log.LastCommit(ctx)
	if err != nil {
		return err
	}
	if _, err := n.Follower.Wait(ctx, last-1); err != nil {
		return err
	}
	for _, consumer := range n.consumers {
		if err := outbox.WaitFor(ctx, n.Pool, consumer.Name, last); err != nil {
			return err
		}
	}
	return nil
}
