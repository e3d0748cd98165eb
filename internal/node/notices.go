package node

import (
	"context"

	"outcry/internal/database"
	"outcry/internal/notices"
	"outcry/internal/webhooks"
)

// webhookConnections are apart from those for reads, so that a backlog of calls delays no request.
const webhookConnections = 2

func (n *Node) startNotices(ctx context.Context) error {
	guard, err := webhooks.NewGuard(n.config.WebhookAllow)
	if err != nil {
		return err
	}
	config := webhooks.Config{Pool: n.Pool, Clock: n.Clock, Guard: guard, Timeout: n.config.WebhookTimeout, Logger: n.config.Logger}
	n.Webhooks = webhooks.New(config)
	n.routes.Webhooks, n.routes.Follower = n.Webhooks, n.Follower
	n.consumers = append(n.consumers, notices.NewConsumer(n.Log, n.Webhooks.Enqueue, n.config.Logger))

	if config.Pool, err = database.Open(ctx, n.config.Database, "webhooks", webhookConnections); err != nil {
		return err
	}
	n.onClose(config.Pool.Close)
	n.run(webhooks.New(config).Run)
	return nil
}

var (
	deliveriesDesc  = describe("outcry_webhook_deliveries", "Deliveries that are pending, or dead.", "status")
	deliveryAgeDesc = describe("outcry_webhook_oldest_pending_seconds", "How long the oldest pending delivery has waited.")
)

func (h health) readWebhooks(ctx context.Context, gauge report) error {
	backlog, err := h.Webhooks.Backlog(ctx)
	if err == nil {
		gauge(deliveriesDesc, float64(backlog.Pending), "pending")
		gauge(deliveriesDesc, float64(backlog.Dead), "dead")
		gauge(deliveryAgeDesc, backlog.OldestPending.Seconds())
	}
	return err
}
