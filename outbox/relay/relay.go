// Package relay copies the outbox to NATS JetStream: events for the host's own consumers, and public updates for
// gateways. Each is a consumer of the outbox, so nothing waits for NATS but its cursor.
// It reads the event log, shows it only through package view, and writes no table.
package relay

import (
	"context"
	"errors"
	"log/slog"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// WatchConsumer names the consumer of the outbox that feeds gateways.
const WatchConsumer = "nats-watch"

// Config is what a Relay needs.
type Config struct {
	URL    string // one or more, with commas between
	Log    *eventlog.Log
	Seat   func(auction uuid.UUID, bidderID string) string
	Logger *slog.Logger
}

// A Relay is a connection to NATS and the consumers that publish on it.
type Relay struct {
	conn    *nats.Conn
	events  *events
	updates *updates
}

// Open does not wait for NATS.
func Open(config Config) (*Relay, error) {
	conn, err := Dial(config.URL, "outcry relay", config.Logger)
	if err != nil {
		return nil, err
	}
	toHost, hostErr := newStream(conn, config.Log, EventsStream, EventsSubject, eventsAge)
	toGateways, gatewaysErr := newStream(conn, config.Log, WatchStream, WatchSubject, watchAge)
	if err := errors.Join(hostErr, gatewaysErr); err != nil {
		conn.Close()
		return nil, err
	}
	return &Relay{conn, &events{toHost, config.Logger}, newUpdates(toGateways, config)}, nil
}

// Consumers are to be run with the outbox's others. They are two, so that a full stream of events holds up no watcher.
func (r *Relay) Consumers() []outbox.Consumer {
	return []outbox.Consumer{
		{Name: "nats-events", Handle: r.events.handle, Await: r.awaitConnection},
		{Name: WatchConsumer, Handle: r.updates.handle, Await: r.awaitConnection, FromNow: true, Urgent: true},
	}
}

// awaitConnection keeps an outage of NATS from costing the database anything.
func (r *Relay) awaitConnection(ctx context.Context) {
	for !r.conn.IsConnected() && ctx.Err() == nil {
		clock.Sleep(ctx, reconnectWait)
	}
}

// Close closes the connection.
func (r *Relay) Close() { r.conn.Close() }
