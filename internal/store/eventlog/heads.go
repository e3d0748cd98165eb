package eventlog

import (
	"github.com/google/uuid"

	"outcry/domain"
)

// rememberedHeads bounds a writer's heads, to about 8 MB.
const rememberedHeads = 100_000

// A head is the last event of a stream.
type head struct {
	sequence int64
	hash     domain.Digest
}

// heads are the last events that one session has committed to each of some streams. Events
// are never removed and a session never outlives its server, so these are surely stored.
type heads map[uuid.UUID]head

// vouchFor reports whether the database need not look for the event that an append follows.
// If another has come after it, the primary key still refuses the append.
func (h heads) vouchFor(a *appended) bool { return a.after.sequence == 0 || h[a.stream] == a.after }

func (h heads) remember(committed *Group) {
	for i := range committed.appends {
		if len(h) == rememberedHeads {
			clear(h)
		}
		h[committed.appends[i].stream] = committed.appends[i].last
	}
}
