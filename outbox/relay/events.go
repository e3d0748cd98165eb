package relay

import (
	"context"
	"log/slog"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/outbox"
)

// headerRoom is more than a message's headers take of NATS's limit on its size.
const headerRoom = 512

// events relays every event, as the feed shows it to a host key.
type events struct {
	*stream
	logger *slog.Logger
}

func (e *events) handle(ctx context.Context, batch outbox.Batch) error {
	budget, cancel := context.WithTimeout(ctx, sendBudget)
	defer cancel()
	if !batch.Continues {
		if err := e.resume(budget); err != nil {
			return err
		}
		// This sends again what NATS acknowledged and then lost in a crash.
		if e.sent != (eventlog.Position{}) {
			if err := outbox.Replay(budget, e.log, batch.Conn, e.sent.Commit-1, batch.After, e.relay); err != nil {
				return err
			}
		}
	}
	return e.relay(budget, batch)
}

func (e *events) relay(ctx context.Context, batch outbox.Batch) error {
	var listings []eventlog.Record
	for _, r := range batch.Records() {
		if domain.HoldsContent(r.Event) {
			listings = append(listings, *r)
		}
	}
	veil, err := e.log.VeilFor(ctx, listings) // The relay may be behind a take-down, or be sending events again.
	if err != nil {
		return err
	}
	var posts []post
	for at, r := range batch.Records() {
		payload, err := e.encode(veil.Over(*r))
		if err != nil {
			return err
		}
		posts = append(posts, post{at, r, EventsSubject + r.Stream.String(), payload})
	}
	return e.send(ctx, posts)
}

// encode gives an event that NATS would refuse a null for its data, lest it stop all those after it.
func (e *events) encode(r eventlog.Record) ([]byte, error) {
	event, err := view.EventOf(r, auth.Caller{Role: auth.Host}.Audience())
	if err != nil {
		return nil, err
	}
	whole, err := json.Marshal(event)
	if err != nil || int64(len(whole)) <= e.limit-headerRoom {
		return whole, err
	}
	e.logger.Error("an event is over NATS's max_payload or its stream's max_msg_size, and goes without its data",
		"stream", r.Stream, "sequence", r.Sequence, "limit", e.limit)
	event.Data = jsontext.Value("null")
	return json.Marshal(event)
}
