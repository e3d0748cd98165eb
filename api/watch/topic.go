package watch

import (
	"context"
	"slices"
	"sync"

	"github.com/google/uuid"

	"outcry/internal/view"
)

// A topic is one auction and those who watch it. It keeps the latest state and no queue, so the cost of pushing does
// not grow with the rate of bids. Locks are taken in the order watcher, topic.
type topic struct {
	hub     *Hub
	id      uuid.UUID
	holders int // guarded by hub.mu

	following sync.Mutex
	stop      func()

	mu        sync.Mutex
	audience  []*subscription
	seats     map[string][]*subscription
	latest    view.Progress
	listing   *view.Listing // from the latest amendment
	listedAt  int64         // the sequence that listing is from
	lastLoss  *loss
	due       news
	pushing   bool
	attention chan struct{} // tells a resting pusher of an outbid
}

// A subscription is one watcher's place in a topic.
type subscription struct {
	watcher *Watcher
	topic   *topic
	seat    string
	since   int64 // the sequence of its snapshot
	index   int   // in topic.audience; guarded by topic.mu
	open    bool  // it has yet to hear of the close; guarded by watcher.mu
	ended   bool  // guarded by watcher.mu
}

// A loss is a lost lead. A watcher who is joining holds the loss that was last when they began, and so finds those that
// came while their snapshot was on its way. Losses that nobody holds are garbage.
type loss struct {
	seat     string
	sequence int64
	next     *loss
}

func newTopic(hub *Hub, id uuid.UUID) *topic {
	return &topic{
		hub: hub, id: id, lastLoss: &loss{}, seats: map[string][]*subscription{}, attention: make(chan struct{}, 1),
	}
}

func (t *topic) follow(ctx context.Context) (err error) {
	t.following.Lock()
	defer t.following.Unlock()
	if t.stop == nil {
		t.stop, err = t.hub.source.Follow(ctx, t.id, t.hear)
	}
	return err
}

// hear notes a change. One that is told twice, or after a later one, never takes the state back.
func (t *topic) hear(change view.Change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	sequence := change.Progress.Sequence
	if sequence > t.latest.Sequence {
		t.latest, t.due.update = change.Progress, true
	}
	if change.Listing != nil && sequence > t.listedAt {
		t.listing, t.listedAt = change.Listing, sequence
		t.due.update, t.due.amended = true, change.Listing
	}
	if change.Outbid != "" && sequence > t.lastLoss.sequence {
		t.noteLoss(&loss{seat: change.Outbid, sequence: sequence})
	}
	if len(t.audience) == 0 {
		t.due = news{}
	} else if !t.pushing {
		t.pushing = true
		t.hub.running.Go(t.push)
	}
}

func (t *topic) noteLoss(l *loss) {
	t.lastLoss.next, t.lastLoss = l, l
	if seated := t.seats[l.seat]; len(seated) > 0 {
		t.due.outbid = append(t.due.outbid, outbid{slices.Clone(seated), l.sequence, t.latest})
		select {
		case t.attention <- struct{}{}:
		default:
		}
	}
}

func (t *topic) mark() *loss {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.lastLoss
}

// join adds a subscription. It brings the snapshot up to date, and counts the leads that its bidder has lost since.
func (t *topic) join(s *subscription, snapshot *view.Auction, mark *loss) (lost int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for l := mark.next; l != nil; l = l.next {
		if l.seat == s.seat && l.sequence > snapshot.Sequence {
			lost++
		}
	}
	if t.listedAt > snapshot.Sequence {
		snapshot.Listing = *t.listing
	}
	if t.latest.Sequence > snapshot.Sequence {
		snapshot.Progress = t.latest
	}
	s.since, s.open, s.index = snapshot.Sequence, snapshot.Status.Open(), len(t.audience)
	t.audience = append(t.audience, s)
	if s.seat != "" {
		t.seats[s.seat] = append(t.seats[s.seat], s)
	}
	return lost
}

func (t *topic) leave(s *subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := len(t.audience) - 1
	t.audience[s.index] = t.audience[last]
	t.audience[s.index].index = s.index
	t.audience = slices.Delete(t.audience, last, last+1)
	t.seats[s.seat] = slices.DeleteFunc(t.seats[s.seat], func(other *subscription) bool { return other == s })
	if len(t.seats[s.seat]) == 0 {
		delete(t.seats, s.seat)
	}
}
