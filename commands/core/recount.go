package core

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

const (
	shortStream = 256    // up to this length, the bids may be kept when the stream is loaded
	longStream  = 20_000 // from this length, a recount is a large command's work
)

// A recount reads an auction's bids for a void. A task reads the events that are stored. Bidding goes
// on meanwhile, and its events are added when the task has finished.
type recount struct {
	stream  *stream
	through int64          // the last sequence that the task reads
	later   []domain.Event // decided since, and not yet added
	users   int
}

func (r *recount) met() bool { return true }

func (r *recount) use(by int) {
	if r.users += by; r.users == 0 {
		r.stream.recount = nil
	}
}

// recounting reports whether the job is waiting for a recount.
func (n *needs) recounting() bool {
	if !n.pending() {
		return false
	}
	_, is := n.list[n.met].(*entry[*recount, eventlog.Recount])
	return is
}

// recount returns the count for a void, up to the auction's last event.
func (c *Core) recount(j *Job, s *stream) (*domain.Recount, error) {
	if s.readBids != nil && s.readBids.Sequence == s.Sequence {
		return s.readBids, nil
	}
	if s.recount == nil {
		s.recount = c.newRecount(s)
	}
	r, lane := s.recount, QuickLane
	if r.through > longStream || j.adopted {
		lane = BulkLane
	}
	result, known := c.memory.recounts.get(&j.needs, r, lane)
	if !known {
		j.needs.add(r)
		c.memory.pin(&j.needs, s)
		return nil, waitFor(lane == BulkLane)
	}
	if result.Err == nil {
		for _, event := range r.later {
			result.Add(event)
		}
	}
	r.later = nil
	return result.Recount, result.Err
}

func (c *Core) newRecount(s *stream) *recount {
	r := &recount{stream: s}
	for g := range c.commits.uncommitted {
		r.later = append(r.later, g.events.EventsOf(s.ID)...)
	}
	r.through = s.Sequence - int64(len(r.later))
	return r
}

func readRecounts(ctx context.Context, store Store, recounts []*recount) ([]eventlog.Recount, error) {
	ids, through := make([]uuid.UUID, len(recounts)), make([]int32, len(recounts))
	for i, r := range recounts {
		ids[i], through[i] = r.stream.ID, int32(r.through)
	}
	return eventlog.Recounts(ctx, store, ids, through)
}
