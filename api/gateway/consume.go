package gateway

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"outcry/internal/platform/clock"
	"outcry/outbox/relay"
)

const (
	attachInterval = 200 * time.Millisecond
	quietCheck     = time.Second // how long a silence lasts before it is checked
	askTimeout     = 3 * time.Second
)

var errMissed = errors.New("messages may have been missed")

// A reader keeps a feed's place in the stream of updates, across outages of NATS.
type reader struct {
	*feed
	js      jetstream.JetStream
	created time.Time // of the stream that next counts in
	next    uint64    // 0 until the first attempt that NATS answers
}

func (r *reader) run(ctx context.Context) {
	for logged := ""; ; {
		err := r.read(ctx)
		awaitingFirst := errors.Is(err, jetstream.ErrStreamNotFound)
		if awaitingFirst { // The relay makes the stream when it has something to say, and all of that will be news.
			r.next = 1
		} else if ctx.Err() == nil && (r.attached.Load() || err.Error() != logged) {
			logged = err.Error()
			r.logger.Warn("not reading the NATS stream; trying again",
				"stream", relay.WatchStream, "error", errors.Join(err, r.conn.LastError()))
		}
		r.become(awaitingFirst)
		if !clock.Sleep(ctx, attachInterval) {
			return
		}
	}
}

// become doubts every auction at the end of a break: a crash of NATS can lose messages, and reuse their sequences.
func (r *reader) become(attached bool) {
	if was := r.attached.Swap(attached); attached && !was {
		r.doubtAll()
	}
}

// read returns when it can no longer be sure of every message.
func (r *reader) read(ctx context.Context) error {
	reconnects := r.conn.Stats().Reconnects
	consumer, err := r.attach(ctx)
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	r.become(true)

	for received := uint64(0); ; {
		message, err := messages.Next(jetstream.NextMaxWait(quietCheck))
		if errors.Is(err, nats.ErrTimeout) {
			err = r.checkSilence(ctx, consumer, reconnects)
		} else if err == nil {
			received++
			err = r.take(message, received)
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) attach(ctx context.Context) (jetstream.Consumer, error) {
	if !r.conn.IsConnected() {
		return nil, errCutOff
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	stream, err := r.js.Stream(ctx, relay.WatchStream)
	if err != nil {
		return nil, err
	}
	info := stream.CachedInfo()
	switch replaced := !r.created.IsZero() && !r.created.Equal(info.Created); {
	case r.next == 0:
		r.next = info.State.LastSeq + 1
	case replaced, r.next > info.State.LastSeq+1, r.next < info.State.FirstSeq:
		r.next = max(1, info.State.FirstSeq)
	}
	r.created = info.Created
	return stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.next, AckPolicy: jetstream.AckNonePolicy,
		MemoryStorage: true, Replicas: 1, InactiveThreshold: 30 * time.Second,
	})
}

// checkSilence tells a quiet stream from a lost one.
func (r *reader) checkSilence(ctx context.Context, consumer jetstream.Consumer, reconnects uint64) error {
	if !r.conn.IsConnected() || r.conn.Stats().Reconnects != reconnects {
		return errMissed
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	_, err := consumer.Info(ctx)
	return err
}

func (r *reader) take(message jetstream.Msg, received uint64) error {
	about, err := message.Metadata()
	if err != nil {
		return err
	}
	if about.Sequence.Consumer != received {
		return errMissed
	}
	if about.Sequence.Stream > r.next { // Those between have expired.
		r.doubtAll()
	}
	r.next = about.Sequence.Stream + 1

	id, _ := uuid.Parse(strings.TrimPrefix(message.Subject(), relay.WatchSubject)) // Nobody follows the nil id.
	auction := r.find(id)
	if auction == nil {
		return nil
	}
	var update relay.Update
	if err := json.Unmarshal(message.Data(), &update); err != nil {
		r.logger.Error("an update from NATS cannot be read", "auction", id, "error", err)
		r.doubt(id)
		return nil
	}
	if auction.hear(update); update.Amended {
		r.doubt(id)
	}
	return nil
}
