package projections

import (
	"context"
	"slices"
	"sync"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A liveEntry is one auction in memory. It is in the cache before its load starts, so
// each commit is either early enough for the load to read or is handed to the entry.
type liveEntry struct {
	id          uuid.UUID
	pins, bytes int // under the cache's lock

	mu        sync.Mutex
	loading   chan struct{}     // closes when the load under way ends; nil without one
	waiting   []eventlog.Record // that came during that load
	stream    *eventlog.Stream
	err       error // of the load; stream is then nil
	memo      *Memo
	changed   chan struct{}
	observers []*func(Change)
}

// lockLoaded takes the entry's lock once it holds an auction. After an error it has no lock.
func (e *liveEntry) lockLoaded(ctx context.Context) error {
	for e.mu.Lock(); e.loading != nil; e.mu.Lock() {
		loading := e.loading
		e.mu.Unlock()
		select {
		case <-loading:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := e.err
	if err == nil && e.stream.Auction == nil {
		err = domain.ErrNoAuction
	}
	if err != nil {
		e.mu.Unlock()
	}
	return err
}

func (e *liveEntry) read(ctx context.Context, bidderID string) (Snapshot, error) {
	if err := e.lockLoaded(ctx); err != nil {
		return Snapshot{}, err
	}
	defer e.mu.Unlock()
	if e.memo == nil {
		e.memo = new(Memo)
	}
	snapshot := Snapshot{Auction: e.stream.Auction.Auction, Memo: e.memo}
	if bidderID != "" {
		snapshot.Bidder = e.stream.Auction.Ledger[bidderID]
	}
	return snapshot, nil
}

func (e *liveEntry) observe(ctx context.Context, observer *func(Change)) error {
	if err := e.lockLoaded(ctx); err != nil {
		return err
	}
	defer e.mu.Unlock()
	e.observers = append(e.observers, observer)
	(*observer)(Change{After: e.stream.Auction})
	return nil
}

func (e *liveEntry) forget(observer *func(Change)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.observers = slices.DeleteFunc(e.observers, func(o *func(Change)) bool { return o == observer })
}

// nextChange returns a channel that closes when the entry next changes.
func (e *liveEntry) nextChange() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.changed == nil {
		e.changed = make(chan struct{})
	}
	return e.changed
}

// startLoad reports whether the caller is to load the entry, which nobody else is doing.
func (e *liveEntry) startLoad() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loading != nil {
		return false
	}
	e.loading = make(chan struct{})
	return true
}

// finishLoad takes what a load gave, and returns the entry's weight.
func (e *liveEntry) finishLoad(stream *eventlog.Stream, err error) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	waiting := e.waiting
	close(e.loading)
	e.loading, e.waiting, e.stream, e.err = nil, nil, stream, err
	if err != nil {
		e.stream = nil
	} else if stream.Auction != nil {
		e.tell(Change{After: stream.Auction})
	}
	e.fold(waiting)
	return e.weight()
}

// apply takes the next records of the entry's stream, and returns its weight.
func (e *liveEntry) apply(records []eventlog.Record) (bytes int, failed bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.loading != nil {
		e.waiting = append(e.waiting, records...)
		return e.weight(), false
	}
	sound := e.err == nil
	e.fold(records)
	return e.weight(), sound && e.err != nil
}

func (e *liveEntry) fold(records []eventlog.Record) {
	for _, r := range records {
		if e.stream == nil || r.Sequence <= e.stream.Sequence {
			continue // the load was ahead of the follower
		}
		observed := e.stream.Auction != nil
		if e.err = e.stream.Apply(r); e.err != nil {
			e.stream = nil
		} else if observed {
			e.tell(Change{e.stream.Auction, r})
		}
	}
	e.memo = nil
	if e.changed != nil {
		close(e.changed)
		e.changed = nil
	}
}

func (e *liveEntry) tell(change Change) {
	for _, observer := range e.observers {
		(*observer)(change)
	}
}

// weight allows as much again for the memo as for the stream.
func (e *liveEntry) weight() int {
	if e.stream == nil {
		return 0
	}
	return 2 * e.stream.Bytes()
}

// holdsAuction is true during a load too, which may yet give one.
func (e *liveEntry) holdsAuction() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.loading != nil || e.stream != nil && e.stream.Auction != nil
}
