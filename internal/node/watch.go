package node

import (
	"context"

	"outcry/internal/watch"
)

func (n *Node) startWatching(context.Context) error {
	n.Hub = watch.NewHub(watch.Local{Live: n.Live, Clock: n.Clock}, n.config.Watchers)
	n.metrics.MustRegister(n.Hub.Collectors()...)
	n.routes.Hub = n.Hub
	return nil
}
