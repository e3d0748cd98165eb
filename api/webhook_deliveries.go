package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"outcry/internal/auth"
	"outcry/outbox/webhooks"
)

func (s *Server) deliveryRoutes() {
	route(s, Route{
		ID: "list-webhook-deliveries", Method: http.MethodGet, Path: "/v1/webhooks/{id}/deliveries", Tag: "Webhooks",
		Needs: auth.ReadOperations, Summary: "List what waits for an endpoint, and its dead letters",
	}, s.listDeliveries)
	route(s, Route{
		ID: "list-webhook-attempts", Method: http.MethodGet, Path: "/v1/webhooks/{id}/attempts", Tag: "Webhooks",
		Needs: auth.ReadOperations, Summary: "List the calls made to an endpoint", Description: "The newest first.",
	}, s.listAttempts)
	route(s, Route{
		ID: "resend-webhooks", Method: http.MethodPost, Path: "/v1/webhooks/{id}/resend", Tag: "Webhooks",
		Needs: auth.Administer, Summary: "Send dead letters and waiting deliveries now",
	}, s.resendWebhooks)
}

type listDeliveriesInput struct {
	ByID
	Paging
	Status string `query:"status" enum:"pending,dead"`
}

func (s *Server) listDeliveries(ctx context.Context, _ auth.Caller, in *listDeliveriesInput) (Page[webhooks.Delivery], error) {
	return paginate(in.Paging, func(last uuid.UUID, limit int) ([]webhooks.Delivery, error) {
		return s.Webhooks.Deliveries(ctx, in.ID, in.Status, last, limit)
	}, func(d webhooks.Delivery) uuid.UUID { return d.ID })
}

type listAttemptsInput struct {
	ByID
	Paging
	NoticeID uuid.UUID `query:"notice_id" format:"uuid"`
}

func (s *Server) listAttempts(ctx context.Context, _ auth.Caller, in *listAttemptsInput) (Page[webhooks.Attempt], error) {
	return paginate(in.Paging, func(last int64, limit int) ([]webhooks.Attempt, error) {
		return s.Webhooks.Attempts(ctx, in.ID, in.NoticeID, last, limit)
	}, func(a webhooks.Attempt) int64 { return a.ID })
}

type resendRequest struct {
	DeliveryID *uuid.UUID `json:"delivery_id,omitzero" doc:"Left out, all of the endpoint's."`
}

type resendReply struct {
	Deliveries int64 `json:"deliveries" doc:"How many are now due."`
}

func (s *Server) resendWebhooks(ctx context.Context, _ auth.Caller, in *optionalBody[resendRequest]) (resendReply, error) {
	count, err := s.Webhooks.Resend(ctx, in.ID, in.body().DeliveryID)
	return resendReply{count}, err
}
