package node

import (
	"context"

	"outcry/internal/notices"
	"outcry/internal/webhooks"
)

func (n *Node) startNotices(context.Context) error {
	guard, err := webhooks.NewGuard(n.config.WebhookAllow)
	if err != nil {
		return err
	}
	config := webhooks.Config{Pool: n.Pool, Clock: n.Clock, Guard: guard, Timeout: n.config.WebhookTimeout, Logger: n.config.Logger}
	n.Webhooks = webhooks.New(config)
	n.routes.Webhooks, n.routes.Follower = n.Webhooks, n.Follower
	n.consumers = append(n.consumers, notices.NewConsumer(n.Log, n.Webhooks.Enqueue, n.config.Logger))
	n.runOrFail("send webhooks", n.Webhooks.Run)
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
