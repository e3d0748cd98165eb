package node

import (
	"context"

	"outcry/internal/relay"
	"outcry/internal/watch"
)

func (n *Node) startWatching(context.Context) error {
	n.Hub = watch.NewHub(watch.Local{Live: n.Live, Clock: n.Clock}, n.config.Watchers)
	n.metrics.MustRegister(n.Hub.Collectors()...)
	n.routes.Hub = n.Hub
	return nil
}

func (n *Node) startRelay(context.Context) error {
	if n.config.NATSURL == "" {
		return nil
	}
	r, err := relay.Open(relay.Config{URL: n.config.NATSURL, Log: n.Log, Seat: n.Auth.Signer.Seat, Logger: n.config.Logger})
	if err != nil {
		return err
	}
	n.onClose(r.Close)
	n.consumers = append(n.consumers, r.Consumers()...)
	return nil
}
