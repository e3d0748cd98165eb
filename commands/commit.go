package commands

import (
	"context"
	"time"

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
	o.flown = len(g.jobs)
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
	return o.prove(ctx, seenCommit)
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
