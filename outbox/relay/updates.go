package relay

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/outbox"
)

const rememberedBytes = 24 << 20

// updates relays what watchers see: each lost lead and amendment, and otherwise an auction's last state in a batch.
type updates struct {
	*stream
	seat func(auction uuid.UUID, bidderID string) string
	fold *outbox.Fold[*outbox.Auction]
}

func newUpdates(s *stream, config Config) *updates {
	source := outbox.Auctions(config.Log, outbox.WithoutLedger, func(event domain.Event) bool {
		_, refused := event.(*domain.BidRejected)
		return !refused
	})
	fold := outbox.NewFold(source, rememberedBytes, config.Logger.With("consumer", WatchConsumer))
	return &updates{s, config.Seat, fold}
}

// A change is one that a watcher could be waiting for.
type change struct {
	view.Change
	at     eventlog.Position
	record *eventlog.Record
}

func (u *updates) handle(ctx context.Context, batch outbox.Batch) error {
	if !batch.Continues {
		if err := u.resume(ctx); err != nil {
			return err
		}
	}
	var changes []change
	_, err := u.fold.Run(ctx, batch, func(step *outbox.Step[*outbox.Auction]) {
		c, seen := view.ChangeOf(&step.Before, step.After.AsAuction(), step.Record.Event)
		if seen && step.Before.Public() {
			c.Progress.ServerTime = step.Record.Time
			changes = append(changes, change{c, step.Position, step.Record})
		}
	})
	if err != nil {
		return err
	}
	posts, err := u.postsOf(changes)
	if err != nil {
		return err
	}
	budget, cancel := context.WithTimeout(ctx, sendBudget)
	defer cancel()
	return u.send(budget, posts)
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
		posts = append(posts, post{c.at, c.record, WatchSubject + id.String(), payload})
	}
	slices.Reverse(posts)
	return posts, nil
}
