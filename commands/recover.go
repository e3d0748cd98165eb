package commands

import (
	"context"
	"errors"
	"slices"
	"time"

	"outcry/internal/clock"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

const (
	retryWait = 50 * time.Millisecond

	// A job that has been in this many rejected groups is committed alone, so that it
	// cannot fail others. If that is rejected too, it is the one at fault.
	suspectAfter = 2
)

// errFaultyCommand wraps a fault of ours in deciding one command, which fails that alone.
var errFaultyCommand = errors.New("the command could not be decided")

// recover throws away everything that is decided but not committed, to be decided again
// from what the database holds.
func (o *owner) recover(ctx context.Context, cause error) {
	if o.flying != nil && !o.flying.down {
		<-o.landed
	}
	var again []*job
	sound := errors.Is(cause, errFaultyCommand) // whether the commit path still works
	if sound {
		o.taken = append(o.condemn(o.taken[0], cause), o.taken[1:]...)
	}
	if g := o.flying; g != nil && g.err != nil {
		if sound = errors.Is(g.err, eventlog.ErrRejected); sound {
			again = o.blame(g)
		} else if len(g.jobs) > 0 {
			o.doubtful = g
		}
	}
	o.inbox.putBack(slices.Concat(again, o.open.jobs, o.parked, o.taken))
	o.open, o.flying, o.parked, o.taken = &group{serial: o.open.serial + 1}, nil, nil, nil
	o.cache.Clear()
	o.metrics.failures.Inc()
	if sound {
		o.logger.Warn("deciding a group again", "error", cause)
		return
	}

	if o.working.Swap(false) && ctx.Err() == nil {
		o.logger.Error("the commit path failed; taking a new epoch", "error", cause)
	} else {
		clock.Sleep(ctx, retryWait)
	}
	o.disconnect(ctx)
	o.giveUpWaiting()
}

// blame returns the jobs of a rejected group that get another try.
func (o *owner) blame(g *group) []*job {
	if len(g.jobs) == 1 && g.jobs[0].rejections >= suspectAfter {
		return o.condemn(g.jobs[0], g.err)
	}
	for _, j := range g.jobs {
		j.rejections++
	}
	return g.jobs
}

// condemn fails a job that is at fault. It returns a timer, whose next try only puts it off.
func (o *owner) condemn(j *job, cause error) []*job {
	o.logger.Error("a command cannot be carried out", "stream", j.stream, "error", cause)
	if j.err = cause; j.timer {
		return []*job{j}
	}
	j.finish()
	return nil
}

// giveUpWaiting fails the jobs that have been held too long, and all of them once the
// database has been away for a while.
func (o *owner) giveUpWaiting() {
	now := time.Now()
	if !o.member.Connected() {
		now = now.Add(holdLimit)
	}
	if jobs := unexpired(o.inbox.takeAll(), now); len(jobs) > 0 {
		o.inbox.putBack(jobs)
	}
	if o.doubtful != nil {
		o.doubtful.jobs = unexpired(o.doubtful.jobs, now)
	}
}

func (o *owner) disconnect(ctx context.Context) {
	if o.writer != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retryWait)
		defer cancel()
		o.writer.Close(ctx)
		o.writer = nil
	}
}

// connect takes a new epoch, which settles the fate of any commit of the old one.
func (o *owner) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	lease, owned, err := o.member.Renew(ctx)
	if err != nil {
		return err
	}
	o.lease = lease
	o.owned.Store(uint64(owned))
	if o.writer, err = o.log.NewWriter(ctx, lease); err != nil {
		return err
	}
	// Once this empty group is durable, on a synchronous standby too, so is all before it.
	if _, err := o.writer.Commit(ctx, &eventlog.Group{}); err != nil {
		return err
	}
	if err := o.member.Refresh(ctx); err != nil {
		return err
	}
	if err := o.resolveDoubt(ctx); err != nil {
		return err
	}
	// That is no proof that appends work: a full disk fails them and lets it pass. But a gap
	// that is an outage already is stored before anything more is decided.
	if o.proof.gapTo(o.proofNow()) >= cluster.ShortestOutage {
		return o.prove(ctx, 0)
	}
	return nil
}

// resolveDoubt answers a group whose commit gave no verdict if it turns out to be stored,
// and otherwise queues its jobs again.
func (o *owner) resolveDoubt(ctx context.Context) error {
	g, stored := o.doubtful, false
	if g == nil {
		return nil
	}
	if records := g.events.Records(); len(records) > 0 {
		var err error
		if stored, err = o.log.Holds(ctx, records[len(records)-1]); err != nil {
			return err
		}
	}
	o.doubtful = nil
	if stored {
		g.answer(o.member.View().LastCommit)
	} else {
		o.inbox.putBack(g.jobs)
	}
	return nil
}

func (o *owner) shutDown(ctx context.Context) {
	o.working.Store(false)
	if o.flying != nil {
		g := <-o.landed
		failAll(g.jobs, ErrUnavailable)
	}
	if o.doubtful != nil {
		failAll(o.doubtful.jobs, ErrUnavailable)
	}
	failAll(slices.Concat(o.open.jobs, o.parked), ErrUnavailable)
	o.inbox.close(ErrUnavailable)
	o.disconnect(ctx)
}
