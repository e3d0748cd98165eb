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
	timers int // how many jobs are timers, which must not be fetched again meanwhile

	seenCommit int64 // decisions after this group respect the blocks up to this outbox number
	err        error // the committing goroutine's, until the loop has received the group
	down       bool  // the loop has received it, and it had failed
}

// commands counts the jobs that somebody is waiting for.
func (g *group) commands() int { return len(g.jobs) - g.timers }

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

// launch starts to commit the open group. The committing goroutine answers, so no answer
// waits for the loop.
func (o *owner) launch(ctx context.Context) {
	g, writer := o.takeOff(), o.writer
	go func() {
		g.commit(ctx, writer, o.metrics)
		o.landed <- g
	}()
}

// takeOff makes the open group the flying one, and opens the next.
func (o *owner) takeOff() *group {
	g := o.open
	o.flown = g.commands()
	g.seenCommit = o.member.View().LastCommit
	if o.spare == nil {
		o.spare = &group{}
	}
	o.flying, o.open, o.spare = g, o.spare, nil
	o.open.serial = g.serial + 1
	return g
}

func (g *group) commit(ctx context.Context, writer *eventlog.Writer, m *metrics) {
	const perEvent = 500 * time.Microsecond
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout+perEvent*time.Duration(g.events.Len()))
	defer cancel()
	started := time.Now()
	var number int64
	if number, g.err = writer.Commit(ctx, &g.events); g.err == nil {
		g.answer(max(number, g.seenCommit))
		m.committed(g.events.Len(), time.Since(started))
	}
}

// land takes the verdict on the flying group. A failed group stays flying, for recover.
func (o *owner) land(ctx context.Context, g *group) error {
	if g.down = g.err != nil; g.down {
		return g.err
	}
	seenCommit := g.seenCommit
	g.events.Reset()
	g.timers = 0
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
	g := o.takeOff()
	g.commit(ctx, o.writer, o.metrics)
	return o.land(ctx, g)
}
