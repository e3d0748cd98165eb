package notices

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/machine"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// ConsumerName is the consumer group that stores notices. A rebuild leaves its cursor alone.
const ConsumerName = "notices"

// A Forward passes notices on within the transaction that stores them. It must not keep the list,
// in which each bidder's notices are in order.
type Forward func(ctx context.Context, tx *pgx.Conn, list []Derived) error

type consumer struct {
	states  *states
	forward Forward
	logger  *slog.Logger

	list    []Notice // these two are kept between batches only for their memory
	derived []Derived
}

// NewConsumer returns the consumer that fills the inboxes. Notices commit together with its
// cursor, so each is stored and forwarded once.
func NewConsumer(log *eventlog.Log, forward Forward, logger *slog.Logger) outbox.Consumer {
	c := &consumer{states: newStates(log, machine.Caches().Notices), forward: forward, logger: logger}
	return outbox.Consumer{Name: ConsumerName, Handle: c.handle}
}

func (c *consumer) handle(ctx context.Context, batch outbox.Batch) error {
	streams, err := c.states.before(ctx, batch)
	if err != nil {
		return err
	}
	defer c.states.keep(streams)

	c.list, c.derived = c.list[:0], c.derived[:0]
	crowds := map[uuid.UUID]int{}
	for _, commit := range batch.Commits {
		first := len(c.list)
		for _, r := range commit.Records {
			stream := streams[r.Stream]
			if stream == nil {
				continue
			}
			c.derive(stream, r)
			for i := len(c.derived); i < len(c.list); i++ {
				cause := causeOf(r, stream.Auction)
				c.derived = append(c.derived, Derived{Position: Position{commit.Number, int32(i - first)}, cause: cause})
				crowds[cause]++
			}
		}
	}
	if len(c.list) == 0 {
		return nil
	}
	for i := range c.derived {
		c.derived[i].Notice, c.derived[i].Crowd = &c.list[i], crowds[c.derived[i].cause]
	}
	if err := store(ctx, batch.Conn, c.derived); err != nil {
		return err
	}
	return c.forward(ctx, batch.Conn, c.derived)
}

// causeOf names the largest thing that could have given a record together with many others:
// the bidder whose bids are voided, the sale, or else the auction alone.
func causeOf(r eventlog.Record, auction *domain.State) uuid.UUID {
	switch e := r.Event.(type) {
	case *domain.BidVoided:
		return eventlog.BidderStream(e.BidderID)
	case *domain.BidPlaced:
		return r.Stream
	}
	return cmp.Or(auction.Terms.Lot.SaleID, r.Stream)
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
