// Package outbox hands the event log's commits, in order, to whatever follows it.
//
// A Consumer has a cursor in the database, runs on one node at a time under watermill's
// router, and commits its writes together with that cursor. A Follower has no cursor and
// runs on every node, for what lives in memory. Neither is ever waited for by a bid.
// A Fold gives a consumer each record between the states before and after it.
//
// It reads the event log, and writes only its cursors. It knows no read model.
package outbox

import (
	"context"
	"fmt"
	"iter"
	"log/slog"
	"math"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	wsql "github.com/ThreeDotsLabs/watermill-sql/v3/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/internal/store/eventlog"
)

const topic = "outbox"

// BatchEvents bounds a batch, which exceeds it by less than one commit.
const BatchEvents = 20_000

// A Consumer is given every commit once, in order.
type Consumer struct {
	// Name is its consumer group.
	Name string
	// FromNow starts a consumer that has never run at the outbox's end, not its start.
	FromNow bool
	// Urgent exempts it from Config.GiveWay.
	Urgent bool
	// Patient lets it fall behind a large command while Config.Busy holds, to leave the processors to bids.
	Patient bool
	// Handle is called by one goroutine at a time. After an error or a panic its writes are
	// rolled back, and it is given the same commits again, perhaps with later ones.
	Handle Handler
	// Await, if set, is called after a failure, with no transaction open. It returns when
	// another try is worth its cost, or when ctx ends.
	Await func(ctx context.Context)
}

// A Batch is the commits after one number and through another.
type Batch struct {
	After, Through int64
	Commits        []eventlog.Commit
	// Conn is inside the transaction that moves the cursor. It plans each statement once
	// and by index, so that a plan made for a small table still suits a large one.
	Conn *pgx.Conn
	// Continues says that the batch before this one was handled here and committed.
	// If not, whatever the handler remembers of earlier batches is void.
	Continues bool
}

// Records goes through the batch's records in the outbox's order.
func (b Batch) Records() iter.Seq2[eventlog.Position, *eventlog.Record] {
	return func(yield func(eventlog.Position, *eventlog.Record) bool) {
		for _, commit := range b.Commits {
			for i := range commit.Records {
				if !yield(eventlog.Position{Commit: commit.Number, Place: int64(i)}, &commit.Records[i]) {
					return
				}
			}
		}
	}
}

// Config says on which node consumers run.
type Config struct {
	Node     uuid.UUID // names their sessions, which other nodes end if this one freezes
	Follower *Follower // wakes them; it must be running too
	Logger   *slog.Logger
	// GiveWay, if set, is called between batches, and may hold the next one back for a while.
	GiveWay func(context.Context)
	// Busy, if set, reports whether commands are waiting on this node.
	Busy func() bool
}

const subscribeGrace = 5 * time.Second

// Run runs consumers, each on a connection of its own, until ctx ends. Every node runs
// them all, and they agree among themselves which does the work.
func Run(ctx context.Context, config Config, consumers ...Consumer) error {
	// A subscriber that gives up on a message commits its transaction all the same, which
	// would keep a handler's writes without the cursor. So it has no deadline to give up
	// at, and its transaction is abandoned before it is told to stop.
	never := time.Duration(math.MaxInt64)
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	routing, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer abandon()

	levels := map[slog.Level]slog.Level{slog.LevelInfo: slog.LevelDebug}
	logger := quietOnceDone{watermill.NewSlogLoggerWithLevelMapping(config.Logger, levels), working}
	router, err := message.NewRouter(message.RouterConfig{}, logger)
	if err != nil {
		return fmt.Errorf("make the outbox's router: %w", err)
	}
	defer context.AfterFunc(ctx, func() {
		select { // a router that is stopped while it subscribes leaves a goroutine behind
		case <-router.Running():
		case <-routing.Done():
		case <-time.After(subscribeGrace):
		}
		abandon()
		stop()
	})()

	for _, consumer := range consumers {
		s := newSubscription(working, config, consumer)
		defer s.session.close()
		subscriber, err := wsql.NewSubscriber(s.session, wsql.SubscriberConfig{
			ConsumerGroup: consumer.Name, AckDeadline: &never, ResendInterval: time.Nanosecond,
			SchemaAdapter: schema{s}, OffsetsAdapter: offsets{s}, BackoffManager: pacer{s},
		}, logger)
		if err != nil {
			return fmt.Errorf("subscribe %s: %w", consumer.Name, err)
		}
		// A panic must end inside inTransaction: database/sql would wait for ever to close the connection.
		router.AddConsumerHandler(consumer.Name, topic, subscriber, s.handle).
			AddMiddleware(s.inTransaction, middleware.Timeout(batchTimeout), middleware.Recoverer)
	}
	if err := router.Run(routing); err != nil && ctx.Err() == nil {
		return fmt.Errorf("run the outbox's consumers: %w", err)
	}
	return nil
}

// quietOnceDone keeps the transactions that a shutdown abandons out of the log.
type quietOnceDone struct {
	watermill.LoggerAdapter
	working context.Context
}

func (q quietOnceDone) Error(text string, err error, fields watermill.LogFields) {
	if q.working.Err() == nil {
		q.LoggerAdapter.Error(text, err, fields)
	}
}

func (q quietOnceDone) With(fields watermill.LogFields) watermill.LoggerAdapter {
	return quietOnceDone{q.LoggerAdapter.With(fields), q.working}
}
