package gateway

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/clock"
)

const refreshInterval = 100 * time.Millisecond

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

// refresh fetches the doubted auctions one at a time, which keeps many gateways from swamping a node.
func (f *feed) refresh(ctx context.Context) {
	for clock.Sleep(ctx, refreshInterval) {
		f.mu.Lock()
		ids := slices.Collect(maps.Keys(f.stale))
		clear(f.stale)
		f.mu.Unlock()
		for i, id := range ids {
			if err := f.refreshOne(ctx, id); err != nil {
				f.doubt(ids[i:]...)
				clock.Sleep(ctx, time.Second)
				break
			}
		}
	}
}

func (f *feed) refreshOne(ctx context.Context, id uuid.UUID) error {
	auction := f.find(id)
	if auction == nil {
		return nil
	}
	snapshot, err := f.node.snapshot(ctx, id, "")
	switch {
	case err == nil:
		auction.correct(snapshot.Auction)
	case !errors.Is(err, domain.ErrNoAuction):
		return err
	}
	return nil
}
