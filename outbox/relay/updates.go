package relay

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/outbox"
)

const rememberedBytes = 24 << 20

// updates relays what watchers see: each lost lead and amendment, and otherwise an auction's last state in a batch.
type updates struct {
	*stream
	seat       func(auction uuid.UUID, bidderID string) string
	remembered *lru.Cache[uuid.UUID, *domain.Auction]
}

func newUpdates(s *stream, seat func(uuid.UUID, string) string) *updates {
	return &updates{s, seat, lru.New[uuid.UUID, *domain.Auction](rememberedBytes)}
}

func (u *updates) handle(ctx context.Context, batch outbox.Batch) error {
	if !batch.Continues {
		u.remembered.Clear()
		if err := u.resume(ctx); err != nil {
			return err
		}
	}
	auctions, err := u.statesBefore(ctx, batch.Commits)
	if err != nil {
		return err
	}
	posts, err := u.postsOf(fold(auctions, batch.Commits))
	if err != nil {
		return err
	}
	u.remember(auctions)
	budget, cancel := context.WithTimeout(ctx, sendBudget)
	defer cancel()
	return u.send(budget, posts)
}

// statesBefore has nil for a stream that is damaged, or is not an auction's.
func (u *updates) statesBefore(ctx context.Context, commits []eventlog.Commit) (map[uuid.UUID]*domain.Auction, error) {
	auctions := map[uuid.UUID]*domain.Auction{}
	var cold []uuid.UUID
	var sequences []int32
	for _, r := range records(commits) {
		if _, seen := auctions[r.Stream]; seen {
			continue
		}
		auction, _ := u.remembered.Get(r.Stream)
		if _, created := r.Event.(*domain.AuctionCreated); created {
			auction = &domain.Auction{ID: r.Stream}
		} else if auction == nil || auction.Sequence != r.Sequence-1 {
			auction, cold, sequences = nil, append(cold, r.Stream), append(sequences, int32(r.Sequence-1))
		}
		auctions[r.Stream] = auction
	}
	if len(cold) == 0 {
		return auctions, nil
	}
	streams, err := u.log.LoadEachAt(ctx, cold, sequences)
	for _, s := range streams {
		if s.Err == nil && s.Auction != nil {
			auctions[s.ID] = new(s.Auction.Auction)
		}
	}
	return auctions, err
}

func (u *updates) remember(auctions map[uuid.UUID]*domain.Auction) {
	for id, auction := range auctions {
		if auction != nil {
			u.remembered.Put(id, auction, eventlog.AuctionBytes(auction))
		}
	}
	u.remembered.Trim(nil)
}

type change struct {
	view.Change
	position
	record *eventlog.Record
}

// fold evolves the auctions, and returns the changes that a watcher could be waiting for.
func fold(auctions map[uuid.UUID]*domain.Auction, commits []eventlog.Commit) (changes []change) {
	for at, r := range records(commits) {
		auction := auctions[r.Stream]
		if _, damaged := r.Event.(*eventlog.Damaged); damaged || auction == nil {
			delete(auctions, r.Stream)
			continue
		}
		before := *auction
		auction.Evolve(r.Event, r.Time)
		if c, seen := view.ChangeOf(&before, auction, r.Event); seen && before.Public() {
			c.Progress.ServerTime = r.Time
			changes = append(changes, change{c, at, r})
		}
	}
	return changes
}

func (u *updates) postsOf(changes []change) (posts []post, _ error) {
	superseded := map[uuid.UUID]bool{}
	for _, c := range slices.Backward(changes) {
		id, update := c.Progress.ID, Update{Auction: c.Progress, Amended: c.Listing != nil}
		if c.Outbid != "" {
			update.Outbid = u.seat(id, c.Outbid)
		} else if superseded[id] && !update.Amended {
			continue
		}
		superseded[id] = true
		payload, err := json.Marshal(&update)
		if err != nil {
			return nil, err
		}
		posts = append(posts, post{c.position, c.record, WatchSubject + id.String(), payload})
	}
	slices.Reverse(posts)
	return posts, nil
}
