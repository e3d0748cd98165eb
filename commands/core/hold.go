package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A hold keeps a sale still while a large decision is carried out, so that this takes effect at its
// stamp for every lot. Other auctions go on. It has four steps:
//
//  1. A task makes the decision, and cuts its changes into slices.
//  2. The slices are staged, one for each group. A crash now leaves no trace of the command.
//  3. One small row seals them. From here on the command has happened.
//  4. The slices are appended, one for each group, by whichever node owns the sale (slices.go).
type hold struct {
	by        *Job           // the one job that may act on the sale
	queue     []*Job         // all the others
	oldestBid domain.Instant // the earliest stamp of a bid among them
	ended     bool           // it ends once lastGroup has been committed

	lastGroup   int64 // the serial of the last group that it added to
	decidesBids bool  // it may accept a bid, so a block must wait for it
	seenCommit  int64 // its decision respects the blocks up to this outbox number
	needs       needs

	plan     *plan // from step 1
	sealedBy *Job  // whose own command the slices are
	staging  eventlog.Staging
	stored   bool    // all its slices can be read back
	ahead    []needs // of the slices that step 4 is reading
}

// A plan is a large decision, made.
type plan struct {
	outcome // its changes are left only if they fit one slice
	at      domain.Instant
	final   bool
	err     error

	slices    []eventlog.PackedSlice
	ownEvents int64 // of the job's own stream
}

// decideApart takes a hold on a job's sale, and has a task make the decision.
func (c *Core) decideApart(j *Job, d decision, lots []*stream) error {
	if c.memory.holds[j.sale] != nil { // its last hold has yet to end
		return errHeld
	}
	h := &hold{
		by: j, staging: eventlog.Staging{Sale: j.sale, First: 1},
		decidesBids: j.IsBid() && d.final, seenCommit: c.now.View.LastCommit,
	}
	put(&c.memory.holds, j.sale, h)
	states, outages, subject, events := statesOf(lots), c.outages[j.Partition()], j.Stream, c.config.SliceEvents
	p := &plan{at: d.facts.DecidedAt, final: d.final}
	c.start(ComputeLane, func(context.Context, Store) (err error) {
		defer blamePanic(&err)
		if p.outcome, err = d.make(states, outages); err != nil {
			return err
		}
		return p.cut(subject, events)
	}, func(err error) { h.plan, p.err = p, err })
	return errWaitLong
}

// cut packs the changes. Those of the job's own stream go last, so that a reader who sees a sale's
// event has seen all that it did to the lots.
func (p *plan) cut(subject uuid.UUID, events int) (err error) {
	var own []domain.Change
	changes := make([]domain.Change, 0, len(p.changes))
	for _, change := range p.changes {
		switch {
		case len(change.Events) == 0:
		case change.Stream == subject:
			own, p.ownEvents = append(own, change), p.ownEvents+int64(len(change.Events))
		default:
			changes = append(changes, change)
		}
	}
	if p.slices, err = eventlog.Pack(append(changes, own...), p.at, events); err != nil || len(p.slices) <= 1 {
		return err
	}
	p.changes = nil
	return nil
}

// meetHold is where a job finds its sale held. It returns nil only to the holder, once it has
// recorded a plan that is its own command and fits one slice.
func (c *Core) meetHold(j *Job, h *hold) error {
	switch p := h.plan; {
	case h.by != j || h.ended:
		return errHeld
	case p == nil:
		return errWaitLong
	case p.err != nil:
		return p.err
	case len(p.slices) > 1:
		return c.stage(j, h)
	}
	if err := c.accept(j, h.plan.outcome, h.plan.at); err != nil || h.plan.final {
		return err
	}
	c.abandonHold(j)
	return errHeld
}

// stage adds a plan's next slice to the open group, or else its seal.
func (c *Core) stage(j *Job, h *hold) error {
	p, g := h.plan, c.commits.open
	if next := h.staging.Last; next < len(p.slices) {
		if err := c.checkSlice(j, h, p.slices[next]); err != nil {
			return err
		}
		if g.takeSlice(j) {
			h.needs.release()
			h.staging.Last, h.lastGroup = next+1, g.serial
			g.events.Stage(eventlog.SliceKey{Sale: j.sale, Number: next + 1}, p.slices[next])
			for _, id := range p.slices[next].ExternalIDs {
				c.memory.externalIDs.learn(id.ID, true)
			}
			p.slices[next] = eventlog.PackedSlice{}
		}
		return errWaitLong
	}
	// After a failure, a sale with nothing staged must mean that the sealed slices were all appended.
	if h.lastGroup >= c.commits.oldest() {
		return errWaitLong
	}
	g.writtenBy(j)
	g.events.Stage(eventlog.SliceKey{Sale: j.sale, Number: eventlog.SealNumber}, eventlog.PackedSlice{})
	if h.staging.Sealed, h.lastGroup = true, g.serial; p.final {
		j.seal, h.sealedBy = sealSent, j
	}
	if j.noteChanged(p.changed); p.final && !j.IsBid() {
		j.Result.Sequence = j.Result.Before + p.ownEvents
		c.recordEffect(j)
	}
	c.passToChore(h)
	return errHeld
}

// checkSlice refuses a slice that could not be appended.
func (c *Core) checkSlice(j *Job, h *hold, slice eventlog.PackedSlice) error {
	if !h.needs.pending() {
		taken := c.checkExternalIDs(&h.needs, slice.ExternalIDs, BulkLane)
		if err := cmp.Or(c.checkNew(j, &h.needs, slice.Created, BulkLane), taken); !h.needs.pending() {
			return err
		}
	}
	return errWaitLong
}

// hold has a job wait until its sale's hold has ended.
func (c *Core) hold(j *Job) {
	h := c.memory.holds[j.sale]
	if len(h.queue) >= mostHeld && !j.adopted && j.chore == noChore {
		c.fail(j, ErrBusy)
		return
	}
	c.adopt(j)
	if h.queue = append(h.queue, j); j.IsBid() {
		h.oldestBid = min(cmp.Or(h.oldestBid, j.ReceivedAt), j.ReceivedAt)
	}
}

// abandonHold ends a job's hold, if it has one. Slices without a seal are thrown away.
func (c *Core) abandonHold(j *Job) {
	switch h := c.memory.holds[j.sale]; {
	case h == nil || h.by != j || j.chore == slicesChore:
	case h.staging.Last > 0:
		c.passToChore(h)
	default:
		h.by, h.ended, c.waiting.stirred = nil, true, true
	}
}

// endHolds lets the jobs of the holds that are over wait with the others.
func (c *Core) endHolds() {
	for _, h := range c.memory.sortedHolds() {
		computing := h.plan == nil && h.staging.Last == 0 // the task of step 1 is still reading the lots
		if h.ended && !computing && h.lastGroup < c.commits.oldest() {
			h.needs.release()
			delete(c.memory.holds, h.staging.Sale)
			c.waiting.jobs = append(h.queue, c.waiting.jobs...)
		}
	}
}

// sortedHolds gives the holds in an order that does not depend on the map's.
func (m *memory) sortedHolds() (holds []*hold) {
	for _, h := range m.holds {
		holds = append(holds, h)
	}
	slices.SortFunc(holds, func(a, b *hold) int { return domain.CompareIDs(a.staging.Sale, b.staging.Sale) })
	return holds
}
