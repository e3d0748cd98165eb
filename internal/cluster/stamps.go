package cluster

import (
	"container/list"
	"math/bits"
	"sync"
	"time"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// Watermarks say, by partition, that nothing stamped earlier is still to be decided.
type Watermarks [eventlog.Partitions]domain.Instant

// Stamps gives requests their time of arrival and knows which are still unanswered.
// Stamping and registering are one step, so no watermark can pass a request unseen.
type Stamps struct {
	clock func() domain.Instant

	mu   sync.Mutex
	last domain.Instant // no stamp falls below an earlier stamp or watermark
	open list.List      // of *Ticket, the oldest first
}

// NewStamps returns stamps that read a clock.
func NewStamps(clock func() domain.Instant) *Stamps { return &Stamps{clock: clock} }

// A Ticket is a request's stamp. Until it is released, nothing that it could affect
// passes a deadline after that stamp.
type Ticket struct {
	ReceivedAt domain.Instant
	Issued     time.Time // on the monotonic clock, to bound how long it is held

	stamps     *Stamps
	place      *list.Element
	partitions eventlog.PartitionSet
}

// Issue stamps a request that has wholly arrived.
func (s *Stamps) Issue() *Ticket {
	t := &Ticket{Issued: time.Now(), stamps: s, partitions: eventlog.AllPartitions}
	s.mu.Lock()
	defer s.mu.Unlock()
	t.ReceivedAt, t.place = s.now(), s.open.PushBack(t)
	return t
}

func (s *Stamps) now() domain.Instant {
	s.last = max(s.last, s.clock())
	return s.last
}

// NotBefore keeps stamps from falling below an instant.
func (s *Stamps) NotBefore(floor domain.Instant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = max(s.last, floor)
}

// Narrow says which partitions the request turned out to concern.
func (t *Ticket) Narrow(partitions eventlog.PartitionSet) {
	t.stamps.mu.Lock()
	defer t.stamps.mu.Unlock()
	t.partitions = partitions
}

// Drop says that the request no longer concerns a partition.
func (t *Ticket) Drop(partition int) {
	t.stamps.mu.Lock()
	defer t.stamps.mu.Unlock()
	t.partitions &^= eventlog.PartitionSet(0).With(partition)
}

// Release says that the request is answered or given up. It may be called again.
func (t *Ticket) Release() {
	t.stamps.mu.Lock()
	defer t.stamps.mu.Unlock()
	t.stamps.open.Remove(t.place)
}

// Watermarks returns the stamp of each partition's oldest open ticket, or else the present.
func (s *Stamps) Watermarks() Watermarks {
	s.mu.Lock()
	defer s.mu.Unlock()
	var marks Watermarks
	unset := eventlog.AllPartitions
	mark := func(partitions eventlog.PartitionSet, at domain.Instant) {
		for rest := uint64(partitions & unset); rest != 0; rest &= rest - 1 {
			marks[bits.TrailingZeros64(rest)] = at
		}
		unset &^= partitions
	}
	for place := s.open.Front(); place != nil && unset != 0; place = place.Next() {
		ticket, _ := place.Value.(*Ticket)
		mark(ticket.partitions, ticket.ReceivedAt)
	}
	mark(unset, s.now())
	return marks
}

// Watermarks returns the lowest watermarks of all the nodes in a view, this one's being fresh.
//
// If a later view has come, it returns zeros, and the caller asks again with that. A block or a
// declared outage gives up its ticket once it is in the view, so an older view would miss it.
func (m *Member) Watermarks(view *View) Watermarks {
	own := m.Stamps.Watermarks()
	if m.View() != view {
		return Watermarks{}
	}
	return view.Lowest(own)
}
