package projections

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/internal/store/eventlog"
)

const (
	loadTimeout    = 10 * time.Second
	reloadInterval = 500 * time.Millisecond
)

// The methods here decide which auctions stay in memory, and make Live the follower's listener.
// The unexported ones need its lock, but for fill.

// open appends the auctions' entries to a list, and starts one load for all those that are new.
func (l *Live) open(entries []*liveEntry, ids ...uuid.UUID) []*liveEntry {
	var empty []*liveEntry
	for _, id := range ids {
		e, found := l.unused.Get(id)
		if !found {
			e = l.entries[id]
		}
		if e == nil {
			e = &liveEntry{id: id}
			l.entries[id], empty = e, append(empty, e)
			l.unused.Put(id, e, 0)
		}
		entries = append(entries, e)
	}
	l.load(empty)
	return entries
}

// pin keeps an auction in memory until unpin.
func (l *Live) pin(id uuid.UUID) *liveEntry {
	e := l.open(nil, id)[0]
	e.pins++
	l.unused.Remove(id)
	return e
}

func (l *Live) unpin(e *liveEntry) {
	if e.pins--; e.pins == 0 {
		l.unused.Put(e.id, e, 0)
		l.weigh(e)
	}
}

// awaitChange lets go of the lock until the entry changes, or ctx ends.
func (l *Live) awaitChange(ctx context.Context, e *liveEntry) error {
	if e.changed == nil {
		e.changed = make(chan struct{})
	}
	changed := e.changed
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// read waits for the entry's load, if one is under way.
func (l *Live) read(ctx context.Context, e *liveEntry, bidderID string) (Snapshot, error) {
	for e.loading {
		if err := l.awaitChange(ctx, e); err != nil {
			return Snapshot{}, err
		}
	}
	return e.snapshot(bidderID)
}

func (l *Live) load(entries []*liveEntry) {
	if len(entries) == 0 {
		return
	}
	ids := make([]uuid.UUID, len(entries))
	for i, e := range entries {
		ids[i], e.loading = e.id, true
	}
	go l.fill(entries, ids)
}

// fill takes no reader's context, as other readers may be waiting for it too. Entries that are pinned
// are tried again for as long as the database is away.
func (l *Live) fill(entries []*liveEntry, ids []uuid.UUID) {
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	streams, err := l.follower.Load(ctx, ids)
	if err != nil {
		streams = slices.Repeat([]*eventlog.Stream{{Err: err}}, len(ids))
		defer time.AfterFunc(reloadInterval, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.load(slices.DeleteFunc(entries, func(e *liveEntry) bool { return e.pins == 0 || e.loading }))
		})
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, e := range entries {
		e.finishLoad(streams[i])
		l.weigh(e)
	}
}

// weigh notes an entry's weight and evicts what no longer fits. An entry without an auction
// goes at once, so neither a failure nor an unknown id is remembered.
func (l *Live) weigh(e *liveEntry) {
	if e.pins > 0 || l.entries[e.id] != e {
		return
	}
	if l.unused.Resize(e.id, e.weight()); !e.loading && !e.holdsAuction() {
		l.unused.Remove(e.id)
		delete(l.entries, e.id)
	}
	l.unused.Trim(func(oldest *liveEntry) bool {
		if l.unused.Len() == 1 {
			return false
		}
		delete(l.entries, oldest.id)
		return true
	})
}

func (l *Live) Wants(stream uuid.UUID) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries[stream] != nil
}

func (l *Live) Apply(commit eventlog.Commit) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for records := commit.Records; len(records) > 0 && len(l.entries) > 0; {
		run := 1
		for run < len(records) && records[run].Stream == records[0].Stream {
			run++
		}
		if e := l.entries[records[0].Stream]; e != nil {
			sound := e.err == nil
			e.apply(records[:run])
			if l.weigh(e); sound && e.err != nil && e.pins > 0 {
				l.load([]*liveEntry{e})
			}
		}
		records = records[run:]
	}
}
