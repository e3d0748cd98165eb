package notify

import (
	"time"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/outbox/webhooks"
	"outcry/projections/notices"
)

// WebhookWithSecret is an endpoint that is new, or has a new secret.
type WebhookWithSecret struct {
	webhooks.Endpoint
	Secret string `json:"secret" doc:"Shown only now."`
}

func createWebhook(c *api.Call, in *struct{ Body wire.WebhookRequest }) (WebhookWithSecret, error) {
	id, types := c.NewID(), make([]notices.Type, len(in.Body.Types))
	for i, name := range in.Body.Types {
		types[i] = notices.Type(name)
	}
	secret, err := c.Webhooks.Create(c, id, in.Body.URL, in.Body.Description, types)
	if err != nil {
		return WebhookWithSecret{}, err
	}
	endpoint, err := c.Webhooks.Endpoint(c, id)
	return WebhookWithSecret{endpoint, secret}, err
}

func listWebhooks(c *api.Call, in *api.Paging) (wire.Page[webhooks.Endpoint], error) {
	return api.Paginate(*in, func(last uuid.UUID, limit int) ([]webhooks.Endpoint, error) {
		return c.Webhooks.Endpoints(c, last, limit)
	}, func(e webhooks.Endpoint) uuid.UUID { return e.ID })
}

func getWebhook(c *api.Call, in *api.ByID) (webhooks.Endpoint, error) {
	return c.Webhooks.Endpoint(c, in.ID)
}

func changeWebhook(c *api.Call, in *api.WithBody[webhooks.EndpointChange]) (webhooks.Endpoint, error) {
	if err := c.Webhooks.Change(c, in.ID, in.Body); err != nil {
		return webhooks.Endpoint{}, err
	}
	return c.Webhooks.Endpoint(c, in.ID)
}

func deleteWebhook(c *api.Call, in *api.ByID) (api.None, error) {
	return api.None{}, c.Webhooks.Delete(c, in.ID)
}

func rotateWebhookSecret(c *api.Call, in *api.OptionalBody[wire.Rotation]) (WebhookWithSecret, error) {
	overlap := 24 * time.Hour
	if asked := in.Body.Overlap; asked != nil {
		overlap = asked.Duration()
	}
	// Read first: once the secret has changed, nothing may keep the caller from learning it.
	endpoint, err := c.Webhooks.Endpoint(c, in.ID)
	if err != nil {
		return WebhookWithSecret{}, err
	}
	secret, err := c.Webhooks.Rotate(c, in.ID, overlap)
	return WebhookWithSecret{endpoint, secret}, err
}

type listDeliveriesInput struct {
	api.ByID
	api.Paging
	Status string `query:"status" enum:"pending,dead"`
}

func listDeliveries(c *api.Call, in *listDeliveriesInput) (wire.Page[webhooks.Delivery], error) {
	return api.Paginate(in.Paging, func(last uuid.UUID, limit int) ([]webhooks.Delivery, error) {
		return c.Webhooks.Deliveries(c, in.ID, in.Status, last, limit)
	}, func(d webhooks.Delivery) uuid.UUID { return d.ID })
}

type listAttemptsInput struct {
	api.ByID
	api.Paging
	NoticeID uuid.UUID `query:"notice_id" format:"uuid"`
}

func listAttempts(c *api.Call, in *listAttemptsInput) (wire.Page[webhooks.Attempt], error) {
	return api.Paginate(in.Paging, func(last int64, limit int) ([]webhooks.Attempt, error) {
		return c.Webhooks.Attempts(c, in.ID, in.NoticeID, last, limit)
	}, func(a webhooks.Attempt) int64 { return a.ID })
}

func listFailures(c *api.Call, in *api.ByID) (wire.Page[webhooks.Failure], error) {
	failures, err := c.Webhooks.Failures(c, in.ID)
	return wire.Page[webhooks.Failure]{Items: failures}, err
}

func resendWebhooks(c *api.Call, in *api.OptionalBody[wire.ResendRequest]) (wire.ResendReply, error) {
	count, err := c.Webhooks.Resend(c, in.ID, in.Body.DeliveryID)
	return wire.ResendReply{Deliveries: count}, err
}
