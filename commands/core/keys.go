package core

import (
	"context"
	"slices"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A keyFilter is a Bloom filter of the idempotency keys that the core has seen. For a
// stream whose keys are all in it, it proves nearly every new key new without a query.
// Its memory is fixed: when it is full it starts again, and the index answers instead.
type keyFilter struct {
	words      []uint64
	keys       int
	generation int
}

const keysPerWord = 6

func newKeyFilter(bytes int) *keyFilter {
	return &keyFilter{words: make([]uint64, max(1, bytes/8)), generation: 1}
}

// place returns a key's word and its bits there: one word, so one cache miss.
func (f *keyFilter) place(key eventlog.Key) (word *uint64, bits uint64) {
	r := key.Random()
	for shift := 0; shift < 30; shift += 6 {
		bits |= 1 << (r >> shift & 63)
	}
	return &f.words[r>>32*uint64(len(f.words))>>32], bits
}

func (f *keyFilter) add(key eventlog.Key) {
	if word, bits := f.place(key); *word&bits != bits {
		*word |= bits
		f.keys++
	}
}

func (f *keyFilter) provesNew(s *stream, key eventlog.Key) bool {
	word, bits := f.place(key)
	return s.keysKnownIn == f.generation && *word&bits != bits
}

func (f *keyFilter) renewIfFull() {
	if f.keys > keysPerWord*len(f.words) {
		clear(f.words)
		f.keys, f.generation = 0, f.generation+1
	}
}

// firstUse returns the bid that has a job's key already, or a zero record. If only the store can
// tell, it asks, and returns errWait.
func (c *Core) firstUse(j *Job, s *stream) (eventlog.Record, error) {
	if j.key == (eventlog.Key{}) {
		j.key = eventlog.KeyOf(j.Stream, j.Bid.BidderID, j.Bid.IdempotencyKey)
	}
	if c.filter.provesNew(s, j.key) {
		return eventlog.Record{}, nil
	}
	for g := range c.commits.uncommitted {
		if first, found := g.events.FindKey(j.key); found {
			return first, nil
		}
	}
	first, known := c.memory.keys.get(&j.needs, j.key, QuickLane)
	if !known {
		return first, errWait
	}
	return first, nil
}

func readKeys(ctx context.Context, store Store, keys []eventlog.Key) ([]eventlog.Record, error) {
	found, err := store.FindKeys(ctx, keys)
	records := make([]eventlog.Record, len(keys))
	for i, key := range keys {
		records[i] = found[key]
	}
	return records, err
}

// replay answers a bid with the first answer that its key got.
func replay(j *Job, first eventlog.Record) error {
	if damaged, ok := first.Event.(*eventlog.Damaged); ok {
		return damaged
	}
	j.Decision = decisionOf(first)
	if first.Stream != j.Stream || !j.Bid.Repeats(j.Decision.Attempt.Bid) {
		return domain.ErrMismatch
	}
	j.Decision.Replayed = j.seal == unsealed
	return nil
}

// checkExternalIDs refuses ids that are taken or repeated. Left to the unique index, that would
// fail the whole group.
func (c *Core) checkExternalIDs(n *needs, ids []eventlog.ExternalID, lane Lane) error {
	if len(ids) == 0 {
		return nil
	}
	named := make(map[string]bool, len(ids))
	var outcome error
	for _, wanted := range ids {
		taken, known := named[wanted.ID], true
		for g := range c.commits.uncommitted {
			taken = taken || g.events.ExternalIDs[wanted.ID].ID != ""
		}
		if !taken {
			taken, known = c.memory.externalIDs.get(n, wanted.ID, lane)
		}
		if !known {
			outcome = errWait
		} else if taken && outcome == nil {
			return domain.ErrClaimed(wanted.ID)
		}
		named[wanted.ID] = true
	}
	return outcome
}

func readExternalIDs(ctx context.Context, store Store, ids []string) ([]bool, error) {
	found, err := store.TakenExternalIDs(ctx, ids)
	slices.Sort(found)
	taken := make([]bool, len(ids))
	for i, id := range ids {
		_, taken[i] = slices.BinarySearch(found, id)
	}
	return taken, err
}
