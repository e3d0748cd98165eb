package outbox

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	wsql "github.com/ThreeDotsLabs/watermill-sql/v3/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

const (
	// BatchEvents bounds a batch, which exceeds it by less than one commit.
	BatchEvents = 20_000

	// The next batch starts a while after this one did, the later the larger this one is. So a
	// lone event is handled at once, and under load batches grow and each row is written less often.
	periodPerEvent = 10 * time.Millisecond
	longestPeriod  = 150 * time.Millisecond

	// A patient consumer rests for as long as it worked on a batch with so many events of operators' commands.
	largeCommand = 200
	longestRest  = time.Second

	idlePoll      = time.Second
	retryInterval = 500 * time.Millisecond
)

// A subscription is one consumer on one node. The subscriber's loop and the handler take
// turns with it, never both at once.
type subscription struct {
	Consumer
	Config
	working context.Context
	session *session

	pass    pass
	bounds  bounds
	handled int64 // the end of the last batch that was handled here, or -1
}

// A pass is what one turn of the subscriber's loop found and did.
type pass struct {
	after, through int64
	ours           bool // this node moved the cursor last
	began          time.Time
	events         int
	commanded      int  // of those, how many an operator asked for
	cut            bool // short of the range that was claimed, by the bounds
	err            error
}

func newSubscription(working context.Context, config Config, consumer Consumer) *subscription {
	settings := config.Follower.log.PoolConfig().ConnConfig
	settings.RuntimeParams["application_name"] = eventlog.SessionPrefix(config.Node) + " " + consumer.Name
	return &subscription{Consumer: consumer, Config: config, working: working, session: newSession(working, settings), handled: -1}
}

// handle acknowledges every message. A Nack would have the subscriber send it again
// within the same transaction, on top of the failed attempt's writes. Rolling back makes
// the acknowledgement fail instead, and the next pass starts from the cursor.
func (s *subscription) handle(msg *message.Message) error {
	if s.pass.err = s.deliver(); s.pass.err != nil {
		tx, _ := wsql.TxFromContext(msg.Context())
		_ = tx.Rollback()
	}
	return nil
}

func (s *subscription) deliver() error {
	ctx, cancel := context.WithTimeout(s.working, batchTimeout)
	defer cancel()
	p := &s.pass
	p.began = time.Now()
	commits, err := s.Follower.readWithin(ctx, p.after, p.through, s.bounds.bytes())
	if err != nil {
		return err
	}
	last := commits[len(commits)-1].Number
	p.through, p.cut = last, last < p.through
	defer func() { s.bounds.learn(time.Since(p.began)) }()
	for _, commit := range commits {
		p.events += len(commit.Records)
		for i := 0; s.Patient && i < len(commit.Records); i++ {
			if domain.CauseOf(commit.Records[i].Event).ReceivedAt != 0 {
				p.commanded++
			}
		}
	}
	return s.session.native(func(conn *pgx.Conn) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		if conn.PgConn().TxStatus() != 'T' {
			return errors.New("the transaction was abandoned")
		}
		return s.Handle(ctx, Batch{p.after, p.through, commits, conn, p.ours && p.after == s.handled})
	})
}

// pacer is the BackoffManager.
type pacer struct{ *subscription }

// HandleError does its own waiting, since a commit must be able to cut that short.
func (s pacer) HandleError(_ watermill.LoggerAdapter, noMessage bool, err error) time.Duration {
	if s.working.Err() != nil {
		return idlePoll // and the handler may still be running
	}
	p := s.pass
	s.pass = pass{}
	if p.err != nil {
		err = p.err
	}
	switch {
	case err != nil:
		s.Logger.Error("a consumer of the outbox failed, and will try again", "consumer", s.Name, "after", p.after, "error", err)
		s.handled = -1
		s.session.hangUp()
		if s.Await != nil {
			s.Await(s.working)
		}
		return retryInterval
	case noMessage && s.Follower.Head() > p.after:
		return longestPeriod // another node is at work
	case noMessage:
		s.awaitCommit(p.after)
	default:
		if p.commanded >= largeCommand && s.Busy != nil && s.Busy() {
			clock.Sleep(s.working, min(longestRest, time.Since(p.began)))
		}
		if s.handled = p.through; p.events < BatchEvents && !p.cut {
			clock.Sleep(s.working, min(longestPeriod, time.Duration(p.events)*periodPerEvent)-time.Since(p.began))
			s.awaitCommit(p.through)
		}
	}
	if s.GiveWay != nil && !s.Urgent {
		s.GiveWay(s.working)
	}
	return 0
}

func (s *subscription) awaitCommit(after int64) {
	ctx, cancel := context.WithTimeout(s.working, idlePoll)
	defer cancel()
	_, _ = s.Follower.Wait(ctx, after)
}
