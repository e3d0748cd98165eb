package gateway

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"outcry/api"
	"outcry/api/watch"
	"outcry/internal/auth"
	"outcry/internal/platform/background"
)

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
