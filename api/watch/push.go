package watch

import (
	"slices"
	"sync"
	"time"

	"outcry/internal/platform/machine"
	"outcry/internal/view"
)

const (
	// UpdateInterval is the least time between an auction's updates. It is over a fifth of a second, so that uneven
	// delivery does not put six in one second.
	UpdateInterval = 220 * time.Millisecond

	leastShare = 1000 // watchers that are worth a goroutine of their own
)

// news is what a topic has yet to push.
type news struct {
	update  bool
	amended *view.Listing
	outbid  []outbid
}

type outbid struct {
	to       []*subscription
	sequence int64 // of the event that took the lead
	state    view.Progress
}

// push runs while the auction is busy: an update at once, then a rest, until a rest ends with nothing new. Being the
// topic's only sender keeps its messages in order.
func (t *topic) push() {
	var audience []*subscription
	rest := time.NewTimer(UpdateInterval)
	defer rest.Stop()
	for {
		t.mu.Lock()
		due, latest := t.due, t.latest
		t.due, t.pushing = news{}, due.update || due.outbid != nil
		audience = append(audience[:0], t.audience...)
		t.mu.Unlock()
		if !due.update && due.outbid == nil {
			return
		}
		t.sendOutbid(due.outbid)
		if due.update {
			latest.ServerTime = t.hub.source.Now()
			rest.Reset(UpdateInterval)
			t.sendUpdate(audience, latest, due.amended)
			t.sendOutbidUntil(rest.C)
		}
	}
}

func (t *topic) sendOutbidUntil(rested <-chan time.Time) {
	for {
		select {
		case <-rested:
			return
		case <-t.attention:
			t.mu.Lock()
			due := t.due.outbid
			t.due.outbid = nil
			t.mu.Unlock()
			t.sendOutbid(due)
		}
	}
}

func (t *topic) sendOutbid(due []outbid) {
	for _, o := range due {
		o.state.ServerTime = t.hub.source.Now()
		message := encodeState(KindOutbid, o.state, nil)
		for _, s := range o.to {
			s.deliver(o.sequence, message, nil)
		}
	}
}

func (t *topic) sendUpdate(audience []*subscription, state view.Progress, amended *view.Listing) {
	update := encodeState(KindUpdate, state, amended)
	var closed *frame
	if !state.Status.Open() {
		closed = encodeState(KindClosed, state, amended)
	}
	t.hub.encodings.Add(1)
	t.hub.pushes.Add(int64(len(audience)))
	sequence := state.Sequence
	if amended != nil {
		sequence++ // A gateway learns of a listing after its sequence, so a snapshot at that sequence may lack it.
	}
	share(audience, func(s *subscription) { s.deliver(sequence, update, closed) })
}

// share spreads a large audience over half of the cores. The other half are for bids.
func share(audience []*subscription, deliver func(*subscription)) {
	var senders sync.WaitGroup
	size := max(leastShare, len(audience)/max(1, machine.Cores/2)+1)
	for part := range slices.Chunk(audience, size) {
		senders.Go(func() {
			for _, s := range part {
				deliver(s)
			}
		})
	}
	senders.Wait()
}

// deliver sends what the snapshot did not hold. If closed is given, it goes in place of the message to a watcher who
// last saw the auction open.
func (s *subscription) deliver(sequence int64, message, closed *frame) {
	s.watcher.mu.Lock()
	defer s.watcher.mu.Unlock()
	if s.ended || sequence <= s.since {
		return
	}
	if closed != nil && s.open {
		message, s.open = closed, false
	}
	s.watcher.send(message)
}
