// Package gateway is a server that holds only watchers, for more of them than the nodes can. It is fed over NATS, asks
// a node for snapshots, and has neither a database connection nor any credential of its own.
package gateway

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"outcry/api"
	"outcry/api/watch"
	"outcry/internal/auth"
	"outcry/internal/platform/background"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/listener"
	"outcry/outbox/relay"
)

const replyGrace = time.Second

// Config is everything that can be chosen about a gateway. The URLs and Listen are required.
type Config struct {
	NATSURL string
	NodeURL string // of any node, or of their load balancer

	Listen        listener.Config
	MetricsListen string // serves metrics and profiles; empty for neither
	Edge          api.Edge
	Watchers      watch.Limits
	Host          auth.Issuer // the host's own tokens, as the nodes have them

	Logger  *slog.Logger
	Version string
}

// A Gateway is one running server. It starts without NATS or a node, and is ready once it has NATS.
type Gateway struct {
	URL string

	config  Config
	tokens  *auth.Verifier
	conn    *nats.Conn
	node    *node
	metrics *prometheus.Registry
	front   api.Front
	server  *http.Server
	service *service // belongs to supervise while that runs

	supervisor, background *background.Group
}

// Start returns once the gateway is serving. ctx bounds only the start: it runs until Stop.
func Start(ctx context.Context, config Config) (*Gateway, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	g := &Gateway{
		config: config, node: newNode(config.NodeURL, config.Logger), metrics: prometheus.NewRegistry(),
		supervisor: background.New(ctx), background: background.New(ctx),
	}
	if err := g.start(g.background.Context, config); err != nil {
		g.Stop()
		return nil, err
	}
	return g, nil
}

func (g *Gateway) start(ctx context.Context, config Config) error {
	if err := (auth.Config{Host: config.Host}).Validate(); err != nil {
		return err
	}
	socket, err := listener.Open(ctx, config.Listen)
	if err != nil {
		return err
	}
	g.background.Defer(func() { _ = socket.Close() })
	g.URL = socket.URL()
	g.tokens = auth.NewVerifier(ctx, auth.NodeIssuer(config.NodeURL), config.Host)
	if g.conn, err = relay.Dial(config.NATSURL, "outcry gateway", config.Logger); err != nil {
		return err
	}
	g.background.Defer(g.conn.Close)
	g.background.Defer(g.node.api.HTTP.CloseIdleConnections)
	if err := g.renew(ctx); err != nil {
		return err
	}
	g.metrics.MustRegister(socket.Collectors()...)
	if config.MetricsListen != "" {
		_, serve, err := listener.OpenMetrics(ctx, config.MetricsListen, g.metrics)
		if err != nil {
			return err
		}
		g.background.GoOrFail("serve metrics", serve)
	}
	g.server = g.service.routes.HTTPServer()
	g.server.Handler = &g.front
	g.background.GoOrFail("serve HTTP", func(context.Context) error { return socket.Serve(g.server) })
	g.supervisor.Go(g.supervise)
	return nil
}

// supervise starts the service afresh in each new era of the database, since the last may have lost commits.
func (g *Gateway) supervise(ctx context.Context) {
	for known := ""; ctx.Err() == nil; clock.Sleep(ctx, pollInterval) {
		era := g.node.era(ctx)
		if known != "" && era != "" && era != known {
			g.config.Logger.Warn("the database has restarted or been replaced; watchers start afresh")
			if err := g.renew(ctx); err != nil {
				g.config.Logger.Error("cannot start afresh", "error", err)
				continue
			}
		}
		known = cmp.Or(era, known)
	}
}

// renew puts a new service in place of the old, whose watchers then find it when they connect again.
func (g *Gateway) renew(ctx context.Context) error {
	fresh, err := g.startService(ctx)
	if err != nil {
		return err
	}
	g.front.Open(fresh.routes)
	if old := g.service; old != nil {
		old.stop(watch.StartAfresh)
		for _, collector := range old.hub.Collectors() {
			g.metrics.Unregister(collector)
		}
	}
	g.service = fresh
	g.metrics.MustRegister(fresh.hub.Collectors()...)
	return nil
}

// Failed reports that the gateway no longer serves. It should then be stopped.
func (g *Gateway) Failed() <-chan error { return g.background.Failed() }

// Stop says goodbye to the watchers and ends. It may be called twice.
func (g *Gateway) Stop() {
	g.supervisor.Stop()
	if g.service != nil {
		g.service.stop(watch.GoingAway)
	}
	if g.server != nil {
		background.ShutDown(g.server, replyGrace)
	}
	g.background.Stop()
}

// A service is all that a gateway knows of auctions, with its watchers and its place in the NATS stream.
type service struct {
	hub        *watch.Hub
	routes     *api.Server
	background *background.Group
}

func (g *Gateway) startService(ctx context.Context) (*service, error) {
	js, err := jetstream.New(g.conn)
	if err != nil {
		return nil, err
	}
	source := &feed{
		conn: g.conn, node: g.node, logger: g.config.Logger,
		followed: map[uuid.UUID]*followed{}, stale: map[uuid.UUID]struct{}{}, sure: time.Now(),
	}
	hub := watch.NewHub(source, g.config.Watchers)
	routes, err := api.New(api.Config{
		Auth: &auth.Authenticator{Tokens: g.tokens}, Ready: source.ready,
		Edge: g.config.Edge, Logger: g.config.Logger, Version: g.config.Version,
	}, hub.Routes)
	if err != nil {
		return nil, err
	}
	s := &service{hub, routes, background.New(ctx)}
	s.background.Go((&reader{feed: source, js: js}).run)
	s.background.Go(source.refresh)
	s.background.Go(func(ctx context.Context) { hub.Guard(ctx, source.current) })
	return s, nil
}

func (s *service) stop(why watch.Farewell) {
	s.hub.Close(why)
	s.background.Stop()
}
