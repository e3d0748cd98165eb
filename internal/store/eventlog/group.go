package eventlog

import (
	"fmt"

	"github.com/google/uuid"

	"outcry/domain"
)

// A Group is events of any number of streams that are committed together.
// The zero value is empty and ready.
type Group struct {
	entries []entry
	data    []byte // the entries' stored forms, end to end
	appends []appended
	index   map[uuid.UUID]int // into appends
	keys    map[Key]int       // into entries

	encoded   map[domain.Event][]byte // see Expect
	blocks    map[string]block
	takeDowns map[uuid.UUID]takeDown
	snapshots map[snapshotKey]snapshot

	Rows
}

// Rows are what a group changes in the tables beside the events.
type Rows struct {
	Timers      map[uuid.UUID]domain.Instant // 0 removes one
	ExternalIDs map[string]ExternalID        // to be taken
	Freed       []ExternalID                 // by slices that are thrown away
	Staged      []StagedSlice
	Unstaged    []SliceKey
	Effects     map[uuid.UUID]Effect // by request
}

// An ExternalID is an auction's claim: the host's id for it, or the succession to the auction that it relists.
type ExternalID struct {
	ID     string
	Stream uuid.UUID
}

type entry struct {
	Record
	key    Key    // zero unless it is a bid
	data   []byte // its stored form, within the group's
	append int
}

// appended is one stream's share of a group: from the head that it must follow to the new one.
type appended struct {
	stream      uuid.UUID
	after, last head
}

// Len counts the group's events.
func (g *Group) Len() int { return len(g.entries) }

// Append gives an event its sequence and hash, and applies it to the stream. The stream
// is then ahead of the database: throw it away unless the group is committed.
func (g *Group) Append(s *Stream, event domain.Event, at domain.Instant) (Record, error) {
	e := entry{Record: Record{Stream: s.ID, Sequence: s.Sequence + 1, Time: at, Event: event}}
	data, err := g.encode(event, at)
	if err != nil {
		return Record{}, fmt.Errorf("encode %s: %w", event.Type(), err)
	}
	g.data, e.data = data, data[len(g.data):]
	e.Hash = s.Chain.next(e.Record, e.data)
	e.append = g.appendTo(s, head{e.Sequence, e.Hash})

	due := s.Due()
	if err := s.Apply(e.Record); err != nil {
		return Record{}, err
	}
	if now := s.Due(); now != due && (due == 0 || now < due) {
		g.SetTimer(s.ID, now)
	}
	g.derive(s, &e)
	g.entries = append(g.entries, e)
	if s.wantsSnapshot(event) {
		state, err := s.snapshot()
		if err != nil {
			return Record{}, fmt.Errorf("take a snapshot: %w", err)
		}
		key := snapshotKey{s.ID, s.Sequence / eraLength}
		put(&g.snapshots, key, snapshot{key, s.Sequence, state})
	}
	return e.Record, nil
}

// encode returns the group's data with an event's stored form added.
func (g *Group) encode(event domain.Event, at domain.Instant) ([]byte, error) {
	if g.encoded != nil && g.encoded[event] != nil {
		return append(g.data, g.encoded[event]...), nil
	}
	return encode(g.data, event, at)
}

func (g *Group) appendTo(s *Stream, last head) int {
	i, found := g.index[s.ID]
	if !found {
		i = len(g.appends)
		put(&g.index, s.ID, i)
		g.appends = append(g.appends, appended{stream: s.ID, after: head{s.Sequence, s.Chain.Last}})
	}
	g.appends[i].last = last
	return i
}

// derive notes the rows that the write side keeps beside an event.
func (g *Group) derive(s *Stream, e *entry) {
	if attempt := AttemptOf(e.Event); attempt != nil {
		e.key = KeyOf(e.Stream, attempt.BidderID, attempt.IdempotencyKey)
		put(&g.keys, e.key, len(g.entries))
	}
	if claim := domain.ClaimOf(e.Event); claim != "" {
		put(&g.ExternalIDs, claim, ExternalID{claim, e.Stream})
	}
	switch event := e.Event.(type) {
	case *domain.AuctionTakenDown, *domain.AuctionErased:
		put(&g.takeDowns, s.ID, takeDown{s.ID, s.Auction.Terms.Lot.SaleID, s.Auction.ErasedAt != 0})
	case *domain.BidderBlocked:
		row := block{bidderID: event.BidderID, blocked: true, voiding: g.blocks[event.BidderID].voiding}
		if event.VoidBids {
			row.voiding = e.Sequence
		}
		put(&g.blocks, event.BidderID, row)
	case *domain.BidderUnblocked:
		put(&g.blocks, event.BidderID, block{bidderID: event.BidderID})
	}
}

// SetTimer stores when a stream is next due, or removes its timer for 0. Append does so
// by itself whenever the stored timer would otherwise be late or of no use.
func (g *Group) SetTimer(stream uuid.UUID, due domain.Instant) { put(&g.Timers, stream, due) }

// FindKey returns the group's bid with this key.
func (g *Group) FindKey(key Key) (Record, bool) {
	i, found := g.keys[key]
	if !found {
		return Record{}, false
	}
	return g.entries[i].Record, true
}

// EventsOf returns the group's events of one stream.
func (g *Group) EventsOf(stream uuid.UUID) (events []domain.Event) {
	if _, found := g.index[stream]; found {
		for i := range g.entries {
			if e := &g.entries[i]; e.Stream == stream {
				events = append(events, e.Event)
			}
		}
	}
	return events
}

// Records returns the group's events as a Commit holds them.
func (g *Group) Records() []Record {
	records := make([]Record, len(g.entries))
	for place, i := range g.order() {
		records[place] = g.entries[i].Record
	}
	return records
}

// Decided yields the group's events in the order of their appending, each with its key if it is a bid.
func (g *Group) Decided(yield func(Record, Key) bool) {
	for i := range g.entries {
		if !yield(g.entries[i].Record, g.entries[i].key) {
			return
		}
	}
}

// order returns the indexes of the entries, stream by stream.
func (g *Group) order() []int {
	next, total := make([]int, len(g.appends)), 0
	for i := range g.appends {
		next[i], total = total, total+int(g.appends[i].last.sequence-g.appends[i].after.sequence)
	}
	order := make([]int, total)
	for i := range g.entries {
		stream := g.entries[i].append
		order[next[stream]] = i
		next[stream]++
	}
	return order
}

// Reset empties the group and keeps its larger buffers for the next.
func (g *Group) Reset() {
	const largestKept = 1 << 14
	if len(g.entries) > largestKept {
		*g = Group{}
	}
	clear(g.entries)
	clear(g.index)
	clear(g.keys)
	*g = Group{entries: g.entries[:0], data: g.data[:0], appends: g.appends[:0], index: g.index, keys: g.keys}
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
