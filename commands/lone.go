package commands

import (
	"context"
	"fmt"
	"runtime/debug"
)

// decideAlone decides and commits a job on its caller's goroutine if the owner has nothing
// else to do, and reports whether it took the job. Waking the loop, and being woken by it,
// would cost more than deciding it.
func (o *owner) decideAlone(ctx context.Context, j *job) bool {
	if !o.turn.TryLock() {
		return false
	}
	defer o.turn.Unlock()
	if o.flown > 1 || !o.idle() || !o.owns(j.stream) {
		return false
	}
	defer func() {
		if cause := recover(); cause != nil { // as in the loop: net/http would serve on, from a broken owner
			go panic(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
			select {}
		}
	}()
	o.taken = append(o.taken, j)
	err := o.decideWaiting(ctx)
	if err == nil && len(o.open.jobs) > 0 {
		err = o.flush(ctx)
	}
	if err == nil {
		err = o.rebalance(ctx)
	}
	if err != nil {
		o.recover(ctx, err)
	}
	o.cache.trim(o.oldestUncommitted())
	if !o.idle() {
		o.inbox.signal()
	}
	return true
}

func (o *owner) idle() bool {
	return o.writer != nil && o.working.Load() && o.flying == nil && len(o.open.jobs)+len(o.parked)+len(o.due)+o.inbox.length() == 0
}
