package notices

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/eventlog"
	"outcry/outbox"
)

// ConsumerName is the consumer group that stores notices. A rebuild leaves its cursor alone.
const ConsumerName = "notices"

// A Forward passes notices on within the transaction that stores them. It must not keep the list.
type Forward func(ctx context.Context, tx *pgx.Conn, list []Notice) error

type consumer struct {
	states  *states
	forward Forward
	logger  *slog.Logger

	list   []Notice // these two are kept between batches only for their memory
	placed []placed
}

// NewConsumer returns the consumer that fills the inboxes. Notices commit together with its
// cursor, so each is stored and forwarded once.
func NewConsumer(log *eventlog.Log, forward Forward, logger *slog.Logger) outbox.Consumer {
	c := &consumer{states: newStates(log), forward: forward, logger: logger}
	return outbox.Consumer{Name: ConsumerName, Handle: c.handle}
}

func (c *consumer) handle(ctx context.Context, batch outbox.Batch) error {
	streams, err := c.states.before(ctx, batch)
	if err != nil {
		return err
	}
	defer c.states.keep(streams)

	c.list, c.placed = c.list[:0], c.placed[:0]
	for _, commit := range batch.Commits {
		first := len(c.list)
		for _, r := range commit.Records {
			c.derive(streams[r.Stream], r)
		}
		for i := first; i < len(c.list); i++ {
			c.placed = append(c.placed, placed{&c.list[i], Position{commit.Number, int32(i - first)}})
		}
	}
	if len(c.list) == 0 {
		return nil
	}
	if err := store(ctx, batch.Conn, c.placed); err != nil {
		return err
	}
	return c.forward(ctx, batch.Conn, c.list)
}

func (c *consumer) derive(stream *eventlog.Stream, r eventlog.Record) {
	var before domain.Lead
	if stream.Auction != nil {
		before = stream.Auction.Lead
	}
	if stream.Err == nil {
		stream.Err = cmp.Or(unstorable(r), stream.Apply(r))
	}
	switch {
	case stream.Err != nil && stream.Sequence != setAside:
		c.logger.Error("a stream is set aside, and gives no more notices", "stream", stream.ID, "error", stream.Err)
		stream.Sequence = setAside
	case stream.Err == nil && stream.Auction != nil:
		c.list = Append(c.list, before, r, stream.Auction)
	}
}

// unstorable finds damage that decodes, and would then fail every batch.
func unstorable(r eventlog.Record) error {
	if bid, ok := r.Event.(*domain.BidPlaced); ok {
		return domain.ValidateID("bidder_id", bid.BidderID)
	}
	return nil
}

// setAside is the sequence of a damaged stream that has been reported.
const setAside = -1
