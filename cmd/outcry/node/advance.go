package node

import (
	"context"
	"fmt"
	"time"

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
	// A hand-over finishes first. For a partition without an owner, the leap would be an outage.
	err := n.await(ctx, func() (owned bool, _ error) {
		err := n.Pool.QueryRow(ctx, `SELECT bool_and(node IS NOT NULL) FROM partitions`).Scan(&owned)
		return owned || d <= 0, err
	})
	if err != nil {
		return err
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
		err = n.await(ctx, func() (bool, error) {
			next, err := n.untilNextTimer(ctx)
			return next > 0, err
		})
		if err != nil {
			return err
		}
	}
	return n.awaitConsumers(ctx)
}

func (n *Node) untilNextTimer(ctx context.Context) (time.Duration, error) {
	var next time.Time
	if err := n.Pool.QueryRow(ctx, `SELECT coalesce(min(due_at), '9999-01-01') FROM timers`).Scan(&next); err != nil {
		return 0, fmt.Errorf("read the next timer: %w", err)
	}
	return next.Sub(n.Clock.Now().Time()), nil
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
