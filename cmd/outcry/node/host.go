package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"outcry/api"
	"outcry/internal/platform/background"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/listener"
	"outcry/internal/platform/work"
	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
)

const (
	restartInterval = 250 * time.Millisecond
	abandonPatience = time.Second
)

// A host holds a node's socket, and replaces the whole node behind it when the database has gone
// back in time. So no part of a node needs a way to forget what it holds.
type host struct {
	config   Config
	listener *listener.Listener
	front    api.Front
	server   *http.Server // nil until the first node serves
	current  atomic.Pointer[Node]

	supervisor *background.Group // stops first, so that no node starts during a shutdown
	serving    *background.Group // stops last
	stop       func() error
}

// openHost comes before all else, so that a taken port fails before anything is changed.
func openHost(ctx context.Context, config Config) (*host, error) {
	socket, err := listener.Open(ctx, config.Listen)
	if err != nil {
		return nil, err
	}
	h := &host{config: config, listener: socket, supervisor: background.New(ctx), serving: background.New(ctx)}
	h.serving.Defer(func() { _ = socket.Close() })
	h.stop = sync.OnceValue(h.shutDown)
	return h, nil
}

// serve sends requests to a node's handler. The first node's server, with its limits, serves the later ones too.
func (h *host) serve(server *http.Server, handler http.Handler) {
	h.front.Open(handler)
	if h.server == nil {
		h.server, server.Handler = server, &h.front
		server.BaseContext = func(net.Listener) context.Context { return work.As(h.serving.Context, work.Lookups) }
		h.serving.GoOrFail("serve HTTP", func(context.Context) error { return h.listener.Serve(server) })
	}
}

// supervise returns when a part has failed in a way that a new node would not mend.
func (h *host) supervise(ctx context.Context) error {
	for ctx.Err() == nil {
		var err error
		select {
		case <-ctx.Done():
			return nil
		case err = <-h.serving.Failed():
		case err = <-h.current.Load().background.Failed():
		}
		if !errors.Is(err, eventlog.ErrLostHistory) {
			return err
		}
		h.config.Logger.Error("dropping all that this node holds, and starting afresh", "cause", err)
		h.abandon()
		h.restart(ctx)
	}
	return nil
}

// restart keeps trying until a new node is ready, or ctx ends.
func (h *host) restart(ctx context.Context) {
	for logged := ""; ; {
		err := h.checkRestored(ctx)
		if err == nil {
			err = h.startNode(ctx)
		}
		if err == nil {
			h.config.Logger.Warn("started afresh")
			return
		}
		if ctx.Err() == nil && err.Error() != logged {
			logged = err.Error()
			h.config.Logger.Warn("cannot start afresh yet", "error", err)
		}
		h.abandon()
		if !clock.Sleep(ctx, restartInterval) {
			return
		}
	}
}

// abandon takes the current node out of service. It does not wait long for it to stop: pgx takes 15 s to
// close a connection to a server that has vanished, and the witness lets the node make no other.
func (h *host) abandon() {
	n := h.current.Load()
	if n.abandoned {
		return
	}
	n.abandoned = true
	h.front.Shut()
	stopped := make(chan struct{})
	h.serving.Go(func(context.Context) {
		defer close(stopped)
		n.abandon()
	})
	select {
	case <-stopped:
	case <-time.After(abandonPatience):
	}
}

// A dump's triggers are made after all its rows and indexes.
const restoredSQL = `
	SELECT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = to_regclass('outbox')) AND NOT EXISTS (
		SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pg_restore')`

// checkRestored keeps a node from migrating an empty database into which a backup is about to be loaded.
func (h *host) checkRestored(ctx context.Context) error {
	pool, err := database.Open(ctx, h.config.Database, "restart", 1)
	if err != nil {
		return err
	}
	defer pool.Close()
	var restored bool
	if err := pool.QueryRow(ctx, restoredSQL).Scan(&restored); err != nil {
		return fmt.Errorf("look at the database: %w", err)
	}
	if !restored {
		return errors.New("the database is empty, or is still being restored")
	}
	return nil
}

func (h *host) shutDown() (err error) {
	h.supervisor.Stop()
	defer h.serving.Stop()
	// The engine goes first: were it to outlast the socket, an auction could close while nobody was able to bid.
	if n := h.current.Load(); !n.abandoned {
		defer n.background.Stop()
		err = n.finish()
	}
	if h.server != nil {
		background.ShutDown(h.server, replyGrace)
	}
	return err
}
