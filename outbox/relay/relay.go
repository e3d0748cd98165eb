// Package relay copies the outbox to NATS JetStream: events for the host's own consumers, and public updates for
// gateways. Each is a consumer of the outbox, so nothing waits for NATS but its cursor.
// It reads the event log, shows it only through package view, and writes no table.
package relay

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/outbox"
)

// WatchConsumer names the consumer of the outbox that feeds gateways.
const WatchConsumer = "nats-watch"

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

// The streams, and their subjects, each of which ends with an id.
const (
	EventsStream  = "OUTCRY_EVENTS"
	EventsSubject = "outcry.events."
	WatchStream   = "OUTCRY_WATCH"
	WatchSubject  = "outcry.watch."
)

// A stream is made with these limits only if it does not exist, so an operator can choose replicas and limits.
const eventsAge, watchAge = 7 * 24 * time.Hour, 10 * time.Minute

// An Update is a message on a watch subject. It holds nothing that the public may not see.
type Update struct {
	Auction view.Progress `json:"auction"`
	Amended bool          `json:"amended,omitzero"` // the listing has changed, and is to be fetched
	Outbid  string        `json:"outbid,omitzero"`  // the seat of the bidder who lost the lead
}

const (
	reconnectWait = 250 * time.Millisecond
	pingInterval  = 5 * time.Second
)

// Dial returns a connection that need not be up yet, and never gives up. While it is down, a publish fails at once.
func Dial(urls, name string, logger *slog.Logger) (*nats.Conn, error) {
	conn, err := nats.Connect(urls, nats.Name(name),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectWait), nats.PingInterval(pingInterval),
		nats.ReconnectBufSize(-1), nats.FlusherTimeout(sendTimeout),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			if err != nil {
				logger.Warn("lost NATS", "error", err)
			}
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			logger.Warn("NATS reported an error", "error", err)
		}),
	)
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err // without the URL, which may hold a password
	}
	if err != nil {
		return nil, fmt.Errorf("--nats-url: %w", err)
	}
	return conn, nil
}
