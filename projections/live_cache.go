package projections

import (
	"sync"
	"time"

	"github.com/google/uuid"

	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
)

const (
	loadTimeout    = 10 * time.Second
	reloadInterval = 500 * time.Millisecond
)

// liveCache decides which auctions stay in memory, and is the follower's listener.
// Its lock is taken before an entry's, never after.
type liveCache struct {
	load func([]uuid.UUID) ([]*eventlog.Stream, error)

	mu      sync.Mutex
	entries map[uuid.UUID]*liveEntry
	unused  *lru.Cache[uuid.UUID, *liveEntry] // those without pins, which alone count
}

func newLiveCache(maxBytes int, load func([]uuid.UUID) ([]*eventlog.Stream, error)) *liveCache {
	return &liveCache{load: load, entries: map[uuid.UUID]*liveEntry{}, unused: lru.New[uuid.UUID, *liveEntry](maxBytes)}
}

// find returns an auction's entry. The caller holds the lock, and must fill a new one.
func (c *liveCache) find(id uuid.UUID) (e *liveEntry, isNew bool) {
	if e, found := c.unused.Get(id); found {
		return e, false
	}
	if e := c.entries[id]; e != nil {
		return e, false
	}
	e = &liveEntry{id: id, loading: make(chan struct{})}
	c.entries[id] = e
	c.unused.Put(id, e, 0)
	return e, true
}

// findFilled is find that starts the load of a new entry itself.
func (c *liveCache) findFilled(id uuid.UUID) *liveEntry {
	e, isNew := c.find(id)
	if isNew {
		go c.fill([]*liveEntry{e})
	}
	return e
}

func (c *liveCache) open(id uuid.UUID) *liveEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.findFilled(id)
}

func (c *liveCache) openMany(ids []uuid.UUID) []*liveEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := make([]*liveEntry, len(ids))
	var empty []*liveEntry
	for i, id := range ids {
		var isNew bool
		if entries[i], isNew = c.find(id); isNew {
			empty = append(empty, entries[i])
		}
	}
	if len(empty) > 0 {
		go c.fill(empty)
	}
	return entries
}

func (c *liveCache) pin(id uuid.UUID) *liveEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.findFilled(id)
	e.pins++
	c.unused.Remove(id)
	return e
}

func (c *liveCache) unpin(e *liveEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.pins--; e.pins == 0 {
		c.unused.Put(e.id, e, e.bytes)
		c.weigh(e, e.bytes)
	}
}

// fill loads entries whose load has been started. Those that are pinned are tried again
// for as long as the database is away.
func (c *liveCache) fill(entries []*liveEntry) {
	ids := make([]uuid.UUID, len(entries))
	for i, e := range entries {
		ids[i] = e.id
	}
	streams, err := c.load(ids)
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, e := range entries {
		if err != nil {
			c.weigh(e, e.finishLoad(nil, err))
		} else {
			c.weigh(e, e.finishLoad(streams[i], streams[i].Err))
		}
	}
	if err != nil {
		time.AfterFunc(reloadInterval, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.reload(entries)
		})
	}
}

// reload loads again those of the entries that are pinned.
func (c *liveCache) reload(entries []*liveEntry) {
	var started []*liveEntry
	for _, e := range entries {
		if e.pins > 0 && e.startLoad() {
			started = append(started, e)
		}
	}
	if len(started) > 0 {
		go c.fill(started)
	}
}

// weigh notes an entry's weight and evicts what no longer fits. An entry without an auction
// goes at once, so neither a failure nor an unknown id is remembered.
func (c *liveCache) weigh(e *liveEntry, bytes int) {
	if e.bytes = bytes; e.pins > 0 || c.entries[e.id] != e {
		return
	}
	if c.unused.Resize(e.id, bytes); !e.holdsAuction() {
		c.evict(e)
	}
	c.unused.Trim(func(oldest *liveEntry) bool {
		if c.unused.Len() == 1 {
			return false
		}
		delete(c.entries, oldest.id)
		return true
	})
}

func (c *liveCache) evict(e *liveEntry) {
	c.unused.Remove(e.id)
	delete(c.entries, e.id)
}

func (c *liveCache) size() (auctions, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries), c.unused.Bytes()
}

func (c *liveCache) Wants(stream uuid.UUID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[stream] != nil
}

func (c *liveCache) Apply(commits []eventlog.Commit) {
	for _, commit := range commits {
		c.applyCommit(commit.Records)
	}
}

func (c *liveCache) applyCommit(records []eventlog.Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(records) > 0 && len(c.entries) > 0 {
		run := 1
		for run < len(records) && records[run].Stream == records[0].Stream {
			run++
		}
		if e := c.entries[records[0].Stream]; e != nil {
			bytes, failed := e.apply(records[:run])
			if c.weigh(e, bytes); failed {
				c.reload([]*liveEntry{e})
			}
		}
		records = records[run:]
	}
}
