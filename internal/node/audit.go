package node

import (
	"context"

	"outcry/internal/audit"
)

func (n *Node) startCorrections(context.Context) error {
	corrector := &audit.Corrector{Engine: n.Engine, Log: n.Log, Pool: n.Pool, Clock: n.Clock, Reader: n.Reader}
	n.routes.Corrector = corrector
	n.run(func(ctx context.Context) { corrector.Run(ctx, n.config.Logger) })
	return nil
}
