package projections

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

const (
	loadTimeout    = 10 * time.Second
	reloadInterval = 500 * time.Millisecond
)

// liveCache decides which auctions stay in memory, and is the follower's listener.
// Its unexported methods need its lock, but for fill.
type liveCache struct {
	follower *outbox.Follower

	mu      sync.Mutex
	entries map[uuid.UUID]*liveEntry
	unused  *lru.Cache[uuid.UUID, *liveEntry] // those without pins, which alone count
}

// open appends the auctions' entries to a list, and starts one load for all those that are new.
func (c *liveCache) open(entries []*liveEntry, ids ...uuid.UUID) []*liveEntry {
	var empty []*liveEntry
	for _, id := range ids {
		e, found := c.unused.Get(id)
		if !found {
			e = c.entries[id]
		}
		if e == nil {
			e = &liveEntry{id: id}
			c.entries[id], empty = e, append(empty, e)
			c.unused.Put(id, e, 0)
		}
		entries = append(entries, e)
	}
	c.load(empty)
	return entries
}

// pin keeps an auction in memory until unpin.
func (c *liveCache) pin(id uuid.UUID) *liveEntry {
	e := c.open(nil, id)[0]
	e.pins++
	c.unused.Remove(id)
	return e
}

func (c *liveCache) unpin(e *liveEntry) {
	if e.pins--; e.pins == 0 {
		c.unused.Put(e.id, e, 0)
		c.weigh(e)
	}
}

// awaitChange lets go of the lock until the entry changes, or ctx ends.
func (c *liveCache) awaitChange(ctx context.Context, e *liveEntry) error {
	if e.changed == nil {
		e.changed = make(chan struct{})
	}
	changed := e.changed
	c.mu.Unlock()
	defer c.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// read waits for the entry's load, if one is under way.
func (c *liveCache) read(ctx context.Context, e *liveEntry, bidderID string) (Snapshot, error) {
	for e.loading {
		if err := c.awaitChange(ctx, e); err != nil {
			return Snapshot{}, err
		}
	}
	return e.snapshot(bidderID)
}

func (c *liveCache) load(entries []*liveEntry) {
	if len(entries) == 0 {
		return
	}
	ids := make([]uuid.UUID, len(entries))
	for i, e := range entries {
		ids[i], e.loading = e.id, true
	}
	go c.fill(entries, ids)
}

// fill takes no reader's context, as other readers may be waiting for it too. Entries that are pinned
// are tried again for as long as the database is away.
func (c *liveCache) fill(entries []*liveEntry, ids []uuid.UUID) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	streams, err := c.follower.Load(ctx, ids)
	if err != nil {
		streams = slices.Repeat([]*eventlog.Stream{{Err: err}}, len(ids))
		defer time.AfterFunc(reloadInterval, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.load(slices.DeleteFunc(entries, func(e *liveEntry) bool { return e.pins == 0 || e.loading }))
		})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, e := range entries {
		e.finishLoad(streams[i])
		c.weigh(e)
	}
}

// weigh notes an entry's weight and evicts what no longer fits. An entry without an auction
// goes at once, so neither a failure nor an unknown id is remembered.
func (c *liveCache) weigh(e *liveEntry) {
	if e.pins > 0 || c.entries[e.id] != e {
		return
	}
	if c.unused.Resize(e.id, e.weight()); !e.loading && !e.holdsAuction() {
		c.unused.Remove(e.id)
		delete(c.entries, e.id)
	}
	c.unused.Trim(func(oldest *liveEntry) bool {
		if c.unused.Len() == 1 {
			return false
		}
		delete(c.entries, oldest.id)
		return true
	})
}

func (c *liveCache) Wants(stream uuid.UUID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[stream] != nil
}

func (c *liveCache) Apply(commit eventlog.Commit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for records := commit.Records; len(records) > 0 && len(c.entries) > 0; {
		run := 1
		for run < len(records) && records[run].Stream == records[0].Stream {
			run++
		}
		if e := c.entries[records[0].Stream]; e != nil {
			sound := e.err == nil
			e.apply(records[:run])
			if c.weigh(e); sound && e.err != nil && e.pins > 0 {
				c.load([]*liveEntry{e})
			}
		}
		records = records[run:]
	}
}
