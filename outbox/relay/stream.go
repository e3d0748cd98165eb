package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	wmnats "github.com/ThreeDotsLabs/watermill-nats/v2/pkg/nats"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"outcry/internal/store/eventlog"
)

const (
	// sendTimeout bounds a wait for NATS, and sendBudget all the waits of one batch, since the cursor's transaction is
	// open meanwhile. A batch that runs out is given again, and goes on from where the stream stands.
	sendTimeout = 2 * time.Second
	sendBudget  = 5 * time.Second

	runLength = 256 // messages to one acknowledgement

	originHeader = "Outcry-Origin"
	originFormat = "%d %d %s %d %s"
)

// A post is a message, and the record that it came from.
type post struct {
	at      eventlog.Position
	record  *eventlog.Record
	subject string
	payload []byte
}

// A stream appends to a JetStream stream the way the event log is appended to: each message names the sequence that it
// expects to follow, and the stream's last message says how far the outbox has been sent. So there is no duplicate
// after however long an outage, where JetStream's own window would have passed. And only the last message of a run
// needs an acknowledgement, since it is stored only if all before it were.
type stream struct {
	conn   *nats.Conn
	js     jetstream.JetStream
	log    *eventlog.Log
	config jetstream.StreamConfig

	unconfirmed, confirmed message.Publisher

	// These hold only while batch follows batch without a failure.
	sequence uint64
	sent     eventlog.Position
	limit    int64 // on a message's size: the lower of the server's and the stream's own
}

func newStream(conn *nats.Conn, log *eventlog.Log, name, subject string, age time.Duration) (*stream, error) {
	config := jetstream.StreamConfig{Name: name, Subjects: []string{subject + "*"}, MaxAge: age}
	publisher := func(js wmnats.JetStreamConfig) (*wmnats.Publisher, error) {
		return wmnats.NewPublisherWithNatsConn(conn, wmnats.PublisherPublishConfig{
			Marshaler: &wmnats.NATSMarshaler{}, SubjectCalculator: wmnats.DefaultSubjectCalculator, JetStream: js,
		}, nil)
	}
	js, jsErr := jetstream.New(conn)
	unconfirmed, coreErr := publisher(wmnats.JetStreamConfig{Disabled: true})
	confirmed, err := publisher(wmnats.JetStreamConfig{ConnectOptions: []nats.JSOpt{nats.MaxWait(sendTimeout)}})
	s := &stream{conn: conn, js: js, log: log, config: config, unconfirmed: unconfirmed, confirmed: confirmed}
	return s, errors.Join(jsErr, coreErr, err)
}

// resume finds where the stream stands, having made it if need be.
func (s *stream) resume(ctx context.Context) error {
	if !s.conn.IsConnected() {
		return errors.Join(errors.New("NATS is out of reach"), s.conn.LastError())
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	stored, err := s.js.Stream(ctx, s.config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stored, err = s.js.CreateStream(ctx, s.config)
	}
	if err != nil {
		return fmt.Errorf("open the NATS stream %s: %w", s.config.Name, err)
	}
	s.limit = s.conn.MaxPayload()
	if own := int64(stored.CachedInfo().Config.MaxMsgSize); own > 0 {
		s.limit = min(s.limit, own)
	}
	state := stored.CachedInfo().State
	s.sequence, s.sent = state.LastSeq, eventlog.Position{}
	if state.Msgs == 0 {
		return nil
	}
	last, err := stored.GetMsg(ctx, state.LastSeq)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read the end of the NATS stream %s: %w", s.config.Name, err)
	}
	s.sent, err = s.positionOf(ctx, last.Header.Get(originHeader))
	return err
}

// positionOf is zero for a message that is not from this history, as after a restore: its commit's number may since
// have gone to other events.
func (s *stream) positionOf(ctx context.Context, origin string) (eventlog.Position, error) {
	var p eventlog.Position
	var r eventlog.Record
	var id, hash string
	_, err := fmt.Sscanf(origin, originFormat, &p.Commit, &p.Place, &id, &r.Sequence, &hash)
	if cmp.Or(err, r.Stream.UnmarshalText([]byte(id)), r.Hash.UnmarshalText([]byte(hash))) != nil {
		return eventlog.Position{}, nil
	}
	if held, err := s.log.Holds(ctx, r); err != nil || !held {
		return eventlog.Position{}, err
	}
	return p, nil
}

// send appends those of the posts that the stream lacks.
func (s *stream) send(ctx context.Context, posts []post) error {
	posts = slices.DeleteFunc(posts, func(p post) bool {
		return cmp.Or(cmp.Compare(p.at.Commit, s.sent.Commit), cmp.Compare(p.at.Place, s.sent.Place)) <= 0
	})
	for run := range slices.Chunk(posts, runLength) {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, p := range run {
			publisher := s.unconfirmed
			if i == len(run)-1 {
				publisher = s.confirmed
			}
			if err := publisher.Publish(p.subject, p.message(s.sequence)); err != nil {
				return fmt.Errorf("publish to the NATS stream %s: %w", s.config.Name, err)
			}
			s.sequence, s.sent = s.sequence+1, p.at
		}
	}
	return nil
}

func (p post) message(follows uint64) *message.Message {
	r := p.record
	m := message.NewMessage(r.Stream.String()+":"+strconv.FormatInt(r.Sequence, 10), p.payload)
	m.Metadata.Set(nats.ExpectedLastSeqHdr, strconv.FormatUint(follows, 10))
	m.Metadata.Set(originHeader, fmt.Sprintf(originFormat, p.at.Commit, p.at.Place, r.Stream, r.Sequence, r.Hash))
	return m
}
