package core

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
)

// A stream is the state of one stream, with its uncommitted events applied.
type stream struct {
	*eventlog.Stream
	bytes       int             // as the cache last weighed it; 0 while it is not in the cache
	lastGroup   int64           // the serial of the last group that changed it
	keysKnownIn int             // the generation of the key filter that has all its keys, if any
	readKeys    []eventlog.Key  // from its loading until they are in the filter
	readBids    *domain.Recount // from its loading until its next event; see streamReader
	recount     *recount        // if set, it follows the new events

	// Of a sale. Both can be worked out again from its lots, and so are lost without harm.
	roster      *domain.Roster
	outagesMade int // so many outages are known to owe none of its lots anything
}

// memory is all that the core has read from the store, or holds ahead of it. It can be dropped at
// any time, together with the uncommitted groups: no outcome depends on what is here.
type memory struct {
	cache       *lru.Cache[uuid.UUID, *stream]
	streams     fetcher[uuid.UUID, *stream]
	keys        fetcher[eventlog.Key, eventlog.Record] // a zero record: the key is new
	effects     fetcher[uuid.UUID, eventlog.Effect]    // by request; a zero effect: it is new
	externalIDs fetcher[string, bool]                  // whether each is taken
	recounts    fetcher[*recount, eventlog.Recount]
	slices      fetcher[eventlog.SliceKey, eventlog.Slice]

	holds     map[uuid.UUID]*hold      // by sale
	gathering map[uuid.UUID]*gathering // by sale
}

func (c *Core) newMemory() *memory {
	m := &memory{cache: lru.New[uuid.UUID, *stream](c.config.CacheBytes)}
	m.streams = fetcher[uuid.UUID, *stream]{arrived: c.takeLoaded, batch: 500}
	m.keys = fetcher[eventlog.Key, eventlog.Record]{read: readKeys, batch: groupLimit}
	m.effects = fetcher[uuid.UUID, eventlog.Effect]{read: readEffects, batch: groupLimit}
	m.externalIDs = fetcher[string, bool]{read: readExternalIDs, batch: groupLimit}
	m.recounts = fetcher[*recount, eventlog.Recount]{read: readRecounts, batch: 500}
	m.slices = fetcher[eventlog.SliceKey, eventlog.Slice]{read: readSlice, batch: 1}
	return m
}

// ask starts the reads that jobs are waiting for, those that end a job's wait first.
func (m *memory) ask(c *Core) {
	m.keys.ask(c)
	m.effects.ask(c)
	m.externalIDs.ask(c)
	m.recounts.ask(c)
	m.slices.ask(c)
	if m.streams.read = readStates; len(c.now.View.Voidings) > 0 {
		m.streams.read = readStatesAndBids
	}
	m.streams.ask(c)
}

// find returns a stream that is in memory, or nil.
func (m *memory) find(id uuid.UUID) *stream {
	if s, found := m.cache.Get(id); found {
		return s
	}
	s, _ := m.streams.peek(id)
	return s
}

// load returns a stream, or asks for it and returns nil.
func (m *memory) load(n *needs, id uuid.UUID, lane Lane) *stream {
	s := m.find(id)
	if s == nil {
		s, _ = m.streams.get(n, id, lane)
	}
	return s
}

// pin keeps a stream in memory for as long as the needs last.
func (m *memory) pin(n *needs, s *stream) {
	e := m.streams.entries[s.ID]
	if e == nil {
		e = m.streams.add(s.ID)
		e.value, e.known = s, true
	}
	n.add(e)
}

// keep caches a stream that is new or has changed.
func (m *memory) keep(s *stream) {
	if bytes := s.Bytes(); bytes != s.bytes {
		s.bytes = bytes
		m.cache.Put(s.ID, s, bytes)
	}
}

// trim evicts down to the budget, but no stream that is ahead of the database.
func (m *memory) trim(oldestUncommitted int64) {
	m.cache.Trim(func(s *stream) bool { return s.leaves(oldestUncommitted) })
}

// leaves reports whether a stream may leave the cache, and if so notes that it has. A job may still hold it.
func (s *stream) leaves(oldestUncommitted int64) bool {
	if s.lastGroup < oldestUncommitted {
		s.bytes = 0
	}
	return s.bytes == 0
}

// Evict drops the chosen streams from the cache, as a want of room might. It changes no outcome.
func (c *Core) Evict(chosen func(uuid.UUID) bool) {
	for _, id := range c.memory.cache.Keys() {
		if !chosen(id) {
			continue
		}
		if s, _ := c.memory.cache.Get(id); s.leaves(c.commits.oldest()) {
			c.memory.cache.Remove(id)
		}
	}
}

// A streamReader loads streams. While blocks are owed voids, it also keeps the bids of each short auction, which
// spares its void a second read.
type streamReader struct{ withBids bool }

func (sr streamReader) read(ctx context.Context, store Store, ids []uuid.UUID) ([]*stream, error) {
	streams := make([]*stream, len(ids))
	for i := range streams {
		streams[i] = new(stream)
	}
	loaded, err := store.Load(ctx, ids, func(i int, r eventlog.Record, key eventlog.Key) {
		s := streams[i]
		if key != (eventlog.Key{}) {
			s.readKeys = append(s.readKeys, key)
		}
		if _, created := r.Event.(*domain.AuctionCreated); created && sr.withBids {
			s.readBids = new(domain.Recount)
		} else if r.Sequence > shortStream {
			s.readBids = nil
		}
		if s.readBids != nil {
			s.readBids.Add(r.Event)
		}
	})
	for i := range loaded {
		streams[i].Stream = loaded[i]
	}
	return streams, err
}

var readStates, readStatesAndBids = streamReader{false}.read, streamReader{true}.read

func (c *Core) takeLoaded(s *stream) {
	for _, key := range s.readKeys {
		c.filter.add(key)
	}
	if s.readKeys = nil; s.Whole() {
		s.keysKnownIn = c.filter.generation
	}
	if s.Err != nil {
		c.report(DamagedStream, s.ID, s.Err)
	}
	c.memory.keep(s)
}

// state returns what the domain decides on: for a stream that is no auction, an empty one.
func (s *stream) state() *domain.State {
	if s.Auction == nil {
		return &domain.State{Auction: domain.Auction{ID: s.ID}}
	}
	return s.Auction
}

// saleID returns the sale that the stream is, or is a lot of, or uuid.Nil.
func (s *stream) saleID() uuid.UUID {
	switch {
	case s.Auction != nil:
		return s.Auction.Terms.Lot.SaleID
	case s.Sale != nil:
		return s.ID
	}
	return uuid.Nil
}
