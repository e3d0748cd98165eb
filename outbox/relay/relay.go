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

// Config is what the relay needs.
type Config struct {
	Conn   *nats.Conn // from Dial
	Log    *eventlog.Log
	Seat   func(auction uuid.UUID, bidderID string) string
	Logger *slog.Logger
}

// Consumers are to be run with the outbox's others. They are two, so that a full stream of events holds up no watcher.
func Consumers(config Config) ([]outbox.Consumer, error) {
	toHost, hostErr := newStream(config.Conn, config.Log, EventsStream, EventsSubject, eventsAge)
	toGateways, gatewaysErr := newStream(config.Conn, config.Log, WatchStream, WatchSubject, watchAge)
	awaitNATS := func(ctx context.Context) { // so that an outage of NATS costs the database nothing
		for !config.Conn.IsConnected() && ctx.Err() == nil {
			clock.Sleep(ctx, reconnectWait)
		}
	}
	all, watched := &events{toHost, config.Logger}, newUpdates(toGateways, config)
	return []outbox.Consumer{
		{Name: "nats-events", Handle: all.handle, Await: awaitNATS},
		{Name: WatchConsumer, Handle: watched.handle, Await: awaitNATS, FromNow: true, Urgent: true},
	}, errors.Join(hostErr, gatewaysErr)
}
