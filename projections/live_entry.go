package projections

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A liveEntry is one auction in memory, under its cache's lock. It is in the cache before its load
// starts, so each commit is either early enough for the load to read or is handed to the entry.
type liveEntry struct {
	id        uuid.UUID
	pins      int
	loading   bool
	waiting   []eventlog.Record // that came during the load
	stream    *eventlog.Stream  // nil before the first load, and with err
	err       error
	memo      *Memo
	changed   chan struct{} // closes when a load ends or records come; nil if nobody waits for that
	observers []*func(Change)
}

func (e *liveEntry) holdsAuction() bool { return e.stream != nil && e.stream.Auction != nil }

func (e *liveEntry) snapshot(bidderID string) (Snapshot, error) {
	if e.err != nil {
		return Snapshot{}, e.err
	}
	if !e.holdsAuction() {
		return Snapshot{}, domain.ErrNoAuction
	}
	if e.memo == nil {
		e.memo = new(Memo)
	}
	return Snapshot{Auction: e.stream.Auction.Auction, Bidder: e.stream.Auction.Ledger[bidderID], Memo: e.memo}, nil
}

func (e *liveEntry) finishLoad(stream *eventlog.Stream) {
	waiting := e.waiting
	e.loading, e.waiting, e.stream, e.err = false, nil, stream, stream.Err
	if e.err != nil {
		e.stream = nil
	} else if e.holdsAuction() {
		e.tell(Change{After: stream.Auction})
	}
	e.apply(waiting)
}

// apply takes the next records of the entry's stream.
func (e *liveEntry) apply(records []eventlog.Record) {
	if e.loading {
		e.waiting = append(e.waiting, records...)
		return
	}
	for _, r := range records {
		if e.stream == nil || r.Sequence <= e.stream.Sequence {
			continue // the load was ahead of the follower
		}
		if e.err = e.stream.Apply(r); e.err != nil {
			e.stream = nil
		} else {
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
