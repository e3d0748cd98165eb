package commands

import (
	"github.com/google/uuid"

	"outcry/internal/eventlog"
	"outcry/internal/lru"
)

// A stream is the owner's state of one stream, with its uncommitted events applied.
type stream struct {
	*eventlog.Stream
	bytes       int   // as the cache last weighed it
	lastGroup   int64 // the serial of the last group that changed it
	keysKnownIn int   // the generation of the key filter that has all its keys, if any
	outagesSeen int   // how many of the cluster's outages it has been checked against

	commitments commitments // of a sale, by bidder; built when a limit first needs it
}

// The cache holds the most recently used streams, within a budget of memory.
type cache struct{ *lru.Cache[uuid.UUID, *stream] }

// get returns a stream, or nil. What a round has loaded stays until trim.
func (c cache) get(id uuid.UUID) *stream {
	s, _ := c.Get(id)
	return s
}

// keep takes a stream that is new or has changed.
func (c cache) keep(s *stream) {
	if bytes := s.Bytes(); bytes != s.bytes {
		s.bytes = bytes
		c.Put(s.ID, s, bytes)
	}
}

// trim evicts down to the budget, but no stream that is ahead of the database.
func (c cache) trim(oldestUncommitted int64) {
	c.Trim(func(s *stream) bool { return s.lastGroup < oldestUncommitted })
}

func (c cache) keepOnly(partitions eventlog.PartitionSet) {
	for _, id := range c.Keys() {
		if !partitions.Has(eventlog.PartitionOf(id)) {
			c.Remove(id)
		}
	}
}
