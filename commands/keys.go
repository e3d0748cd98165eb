package commands

import (
	"context"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// A keyFilter is a Bloom filter of the idempotency keys that the owner has seen. For a
// stream whose keys are all in it, it proves nearly every new key new without a query.
// Its memory is fixed: when it is full it starts again, and the index answers instead.
type keyFilter struct {
	words      []uint64
	keys       int
	generation int
}

const (
	filterWords = 1 << 22 // 32 MiB
	keysPerWord = 6
)

func newKeyFilter() *keyFilter { return &keyFilter{words: make([]uint64, filterWords), generation: 1} }

// place returns a key's word and its bits there: one word, so one cache miss.
func (f *keyFilter) place(key eventlog.Key) (word *uint64, bits uint64) {
	r := key.Random()
	for shift := 0; shift < 30; shift += 6 {
		bits |= 1 << (r >> shift & 63)
	}
	return &f.words[r>>32%filterWords], bits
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
	if f.keys > keysPerWord*filterWords {
		clear(f.words)
		f.keys, f.generation = 0, f.generation+1
	}
}

// findStoredKeys asks the database, once, about those keys of the round that may be old.
// So an old retry neither fails nor stalls its group.
func (r *round) findStoredKeys(ctx context.Context, jobs []*job) (err error) {
	var doubtful []eventlog.Key
	for _, j := range jobs {
		if j.isBid() && !r.keys.provesNew(j.loaded, j.key) {
			doubtful = append(doubtful, j.key)
		}
	}
	if len(doubtful) > 0 {
		ctx, cancel := context.WithTimeout(ctx, stepTimeout)
		defer cancel()
		r.stored, err = r.log.FindKeys(ctx, doubtful)
	}
	return err
}

// replay answers a bid whose key has been used, and reports whether it did.
func (r *round) replay(j *job) bool {
	first, found := r.stored[j.key]
	if !found {
		first, found = r.open.events.FindKey(j.key)
	}
	if !found && r.flying != nil {
		first, found = r.flying.events.FindKey(j.key)
	}
	if !found {
		return false
	}
	j.decision = decisionOf(first)
	switch attempt := j.decision.Attempt; {
	case attempt == nil:
		j.err, _ = first.Event.(*eventlog.Damaged)
	case first.Stream != j.stream || !j.bid.Repeats(attempt.Bid):
		j.err = domain.ErrMismatch
	default:
		j.decision.Replayed = true
	}
	return true
}
