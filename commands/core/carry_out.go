package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A decision is one step of a job that may change several streams. It is pure, so it can be made
// within a Step or, when it is large, apart from the core.
type decision struct {
	decide func(lots []*domain.State, f domain.Facts) ([]domain.Change, error)
	facts  domain.Facts
	reach  domain.Reach // of the lots that decide needs
	final  bool         // it is the job's own command, and not something that was due before it
	large  bool         // whatever its lots
}

// ownEvents is the decision of events that one auction's state alone has given.
func ownEvents(s *stream, events []domain.Event, f domain.Facts, final bool) decision {
	changes := []domain.Change{{Stream: s.ID, Events: events}}
	return decision{facts: f, final: final, decide: func([]*domain.State, domain.Facts) ([]domain.Change, error) {
		return changes, nil
	}}
}

// An outcome is what a decision gives, with all that follows from it.
type outcome struct {
	changes []domain.Change
	changed []uuid.UUID // the streams that the command itself gave events
	needs   domain.Reach
}

func (d *decision) make(lots []*domain.State, outages domain.Outages) (outcome, error) {
	own, err := d.decide(lots, d.facts)
	if err != nil {
		return outcome{}, err
	}
	var o outcome
	o.changes, o.needs = domain.Ripple(own, lots, d.reach, outages, d.facts)
	if d.final && d.reach == domain.ReachSale {
		seen := make(map[uuid.UUID]bool, len(own))
		for _, change := range own {
			if len(change.Events) > 0 && !seen[change.Stream] {
				seen[change.Stream], o.changed = true, append(o.changed, change.Stream)
			}
		}
	}
	return o, nil
}

// carryOut makes a decision and records its changes, all or none. If it is large, the job takes a
// hold on its sale and waits.
func (c *Core) carryOut(j *Job, s *stream, d decision) error {
	for {
		lots, err := c.gather(j, s, d.reach)
		if err != nil {
			return err
		}
		if j.Sale != nil {
			for _, lot := range lots {
				d.facts.DecidedAt = max(d.facts.DecidedAt, lot.Time)
			}
		}
		o, large := outcome{needs: domain.ReachSale}, d.large || c.isLarge(lots)
		if !large {
			o, err = d.make(statesOf(lots), c.outages[j.Partition()])
		}
		switch {
		case err != nil:
			return err
		case o.needs > d.reach:
			d.reach = o.needs
		case large:
			return c.decideApart(j, d, lots)
		default:
			return c.accept(j, o, d.facts.DecidedAt)
		}
	}
}

// accept records an outcome in the open group, once the streams that it changes are in memory.
func (c *Core) accept(j *Job, o outcome, at domain.Instant) error {
	created, externalIDs := eventlog.Creations(o.changes)
	taken := c.checkExternalIDs(&j.needs, externalIDs, QuickLane)
	if err := cmp.Or(c.checkNew(j, &j.needs, created, QuickLane), taken); err != nil {
		return err
	}
	streams, err := c.loadChanged(&j.needs, o.changes, QuickLane)
	if err != nil {
		return err
	}
	j.noteChanged(o.changed)
	return c.recordAll(j, o.changes, streams, at)
}

func (j *Job) noteChanged(streams []uuid.UUID) {
	if j.Sale != nil && len(streams) > 0 {
		j.Result.Changed = slices.DeleteFunc(streams, func(id uuid.UUID) bool { return id == j.Stream })
	}
}

// loadChanged returns the stream of each change.
func (c *Core) loadChanged(n *needs, changes []domain.Change, lane Lane) ([]*stream, error) {
	streams := make([]*stream, len(changes))
	for i, change := range changes {
		streams[i] = c.memory.load(n, change.Stream, lane)
	}
	if slices.Contains(streams, nil) {
		return nil, errWait
	}
	return streams, nil
}

var errOutsidePartition = errors.New("a lot's id is outside its sale's partition")

// checkNew refuses to start a stream that has events, or that another node may own.
func (c *Core) checkNew(j *Job, n *needs, ids []uuid.UUID, lane Lane) (err error) {
	for _, id := range ids {
		if eventlog.PartitionOf(id) != j.Partition() {
			return errOutsidePartition
		}
		if s := c.memory.load(n, id, lane); s == nil {
			err = errWait
		} else if s.Sequence > 0 {
			return domain.ErrExists
		}
	}
	return err
}

func (c *Core) recordAll(j *Job, changes []domain.Change, streams []*stream, at domain.Instant) error {
	for i, change := range changes {
		if err := c.record(j, streams[i], change.Events, at); err != nil {
			return err
		}
	}
	return nil
}

// record appends events to the open group, and keeps up all that memory derives from them.
// Nothing else changes a stream.
func (c *Core) record(j *Job, s *stream, events []domain.Event, at domain.Instant) error {
	if len(events) == 0 {
		return nil
	}
	if roster := c.rosterWith(s); roster != nil {
		roster.Remove(s.Auction, events[0])
	}
	if _, voids := events[0].(*domain.BidVoided); voids && j.CatchUp && s.ID == j.Stream {
		j.voids = append(j.voids, Void{Before: s.Auction.Lead})
		for _, event := range events {
			j.voids[len(j.voids)-1].Add(event)
		}
	}
	g := c.commits.open
	g.writtenBy(j)
	for _, event := range events {
		r, err := g.events.Append(s.Stream, event, max(at, s.Time))
		if err != nil {
			return fmt.Errorf("%w: %w", errFaulty, err)
		}
		if c.noteRecord(j, s, r); j.chore != slicesChore {
			g.evidence = r
		}
	}
	if roster := c.rosterWith(s); roster != nil {
		roster.Add(s.Auction, events[0])
	}
	s.lastGroup = g.serial
	c.memory.keep(s)
	return nil
}

// rosterWith returns the roster of the sale that a stream is a lot of, if that is in memory.
func (c *Core) rosterWith(s *stream) *domain.Roster {
	if s.Auction == nil || !s.Auction.Terms.InSale() {
		return nil
	}
	if sale := c.memory.find(s.saleID()); sale != nil {
		return sale.roster
	}
	return nil
}

func (c *Core) noteRecord(j *Job, s *stream, r eventlog.Record) {
	if bid := eventlog.AttemptOf(r.Event); bid != nil {
		key := j.key
		if j.IsBid() {
			j.Decision = decisionOf(r)
		} else { // from a staged slice
			key = eventlog.KeyOf(s.ID, bid.BidderID, bid.IdempotencyKey)
		}
		c.filter.add(key)
		c.memory.keys.learn(key, r)
	} else if claim := domain.ClaimOf(r.Event); claim != "" {
		c.memory.externalIDs.learn(claim, true)
	}
	if s.readBids = nil; s.recount != nil {
		s.recount.later = append(s.recount.later, r.Event)
	}
}
