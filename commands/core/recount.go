package core

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// longStream is the length from which a recount is a large command's work.
const longStream = 20_000

// A recount prices an auction without the bids that a void names. A task counts the events that are
// stored. Bidding goes on meanwhile, and its events are added when the task has finished.
type recount struct {
	stream  *stream
	void    domain.Void
	voided  int             // how many bids were void when it began
	through int64           // the last sequence that the task reads
	started *domain.Recount // the task's own
	later   []domain.Event  // decided since, and not yet added
	users   int
}

// counted is a task's part of a recount, or the damage that stopped it.
type counted struct {
	count  *domain.Recount
	damage error
}

func (r *recount) follow(event domain.Event) { r.later = append(r.later, event) }

func (r *recount) met() bool { return true }

func (r *recount) use(by int) {
	if r.users += by; r.users == 0 {
		r.stream.recounts = slices.DeleteFunc(r.stream.recounts, func(other *recount) bool { return other == r })
	}
}

// recounting reports whether the job is waiting for a recount.
func (n *needs) recounting() bool {
	if !n.pending() {
		return false
	}
	_, is := n.list[n.met].(*entry[*recount, counted])
	return is
}

// recount returns the count for a void, up to the auction's last event.
func (c *Core) recount(j *Job, s *stream, void domain.Void) (*domain.Recount, error) {
	i := slices.IndexFunc(s.recounts, func(r *recount) bool { return r.void == void && r.voided == len(s.Auction.Voided) })
	if i < 0 {
		i, s.recounts = len(s.recounts), append(s.recounts, c.newRecount(s, void))
	}
	r, lane := s.recounts[i], QuickLane
	if r.through > longStream {
		lane = BulkLane
	}
	result, known := c.memory.recounts.get(&j.needs, r, lane)
	if !known {
		j.needs.add(r)
		c.memory.pin(&j.needs, s)
		return nil, waitFor(lane == BulkLane)
	}
	if result.damage == nil {
		for _, event := range r.later {
			result.count.Add(event)
		}
	}
	r.later = nil
	return result.count, result.damage
}

func (c *Core) newRecount(s *stream, void domain.Void) *recount {
	r := &recount{stream: s, void: void, voided: len(s.Auction.Voided)}
	r.started = domain.NewRecount(&s.Auction.Auction, void)
	for g := range c.commits.uncommitted {
		r.later = append(r.later, g.events.EventsOf(s.ID)...)
	}
	r.through = s.Sequence - int64(len(r.later))
	return r
}

func readRecounts(ctx context.Context, store Store, recounts []*recount) ([]counted, error) {
	ids, through, results := make([]uuid.UUID, len(recounts)), make([]int32, len(recounts)), make([]counted, len(recounts))
	for i, r := range recounts {
		ids[i], through[i], results[i].count = r.stream.ID, int32(r.through), r.started.Fresh()
	}
	err := store.ScanEach(ctx, ids, through, func(i int, r eventlog.Record) {
		if result := &results[i]; result.damage == nil {
			if result.damage = r.Follows(result.count.Sequence); result.damage == nil {
				result.count.Add(r.Event)
			}
		}
	})
	return results, err
}
