package outbox

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/ThreeDotsLabs/watermill"

	"outcry/domain"
	"outcry/internal/platform/clock"
)

const (
	// The next batch starts a while after this one did, the later the larger this one is. So a
	// lone event is handled at once, and under load batches grow and each row is written less often.
	periodPerEvent = 10 * time.Millisecond
	longestPeriod  = 150 * time.Millisecond

	// A patient consumer rests for as long as it worked on a batch with so many events of operators' commands.
	largeCommand = 200
	longestRest  = time.Second

	idlePoll      = time.Second
	retryInterval = 500 * time.Millisecond
)

// A pace says when the subscriber's next turn is due.
type pace struct {
	cursor int64 // where the last turn left it
	began  time.Time
	period time.Duration
	rests  bool // the batch was of a large command, and the consumer is patient
}

// paceAfter leaves no period after a batch that was cut short, or is full.
func (s *subscription) paceAfter(batch Batch, began time.Time, cut bool) pace {
	events, commanded := 0, 0
	for _, r := range batch.Records() {
		if events++; s.Patient && domain.CauseOf(r.Event).ReceivedAt != 0 {
			commanded++
		}
	}
	p := pace{cursor: batch.Through, began: began, rests: commanded >= largeCommand}
	if events < BatchEvents && !cut {
		p.period = min(longestPeriod, time.Duration(events)*periodPerEvent)
	}
	return p
}

// pacer is the BackoffManager, which the subscriber calls after each turn, with no transaction open.
type pacer struct{ *subscription }

// HandleError does its own waiting, since a commit must be able to cut that short.
func (s pacer) HandleError(_ watermill.LoggerAdapter, noMessage bool, err error) time.Duration {
	if s.working.Err() != nil {
		return idlePoll // and the handler may still be running
	}
	switch {
	case err != nil:
		if !errors.Is(err, sql.ErrTxDone) { // which follows a handler's error, and the router has logged that
			s.Logger.Error("a consumer cannot read or move its cursor, and will try again",
				"consumer", s.Name, "error", err)
		}
		s.handled = -1
		s.session.hangUp()
		if s.Await != nil {
			s.Await(s.working)
		}
		return retryInterval
	case noMessage && s.Follower.Head() > s.pace.cursor:
		return longestPeriod // another node is at work
	case s.pace.rests && s.Busy != nil && s.Busy():
		clock.Sleep(s.working, min(longestRest, time.Since(s.pace.began)))
	}
	clock.Sleep(s.working, time.Until(s.pace.began.Add(s.pace.period)))
	idle, cancel := context.WithTimeout(s.working, idlePoll)
	defer cancel()
	_, _ = s.Follower.Wait(idle, s.pace.cursor)
	if s.GiveWay != nil && !s.Urgent {
		s.GiveWay(s.working)
	}
	return 0
}
