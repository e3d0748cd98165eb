package commands

import (
	"math"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"outcry/internal/eventlog"
)

// A stream is the owner's state of one stream, with its uncommitted events applied.
type stream struct {
	*eventlog.Stream
	bytes       int
	lastGroup   int64 // the serial of the last group that changed it
	keysKnownIn int   // the generation of the key filter that has all its keys, if any
	outagesSeen int   // how many of the cluster's outages it has been checked against

	commitments commitments // of a sale, by bidder; built when a limit first needs it
}

// The cache holds the most recently used streams, within a budget of memory.
type cache struct {
	streams       *simplelru.LRU[uuid.UUID, *stream]
	bytes, budget int
}

func newCache(budget int) *cache {
	c := &cache{budget: budget}
	c.streams, _ = simplelru.NewLRU(math.MaxInt, func(_ uuid.UUID, s *stream) { c.bytes -= s.bytes }) // fails only for no size
	return c
}

// get returns a stream, or nil. What a round has loaded stays until trim.
func (c *cache) get(id uuid.UUID) *stream {
	s, _ := c.streams.Get(id)
	return s
}

func (c *cache) add(s *stream) {
	c.streams.Add(s.ID, s)
	c.weigh(s)
}

func (c *cache) weigh(s *stream) {
	bytes := s.Bytes()
	c.bytes, s.bytes = c.bytes+bytes-s.bytes, bytes
}

// trim evicts down to the budget, but no stream that is ahead of the database.
func (c *cache) trim(oldestUncommitted int64) {
	for c.bytes > c.budget {
		if _, s, found := c.streams.GetOldest(); !found || s.lastGroup >= oldestUncommitted {
			return
		}
		c.streams.RemoveOldest()
	}
}

func (c *cache) keepOnly(partitions eventlog.PartitionSet) {
	for _, id := range c.streams.Keys() {
		if !partitions.Has(eventlog.PartitionOf(id)) {
			c.streams.Remove(id)
		}
	}
}

func (c *cache) clear() { c.streams.Purge() }
