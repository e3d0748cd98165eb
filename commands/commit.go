package commands

import (
	"context"
	"slices"
	"time"

	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

// A group is decided jobs and their events. None is answered before all are committed,
// not even a refusal or a replay: each may rest on the events before it.
type group struct {
	events eventlog.Group
	jobs   []*job
	serial int64
	timers bool // some jobs are timers, which must not be fetched again meanwhile

	seenCommit int64 // decisions after this group respect the blocks up to this outbox number
	err        error // the committing goroutine's, until the loop has received the group
	down       bool  // the loop has received it, and it had failed
}

func (g *group) answer(commit int64) {
	for _, j := range g.jobs {
		if j.result != nil {
			j.result.Commit = commit
		}
		j.finish()
	}
	clear(g.jobs)
	g.jobs = g.jobs[:0]
}

// launch starts to commit the open group, and opens the next. The committing goroutine
// answers, so no answer waits for the loop.
func (o *owner) launch(ctx context.Context) {
	g, writer := o.open, o.writer
	g.seenCommit = o.member.View().LastCommit
	if o.spare == nil {
		o.spare = &group{}
	}
	o.flying, o.open, o.spare = g, o.spare, nil
	o.open.serial = g.serial + 1

	go func() {
		const perEvent = 500 * time.Microsecond
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout+perEvent*time.Duration(g.events.Len()))
		defer cancel()
		started := time.Now()
		var number int64
		if number, g.err = writer.Commit(ctx, &g.events); g.err == nil {
			g.answer(max(number, g.seenCommit))
			o.metrics.committed(g.events.Len(), time.Since(started))
		}
		o.landed <- g
	}()
}

// land takes the verdict on the flying group. A failed group stays flying, for recover.
func (o *owner) land(ctx context.Context, g *group) error {
	if g.down = g.err != nil; g.down {
		return g.err
	}
	seenCommit := g.seenCommit
	g.events.Reset()
	g.timers = false
	o.flying, o.spare = nil, g
	return o.worked(ctx, seenCommit)
}

// flush commits all that has been decided, and waits for it.
func (o *owner) flush(ctx context.Context) error {
	if o.flying != nil {
		if err := o.land(ctx, <-o.landed); err != nil {
			return err
		}
	}
	o.launch(ctx)
	return o.land(ctx, <-o.landed)
}

// worked notes that the commit path works. Deadlines pass only up to workedUntil, and it
// moves over a gap only once that is stored as an outage. So no lot is sold in one.
func (o *owner) worked(ctx context.Context, seenCommit int64) error {
	now, instant := time.Now(), o.clock.Now()
	if gap := now.Sub(o.workedAt); gap >= cluster.ShortestOutage && o.partitions() != 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
		defer cancel()
		if err := o.member.ReportGap(ctx, o.lease, o.partitions(), instant.Add(-gap)); err != nil {
			return err
		}
		o.logger.Warn("stored an outage: this node could not commit", "length", gap)
	}
	o.workedAt, o.workedUntil = now, max(o.workedUntil, instant)
	o.member.Committed(o.workedUntil, seenCommit)
	return nil
}

// needsProof reports whether to commit an empty group. A heartbeat on another connection
// would hide a stuck append, so an idle owner proves the commit path itself.
func (o *owner) needsProof() bool {
	return time.Since(o.workedAt) >= cluster.HeartbeatInterval ||
		slices.ContainsFunc(o.parked, func(j *job) bool { return j.barrier > o.workedUntil })
}
