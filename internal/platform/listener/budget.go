package listener

import (
	"container/list"
	"sync"
	"sync/atomic"
)

// A budget bounds the memory that connections hold between them. Past it, those that have made no progress for
// longest are cut. Refusing the newcomer instead would let a few stalled clients keep everyone from a large request.
type budget struct {
	limit      int64
	held, cuts atomic.Int64

	mu      sync.Mutex
	holders list.List // of *connection, the longest without progress first
}

// record takes what c now holds, and returns the connections to cut. No connection counts for more than half
// the budget, so that one upload of any size neither cuts all the others nor is cut by the next of them.
func (b *budget) record(c *connection) (stalled []*connection) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.remove(c)
	bytes := min(c.large(), b.limit/2)
	if bytes == 0 || c.gone {
		return nil
	}
	for b.holders.Len() > 0 && b.held.Load()+bytes > b.limit {
		oldest := b.holders.Front().Value.(*connection)
		oldest.gone = true
		b.remove(oldest)
		b.cuts.Add(1)
		stalled = append(stalled, oldest)
	}
	c.place = b.holders.PushBack(c)
	c.recorded.Store(bytes)
	b.held.Add(bytes)
	return stalled
}

func (b *budget) forget(c *connection) {
	b.mu.Lock()
	defer b.mu.Unlock()
	c.gone = true
	b.remove(c)
}

func (b *budget) remove(c *connection) {
	if c.place != nil {
		b.holders.Remove(c.place)
		b.held.Add(-c.recorded.Swap(0))
		c.place = nil
	}
}
