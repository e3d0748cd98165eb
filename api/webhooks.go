package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/outbox/webhooks"
	"outcry/projections/notices"
)

func (s *Server) webhookRoutes() {
	route(s, Route{
		ID: "create-webhook", Method: http.MethodPost, Path: "/v1/webhooks", Tag: "Webhooks", Needs: auth.Administer,
		Status: http.StatusCreated, Summary: "Add an endpoint", Description: "It gets the notices from now on.",
	}, s.createWebhook)
	route(s, Route{
		ID: "list-webhooks", Method: http.MethodGet, Path: "/v1/webhooks", Tag: "Webhooks", Needs: auth.ReadOperations,
		Summary: "List endpoints, without their secrets",
	}, s.listWebhooks)
	route(s, Route{
		ID: "get-webhook", Method: http.MethodGet, Path: "/v1/webhooks/{id}", Tag: "Webhooks", Needs: auth.ReadOperations,
		Summary: "Get an endpoint",
	}, s.getWebhook)
	route(s, Route{
		ID: "change-webhook", Method: http.MethodPatch, Path: "/v1/webhooks/{id}", Tag: "Webhooks", Needs: auth.Administer,
		Summary: "Change, disable or enable an endpoint",
	}, s.changeWebhook)
	route(s, Route{
		ID: "delete-webhook", Method: http.MethodDelete, Path: "/v1/webhooks/{id}", Tag: "Webhooks", Needs: auth.Administer,
		Status: http.StatusNoContent, Summary: "Delete an endpoint, with its deliveries",
	}, s.deleteWebhook)
	route(s, Route{
		ID: "rotate-webhook-secret", Method: http.MethodPost, Path: "/v1/webhooks/{id}/rotate-secret", Tag: "Webhooks",
		Needs: auth.Administer, Summary: "Give an endpoint a new secret",
	}, s.rotateWebhookSecret)
}

type webhookRequest struct {
	URL         string         `json:"url" example:"https://shop.example/outcry"`
	Types       []notices.Type `json:"types,omitzero" maxItems:"100" doc:"The types of notice to send. Left out, all."`
	Description string         `json:"description,omitzero"`
}

type webhookWithSecret struct {
	webhooks.Endpoint
	Secret string `json:"secret" doc:"Shown only now."`
}

func (s *Server) createWebhook(ctx context.Context, _ auth.Caller, in *struct{ Body webhookRequest }) (webhookWithSecret, error) {
	id := newID(ctx)
	secret, err := s.Webhooks.Create(ctx, id, in.Body.URL, in.Body.Description, in.Body.Types)
	if err != nil {
		return webhookWithSecret{}, err
	}
	endpoint, err := s.Webhooks.Endpoint(ctx, id)
	return webhookWithSecret{endpoint, secret}, err
}

func (s *Server) listWebhooks(ctx context.Context, _ auth.Caller, in *Paging) (Page[webhooks.Endpoint], error) {
	return paginate(*in, func(last uuid.UUID, limit int) ([]webhooks.Endpoint, error) {
		return s.Webhooks.Endpoints(ctx, last, limit)
	}, func(e webhooks.Endpoint) uuid.UUID { return e.ID })
}

func (s *Server) getWebhook(ctx context.Context, _ auth.Caller, in *ByID) (webhooks.Endpoint, error) {
	return s.Webhooks.Endpoint(ctx, in.ID)
}

func (s *Server) changeWebhook(ctx context.Context, _ auth.Caller, in *withBody[webhooks.EndpointChange]) (webhooks.Endpoint, error) {
	if err := s.Webhooks.Change(ctx, in.ID, in.Body); err != nil {
		return webhooks.Endpoint{}, err
	}
	return s.Webhooks.Endpoint(ctx, in.ID)
}

func (s *Server) deleteWebhook(ctx context.Context, _ auth.Caller, in *ByID) (none, error) {
	return none{}, s.Webhooks.Delete(ctx, in.ID)
}

type rotation struct {
	Overlap *domain.Millis `json:"overlap_ms,omitzero" minimum:"0" maximum:"2592000000" doc:"How long the last secret signs as well. A day if left out; 0 for one that has leaked."`
}

func (s *Server) rotateWebhookSecret(ctx context.Context, _ auth.Caller, in *optionalBody[rotation]) (webhookWithSecret, error) {
	overlap := 24 * time.Hour
	if asked := in.body().Overlap; asked != nil {
		overlap = asked.Duration()
	}
	// Read first: once the secret has changed, nothing may keep the caller from learning it.
	endpoint, err := s.Webhooks.Endpoint(ctx, in.ID)
	if err != nil {
		return webhookWithSecret{}, err
	}
	secret, err := s.Webhooks.Rotate(ctx, in.ID, overlap)
	return webhookWithSecret{endpoint, secret}, err
}
