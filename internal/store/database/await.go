package database

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/time/rate"

	"outcry/internal/platform/clock"
)

const (
	retryInterval = 250 * time.Millisecond
	warnInterval  = 10 * time.Second
)

// Await returns once the database takes connections, however long that is. It fails at once for what waiting would not
// mend, such as a wrong password.
func Await(ctx context.Context, config Config, logger *slog.Logger) error {
	sometimes := rate.Sometimes{Interval: warnInterval}
	for {
		pool, err := Open(ctx, config, "start", 1)
		if err == nil {
			pool.Close()
			return nil
		}
		if !notUpYet(err) {
			return err
		}
		sometimes.Do(func() { logger.Warn("waiting for PostgreSQL", "error", err) })
		if !clock.Sleep(ctx, retryInterval) {
			return err
		}
	}
}

// notUpYet goes by a server's own error code if there is one, since err joins the failures of all the hosts.
func notUpYet(err error) bool {
	if errors.Is(err, ErrUnfit) {
		return false
	}
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		const connectionFailed, outOfResources, startingOrStopping = "08", "53", "57"
		return strings.HasPrefix(refusal.Code, connectionFailed) || strings.HasPrefix(refusal.Code, outOfResources) ||
			strings.HasPrefix(refusal.Code, startingOrStopping)
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting && network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, pgconn.ErrStandbyConnection) || errors.Is(err, pgconn.ErrReadOnlyConnection)
}
