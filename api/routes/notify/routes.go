// Package notify has the routes by which a host's own systems learn what happens: the feed of events, and webhooks.
package notify

import (
	"net/http"
	"time"

	"outcry/api"
	"outcry/internal/auth"
)

func Routes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "read-feed", Method: http.MethodGet, Path: "/v1/feed", Tag: "Notices", Needs: auth.ReadFeed,
		Timeout: longestFeedWait + 15*time.Second, Durable: true, Summary: "Read all events after a cursor",
		Description: "In the order of their commits, without the secrets that the key may not see. " +
			"A cursor never expires.",
	}, readFeed)
	api.Handle(s, api.Route{
		ID: "create-webhook", Method: http.MethodPost, Path: "/v1/webhooks", Tag: "Webhooks", Needs: auth.Administer,
		Status: http.StatusCreated, Summary: "Add an endpoint", Description: "It gets the notices from now on.",
		Atomic: true,
	}, createWebhook)
	api.Handle(s, api.Route{
		ID: "list-webhooks", Method: http.MethodGet, Path: "/v1/webhooks", Tag: "Webhooks", Needs: auth.ReadOperations,
		Summary: "List endpoints, without their secrets",
	}, listWebhooks)
	api.Handle(s, api.Route{
		ID: "get-webhook", Method: http.MethodGet, Path: "/v1/webhooks/{id}", Tag: "Webhooks",
		Needs: auth.ReadOperations, Summary: "Get an endpoint",
	}, getWebhook)
	api.Handle(s, api.Route{
		ID: "change-webhook", Method: http.MethodPatch, Path: "/v1/webhooks/{id}", Tag: "Webhooks",
		Needs: auth.Administer, Summary: "Change, disable or enable an endpoint",
		Atomic: true,
	}, changeWebhook)
	api.Handle(s, api.Route{
		ID: "delete-webhook", Method: http.MethodDelete, Path: "/v1/webhooks/{id}", Tag: "Webhooks",
		Needs: auth.Administer, Status: http.StatusNoContent, Summary: "Delete an endpoint, with its deliveries",
		Atomic: true,
	}, deleteWebhook)
	api.Handle(s, api.Route{
		ID: "rotate-webhook-secret", Method: http.MethodPost, Path: "/v1/webhooks/{id}/rotate-secret", Tag: "Webhooks",
		Needs: auth.Administer, Summary: "Give an endpoint a new secret",
		Atomic: true,
	}, rotateWebhookSecret)
	api.Handle(s, api.Route{
		ID: "list-webhook-deliveries", Method: http.MethodGet, Path: "/v1/webhooks/{id}/deliveries", Tag: "Webhooks",
		Needs: auth.ReadOperations, Summary: "List what waits for an endpoint, and its dead letters",
	}, listDeliveries)
	api.Handle(s, api.Route{
		ID: "list-webhook-attempts", Method: http.MethodGet, Path: "/v1/webhooks/{id}/attempts", Tag: "Webhooks",
		Needs: auth.ReadOperations, Summary: "List the calls made to an endpoint", Description: "The newest first.",
	}, listAttempts)
	api.Handle(s, api.Route{
		ID: "list-webhook-failures", Method: http.MethodGet, Path: "/v1/webhooks/{id}/failures", Tag: "Webhooks",
		Needs: auth.ReadOperations, Summary: "Count an endpoint's failing deliveries by type, each with its cause",
	}, listFailures)
	api.Handle(s, api.Route{
		ID: "resend-webhooks", Method: http.MethodPost, Path: "/v1/webhooks/{id}/resend", Tag: "Webhooks",
		Needs: auth.Administer, Summary: "Send dead letters and waiting deliveries now",
		Description: "409 ENDPOINT_DISABLED while the endpoint is disabled.", Atomic: true,
	}, resendWebhooks)
}
