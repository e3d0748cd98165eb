package core

import (
	"context"
	"slices"
)

// A fetcher reads one kind of thing from the store for the jobs that wait for it. It asks for many
// at once, asks for each once, and keeps it for as long as any of those jobs is undecided.
//
// What the core itself decides meanwhile is noted with learn, and is never overwritten by a read.
// So a job never acts on an answer that has gone stale.
type fetcher[K comparable, V any] struct {
	read    func(context.Context, Store, []K) ([]V, error)
	arrived func(V) // if set, is given each value that is kept
	batch   int

	entries map[K]*entry[K, V]
	queues  [lanes][]*entry[K, V]
}

type entry[K comparable, V any] struct {
	fetcher *fetcher[K, V]
	key     K
	value   V
	known   bool
	lane    Lane // the quickest in which it has been queued
	users   int
}

// get returns a value if it has been fetched. Otherwise it adds it to the needs.
func (f *fetcher[K, V]) get(n *needs, key K, lane Lane) (value V, known bool) {
	e := f.entries[key]
	if e != nil && e.known {
		return e.value, true
	}
	if e == nil {
		e = f.add(key)
	}
	if lane < e.lane {
		e.lane, f.queues[lane] = lane, append(f.queues[lane], e)
	}
	n.add(e)
	return value, false
}

func (f *fetcher[K, V]) add(key K) *entry[K, V] {
	e := &entry[K, V]{fetcher: f, key: key, lane: lanes}
	put(&f.entries, key, e)
	return e
}

// peek returns a value if it has been fetched.
func (f *fetcher[K, V]) peek(key K) (value V, known bool) {
	if e := f.entries[key]; e != nil {
		return e.value, e.known
	}
	return value, false
}

// learn sets a value, if any job is interested in it.
func (f *fetcher[K, V]) learn(key K, value V) {
	if e := f.entries[key]; e != nil {
		e.value, e.known = value, true
	}
}

// ask starts reads for what is queued, as far as their lanes have room.
func (f *fetcher[K, V]) ask(c *Core) {
	for _, lane := range [...]Lane{QuickLane, BulkLane} {
		for len(f.queues[lane]) > 0 && c.mayRead(lane) {
			n := min(f.batch, len(f.queues[lane]))
			batch := slices.DeleteFunc(slices.Clone(f.queues[lane][:n]), (*entry[K, V]).unwanted)
			clear(f.queues[lane][:n])
			if f.queues[lane] = f.queues[lane][n:]; len(batch) > 0 {
				f.start(c, lane, batch)
			}
		}
	}
}

func (f *fetcher[K, V]) start(c *Core, lane Lane, batch []*entry[K, V]) {
	keys := make([]K, len(batch))
	for i, e := range batch {
		keys[i] = e.key
	}
	var values []V
	read := f.read
	c.read(lane, func(ctx context.Context, store Store) (err error) {
		values, err = read(ctx, store, keys)
		return err
	}, func(ok bool) {
		if !ok {
			f.queues[lane] = append(f.queues[lane], batch...)
			return
		}
		for i, e := range batch {
			if e.unwanted() {
				continue
			}
			if e.value, e.known = values[i], true; f.arrived != nil {
				f.arrived(e.value)
			}
		}
	})
}

func (e *entry[K, V]) unwanted() bool { return e.known || e.users == 0 }

func (e *entry[K, V]) met() bool { return e.known }

func (e *entry[K, V]) use(by int) {
	if e.users += by; e.users == 0 {
		delete(e.fetcher.entries, e.key)
	}
}

// needs are what one job has asked for. It holds on to each until it is decided.
type needs struct {
	list []need
	met  int // so many at the front are known to be there
}

type need interface {
	met() bool
	use(by int)
}

func (n *needs) add(wanted need) {
	wanted.use(+1)
	n.list = append(n.list, wanted)
}

// pending reports whether any of them has yet to come.
func (n *needs) pending() bool {
	for n.met < len(n.list) && n.list[n.met].met() {
		n.met++
	}
	return n.met < len(n.list)
}

func (n *needs) release() {
	for _, wanted := range n.list {
		wanted.use(-1)
	}
	*n = needs{}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
