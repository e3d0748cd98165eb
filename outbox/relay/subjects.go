package relay

import (
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"time"

	"github.com/nats-io/nats.go"

	"outcry/internal/view"
)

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
