// Package lru keeps the most recently used values within a budget of memory.
//
// Nothing leaves a cache until its user calls Trim, so a value cannot vanish in the middle
// of a batch. The libraries' weighted caches evict when they choose.
package lru

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A Cache is not safe for concurrent use.
type Cache[K comparable, V any] struct {
	entries       *simplelru.LRU[K, *entry[V]]
	bytes, budget int
}

type entry[V any] struct {
	value V
	bytes int
}

// New returns an empty cache with a budget in bytes.
func New[K comparable, V any](budget int) *Cache[K, V] {
	c := &Cache[K, V]{budget: budget}
	removed := func(_ K, e *entry[V]) { c.bytes -= e.bytes }
	c.entries, _ = simplelru.NewLRU(math.MaxInt, removed) // only a size under 1 fails
	return c
}

// Get returns a value, and makes it the most recently used.
func (c *Cache[K, V]) Get(key K) (value V, found bool) {
	e, found := c.entries.Get(key)
	if found {
		value = e.value
	}
	return value, found
}

// Put stores a value, or gives one that is stored its new size, as the most recently used.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	e, found := c.entries.Get(key)
	if !found {
		e = new(entry[V])
		c.entries.Add(key, e)
	}
	c.bytes += bytes - e.bytes
	e.value, e.bytes = value, bytes
}

// Resize gives a stored value its new size, which is no use of it.
func (c *Cache[K, V]) Resize(key K, bytes int) {
	if e, found := c.entries.Peek(key); found {
		c.bytes, e.bytes = c.bytes+bytes-e.bytes, bytes
	}
}

// Remove takes a value out, and returns it.
func (c *Cache[K, V]) Remove(key K) (value V, found bool) {
	value, found = c.Get(key)
	c.entries.Remove(key)
	return value, found
}

// Trim evicts the least recently used values until the rest fit the budget. It first asks
// release, unless that is nil, and stops at a value that is not released.
func (c *Cache[K, V]) Trim(release func(V) bool) {
	for c.bytes > c.budget {
		if _, e, found := c.entries.GetOldest(); !found || release != nil && !release(e.value) {
			return
		}
		c.entries.RemoveOldest()
	}
}

// Clear removes every value.
func (c *Cache[K, V]) Clear() { c.entries.Purge() }

// Keys returns the keys, the least recently used first.
func (c *Cache[K, V]) Keys() []K { return c.entries.Keys() }

// Len is the number of values.
func (c *Cache[K, V]) Len() int { return c.entries.Len() }

// Bytes is the sum of their sizes.
func (c *Cache[K, V]) Bytes() int { return c.bytes }
