package node

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"slices"
	"strings"

	"outcry/api"
	"outcry/api/web"
	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/database"
	"outcry/internal/eventlog"
	"outcry/internal/listener"
	"outcry/migrations"
	"outcry/outbox"
	"outcry/projections"
)

// steps start the node's parts in order. A step may use what earlier ones
// made, and adds to n.routes, n.consumers and n.metrics for later ones.
func (n *Node) steps() []func(context.Context) error {
	return []func(context.Context) error{
		n.listen,
		n.openDatabase,
		n.startAuth,
		n.startEngine,
		n.startReads,
		n.startWatching,
		n.startNotices,
		n.startRelay,
		n.startCorrections,
		n.startConsumers,
		n.serveMetrics,
		n.serveAPI,
		n.awaitReady,
	}
}

// listen comes first, so that a taken port fails before anything is changed.
func (n *Node) listen(ctx context.Context) (err error) {
	if n.listener, err = listener.Open(ctx, n.config.Listen); err != nil {
		return err
	}
	n.onClose(func() { _ = n.listener.Close() })
	n.metrics.MustRegister(n.listener.Collectors()...)
	n.URL = n.listener.URL()
	return nil
}

func (n *Node) openDatabase(ctx context.Context) (err error) {
	if n.Pool, err = database.Open(ctx, n.config.Database, "reads", n.config.PoolSize); err != nil {
		return err
	}
	n.onClose(n.Pool.Close)
	if err := migrations.Apply(ctx, n.Pool); err != nil {
		return err
	}
	if n.Log, err = eventlog.Open(ctx, n.Pool.Config()); err != nil {
		return err
	}
	n.onClose(n.Log.Close)
	n.routes.Pool, n.routes.Log, n.routes.Clock = n.Pool, n.Log, n.Clock
	return nil
}

func (n *Node) startAuth(context.Context) error {
	authenticator, firstKey, err := auth.Open(n.background, n.Pool, n.config.Auth)
	if err != nil {
		return err
	}
	if firstKey != "" && n.config.ShowKey != nil {
		n.config.ShowKey(firstKey) // now, because a later step may fail
	}
	n.Auth, n.routes.Auth = authenticator, authenticator
	n.run(n.Auth.Keys.Run)
	return nil
}

func (n *Node) startEngine(ctx context.Context) (err error) {
	n.Engine, err = commands.Start(ctx, commands.Config{
		Log: n.Log, Clock: n.Clock, Logger: n.config.Logger,
		Advertise: cmp.Or(n.config.Advertise, n.listener.PeerURL()),
		MaxQueue:  n.config.MaxQueue, CacheBytes: n.config.CacheBytes,
	})
	if err != nil {
		return err
	}
	n.metrics.MustRegister(n.Engine.Collectors()...)
	n.routes.Engine = n.Engine
	return nil
}

func (n *Node) startReads(ctx context.Context) (err error) {
	if n.Follower, err = outbox.NewFollower(ctx, n.Log, n.Pool, n.config.Logger); err != nil {
		return err
	}
	n.Live = projections.NewLive(n.Log, n.Follower, cmp.Or(n.config.CacheBytes, projections.DefaultLiveBytes))
	n.Reader = projections.NewReader(n.Pool, n.Log)
	n.routes.Live, n.routes.Reader = n.Live, n.Reader
	n.consumers = append(n.consumers, projections.NewConsumer(n.config.Logger))
	return nil
}

func (n *Node) startConsumers(ctx context.Context) error {
	n.run(n.Follower.Run)
	if len(n.consumers) == 0 {
		return nil
	}
	config := outbox.Config{Node: n.Engine.Cluster().ID, Follower: n.Follower, Logger: n.config.Logger}
	n.runOrFail("consume the outbox", func(ctx context.Context) error { return outbox.Run(ctx, config, n.consumers...) })
	return n.awaitCursors(ctx)
}

// awaitCursors holds the node back until each consumer has its cursor. One that starts at
// the outbox's end would otherwise miss the node's first commits.
func (n *Node) awaitCursors(ctx context.Context) error {
	return n.await(ctx, func() bool {
		lags, _ := outbox.Lags(ctx, n.Pool) // none while the database is away
		return !slices.ContainsFunc(n.consumers, func(c outbox.Consumer) bool {
			return !slices.ContainsFunc(lags, func(lag outbox.Lag) bool { return lag.Consumer == c.Name })
		})
	})
}

func (n *Node) serveAPI(ctx context.Context) (err error) {
	n.routes.Ready, n.routes.Edge = n.ready, n.config.Edge
	n.routes.Logger, n.routes.Version = n.config.Logger, n.config.Version
	if n.config.TestClock {
		n.routes.Advance = n.Advance
	}
	if n.API, err = api.New(n.routes); err != nil {
		return err
	}
	if n.pages, err = web.New(n.API, n.config.Web); err != nil {
		return err
	}
	n.server = n.API.HTTPServer()
	n.server.Handler = http.HandlerFunc(n.dispatch)
	n.server.BaseContext = func(net.Listener) context.Context { return n.background }
	n.runOrFail("serve HTTP", func(context.Context) error { return n.listener.Serve(n.server) })
	return n.Engine.Open(ctx)
}

// dispatch keeps other nodes' requests, which have their own credential, clear of the API's limits, and bids clear
// of the pages' router.
func (n *Node) dispatch(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == commands.ForwardPath:
		n.Engine.ServeForwarded(w, r)
	case strings.HasPrefix(r.URL.Path, "/v1/"):
		n.API.ServeHTTP(w, r)
	default:
		n.pages.ServeHTTP(w, r)
	}
}
