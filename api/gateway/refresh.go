package gateway

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/clock"
)

const (
	refreshInterval = 100 * time.Millisecond
	pollInterval    = 500 * time.Millisecond
)

// doubt marks auctions to be fetched again: they were amended, or their messages may have been missed.
func (f *feed) doubt(ids ...uuid.UUID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, id := range ids {
		f.stale[id] = struct{}{}
	}
}

func (f *feed) doubtAll() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id := range f.followed {
		f.stale[id] = struct{}{}
	}
}

// hearing reports whether changes come over NATS, as far as the gateway can tell.
func (f *feed) hearing() bool { return f.ready() && !f.node.unrelayed.Load() }

// current is for watch.Hub.Guard.
func (f *feed) current() time.Time {
	if f.hearing() {
		return f.sureAt(time.Now())
	}
	return f.sureAt(time.Time{})
}

func (f *feed) sureAt(moment time.Time) time.Time {
	f.mu.Lock()
	defer f.mu.Unlock()
	if moment.After(f.sure) {
		f.sure = moment
	}
	return f.sure
}

// refresh fetches the doubted auctions. While nothing comes over NATS, all are doubted again and again.
func (f *feed) refresh(ctx context.Context) {
	for polled := time.Now(); clock.Sleep(ctx, refreshInterval); {
		polling := !f.hearing() && time.Since(polled) >= pollInterval
		if polling {
			polled = time.Now()
			f.doubtAll()
		}
		if err := f.refreshDoubted(ctx); err != nil {
			clock.Sleep(ctx, time.Second)
		} else if polling {
			f.sureAt(polled)
		}
	}
}

// refreshDoubted fetches one auction at a time, which keeps many gateways from swamping a node.
func (f *feed) refreshDoubted(ctx context.Context) error {
	f.mu.Lock()
	ids := slices.Collect(maps.Keys(f.stale))
	clear(f.stale)
	f.mu.Unlock()
	for i, id := range ids {
		auction := f.find(id)
		if auction == nil {
			continue
		}
		if snapshot, err := f.node.snapshot(ctx, id, ""); err == nil {
			auction.correct(snapshot.Auction)
		} else if !errors.Is(err, domain.ErrNoAuction) {
			f.doubt(ids[i:]...)
			return err
		}
	}
	return nil
}
