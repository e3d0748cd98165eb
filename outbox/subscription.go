package outbox

import (
	"context"
	"errors"
	"time"

	wsql "github.com/ThreeDotsLabs/watermill-sql/v3/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"

	"outcry/internal/store/eventlog"
)

// rolledBackKey marks, in its metadata, a message whose transaction is over.
const rolledBackKey = "rolled_back"

// A subscription is one consumer on one node. The subscriber's loop and the handler take
// turns with it, never both at once.
type subscription struct {
	Consumer
	Config
	working context.Context
	session *session
	conn    *pgx.Conn // the session's, while a message is handled

	pace    pace
	bounds  bounds
	handled int64 // the end of the last batch that was handled here, or -1
}

func newSubscription(working context.Context, config Config, consumer Consumer) *subscription {
	settings := config.Follower.log.PoolConfig().ConnConfig
	settings.RuntimeParams["application_name"] = eventlog.SessionPrefix(config.Node) + " " + consumer.Name
	session := newSession(working, settings)
	return &subscription{Consumer: consumer, Config: config, working: working, session: session, handled: -1}
}

// inTransaction is middleware that gives a message one try, in the transaction that holds the cursor.
//
// The router logs an error and answers it with a Nack. The subscriber then sends a copy of the message within the same
// transaction, where a second try would land on top of the first one's writes and keep the cursor from other nodes. So
// a failure rolls the transaction back, and the copy is acknowledged untried. That cannot move the cursor, and the
// subscriber's next turn starts from there. For the same reason, watermill's Retry does not fit.
func (s *subscription) inTransaction(next message.HandlerFunc) message.HandlerFunc {
	return func(msg *message.Message) ([]*message.Message, error) {
		if msg.Metadata.Get(rolledBackKey) != "" {
			return nil, nil
		}
		err := s.session.native(func(conn *pgx.Conn) (err error) {
			if conn.PgConn().TxStatus() != 'T' {
				return errors.New("the transaction was abandoned")
			}
			s.conn = conn
			_, err = next(msg)
			return err
		})
		if err != nil {
			tx, _ := wsql.TxFromContext(msg.Context())
			_ = tx.Rollback()
			msg.Metadata.Set(rolledBackKey, "true")
		}
		return nil, err
	}
}

// handle gives the consumer as much of a message's range as the bounds allow, and cuts the range to that.
func (s *subscription) handle(msg *message.Message) error {
	began := time.Now()
	after, through := rangeOf(msg)
	commits, err := s.Follower.readWithin(msg.Context(), after, through, s.bounds.bytes())
	if err != nil {
		return err
	}
	last := commits[len(commits)-1].Number
	batch := Batch{After: after, Through: last, Commits: commits, Conn: s.conn, Continues: after == s.handled}
	setRange(msg, after, last)
	s.handled, s.pace = last, s.paceAfter(batch, began, last < through)
	defer func() { s.bounds.learn(time.Since(began)) }()
	return s.Handle(msg.Context(), batch)
}
