package core

import (
	"context"

	"outcry/internal/store/eventlog"
)

// slicesAhead is how many slices are read, with their streams, while an earlier one is committed.
const slicesAhead = 3

// passToChore has the core itself see a hold's staged slices through, whatever becomes of the job that made them.
func (c *Core) passToChore(h *hold) {
	sale := h.staging.Sale
	h.needs.release()
	h.by, h.plan = &Job{Stream: sale, sale: sale, chore: slicesChore}, nil
	h.by.rejections = c.commits.refused[sale].rejections
	c.waiting.jobs, c.waiting.stirred = append(c.waiting.jobs, h.by), true
}

// resume holds the sales that the store has slices for.
func (c *Core) resume(stagings []eventlog.Staging) {
	for _, staging := range stagings {
		h := &hold{staging: staging, stored: true, decidesBids: staging.Sealed}
		put(&c.memory.holds, staging.Sale, h)
		c.passToChore(h)
	}
}

// resolveSeals learns the fate of the seals that were on their way when the core was reset. The slices
// were stored before them, so a sale with nothing staged has had them all appended.
func (c *Core) resolveSeals() {
	for _, j := range c.waiting.jobs {
		if h := c.memory.holds[j.sale]; j.seal == sealSent && h != nil && !h.staging.Sealed {
			j.seal = unsealed
		} else if j.seal == sealSent {
			j.seal = sealed
		}
	}
}

// finishSlices appends a sale's next staged slice, or throws it away if there is no seal.
func (c *Core) finishSlices(j *Job) error {
	h, g := c.memory.holds[j.sale], c.commits.open
	h.stored = h.stored || h.lastGroup < c.commits.oldest()
	if !h.stored || c.now.Steady < c.commits.refused[j.sale].retryAt {
		return errWait
	}
	if h.sealedBy != nil {
		h.sealedBy.seal, h.sealedBy = sealed, nil
	}
	key := eventlog.SliceKey{Sale: j.sale, Number: h.staging.First}
	slice, streams := c.readAhead(h)
	if streams == nil || !g.takeSlice(j) {
		return errWait
	}
	if g.events.Expect(slice); !h.staging.Sealed {
		_, g.events.Freed = eventlog.Creations(slice.Changes)
	} else if err := c.recordAll(j, slice.Changes, streams, slice.Time); err != nil {
		return err
	}
	g.events.Unstaged = append(g.events.Unstaged, key)
	h.ahead[0].release()
	h.ahead, h.staging.First, h.lastGroup = h.ahead[1:], h.staging.First+1, g.serial
	if h.staging.First <= h.staging.Last {
		c.readAhead(h)
		return errWait
	}
	g.events.Unstaged = append(g.events.Unstaged, eventlog.SliceKey{Sale: j.sale, Number: eventlog.SealNumber})
	h.ended = true
	delete(c.commits.refused, j.sale)
	return nil
}

// readAhead asks for the next few slices and their streams, and returns the first once it is whole.
func (c *Core) readAhead(h *hold) (first eventlog.Slice, streams []*stream) {
	for len(h.ahead) < min(slicesAhead, h.staging.Last-h.staging.First+1) {
		h.ahead = append(h.ahead, needs{})
	}
	for i := range h.ahead {
		n := &h.ahead[i]
		if n.pending() {
			continue
		}
		key := eventlog.SliceKey{Sale: h.staging.Sale, Number: h.staging.First + i}
		slice, known := c.memory.slices.get(n, key, BulkLane)
		if !known {
			continue
		}
		loaded := []*stream{}
		if h.staging.Sealed {
			loaded, _ = c.loadChanged(n, slice.Changes, BulkLane)
		}
		if i == 0 {
			first, streams = slice, loaded
		}
	}
	return first, streams
}

func readSlice(ctx context.Context, store Store, keys []eventlog.SliceKey) ([]eventlog.Slice, error) {
	slice, err := store.ReadSlice(ctx, keys[0])
	return []eventlog.Slice{slice}, err
}
