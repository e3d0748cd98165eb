package notices

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/machine"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
	"outcry/outbox/webhooks"
)

// ConsumerName is the consumer group that stores notices. A rebuild leaves its cursor alone.
const ConsumerName = "notices"

type consumer struct {
	fold  *outbox.Fold[*outbox.Auction]
	hooks *webhooks.Service

	list    []Notice // these two are kept between batches only for their memory
	derived []derived
}

// A derived notice is one of a batch, on its way to an inbox.
type derived struct {
	*Notice
	Position
	cause uuid.UUID
}

// NewConsumer returns the consumer that fills the inboxes and queues the webhooks. Both commit together with its
// cursor, so each notice is stored and queued once.
func NewConsumer(log *eventlog.Log, hooks *webhooks.Service, logger *slog.Logger) outbox.Consumer {
	source := outbox.Auctions(log, outbox.WithLedger, mayNotify)
	fold := outbox.NewFold(source, machine.Caches().Notices, logger.With("consumer", ConsumerName))
	return outbox.Consumer{Name: ConsumerName, Handle: (&consumer{fold: fold, hooks: hooks}).handle}
}

// mayNotify is false for events that give no notice, whatever the state. Among them are all that an
// import, or the publishing, pausing or moving of a sale, adds to each of its many lots.
func mayNotify(event domain.Event) bool {
	switch event.(type) {
	case *domain.AuctionCreated, *domain.AuctionAmended, *domain.AuctionPublished, *domain.AuctionStarted,
		*domain.AuctionPaused, *domain.AuctionResumed, *domain.AuctionRescheduled, *domain.AuctionExtended,
		*domain.BidRejected:
		return false
	}
	return true
}

func (c *consumer) handle(ctx context.Context, batch outbox.Batch) error {
	c.list, c.derived = c.list[:0], c.derived[:0]
	if _, err := c.fold.Run(ctx, batch, c.derive); err != nil || len(c.list) == 0 {
		return err
	}
	for i := range c.derived {
		c.derived[i].Notice = &c.list[i] // only now, since the list moves as it grows
	}
	if err := store(ctx, batch.Conn, c.derived); err != nil {
		return err
	}
	return queueWebhooks(ctx, batch.Conn, c.hooks, c.derived)
}

func (c *consumer) derive(step *outbox.Step[*outbox.Auction]) {
	c.list = Append(c.list, &step.Before, *step.Record, step.After.State())
	for i := len(c.derived); i < len(c.list); i++ {
		at := Position{Commit: step.Position.Commit}
		if i > 0 && c.derived[i-1].Commit == at.Commit {
			at.Place = c.derived[i-1].Place + 1
		}
		c.derived = append(c.derived, derived{Position: at, cause: causeOf(step.Record, step.After.State())})
	}
}

// causeOf names the largest thing that could have given a record together with many others:
// the bidder whose bids are voided, the sale, or else the auction alone.
func causeOf(r *eventlog.Record, auction *domain.State) uuid.UUID {
	switch e := r.Event.(type) {
	case *domain.BidVoided:
		return eventlog.BidderStream(e.BidderID)
	case *domain.BidPlaced:
		return r.Stream
	}
	return cmp.Or(auction.Terms.Lot.SaleID, r.Stream)
}

// queueWebhooks leaves out what no endpoint wants, and all but the latest of a bidder's
// outbid notices on an auction. Each bidder's notices are in order.
func queueWebhooks(ctx context.Context, tx *pgx.Conn, hooks *webhooks.Service, list []derived) error {
	wanting, err := hooks.EndpointsByType(ctx, tx)
	if err != nil || len(wanting) == 0 {
		return err
	}
	crowds := map[uuid.UUID]int{}
	for _, n := range list {
		crowds[n.cause]++
	}
	type lostLead struct {
		auction uuid.UUID
		bidder  string
	}
	told := map[lostLead]bool{}
	var queue []webhooks.Notice
	for _, n := range slices.Backward(list) {
		endpoints, lead := wanting[n.Type], lostLead{n.AuctionID, n.BidderID}
		if len(endpoints) == 0 || n.Type == Outbid && told[lead] {
			continue
		}
		message := n.Message()
		out := webhooks.Notice{
			ID: message.ID, DeliveryID: message.ID, Type: n.Type, Sequence: n.Sequence,
			Crowd: crowds[n.cause], Endpoints: endpoints,
		}
		if n.Type == Outbid {
			told[lead], out.DeliveryID = true, uuid.NewSHA1(n.AuctionID, []byte(n.BidderID))
		}
		if out.Payload, err = json.Marshal(message); err != nil {
			return fmt.Errorf("encode notice %s: %w", message.ID, err)
		}
		queue = append(queue, out)
	}
	return hooks.Enqueue(ctx, tx, queue)
}
