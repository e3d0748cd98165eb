package api

import (
	"context"
	"net/http"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/outbox"
)

func (s *Server) lagRoute() {
	route(s, Route{
		ID: "get-lag", Method: http.MethodGet, Path: "/v1/lag", Tag: "Operations", Needs: auth.ReadOperations,
		Summary: "Show how far closes and the outbox's consumers are behind",
	}, s.getLag)
}

// Lag is the work that waits in the whole cluster.
type Lag struct {
	Overdue   domain.Millis `json:"overdue_ms" doc:"How long the oldest close or expiry that is due has waited."`
	Consumers []ConsumerLag `json:"consumers"`
}

// ConsumerLag is what one consumer of the outbox has not handled.
type ConsumerLag struct {
	Name    string        `json:"name" example:"projections"`
	Commits int64         `json:"commits"`
	Age     domain.Millis `json:"age_ms" doc:"Of the oldest of those commits."`
}

func (s *Server) getLag(ctx context.Context, _ auth.Caller, _ *none) (lag Lag, _ error) {
	overdue, err := s.Log.Overdue(ctx, s.Clock.Now())
	if err != nil {
		return lag, err
	}
	lag.Overdue = domain.Millis(overdue.Milliseconds())
	consumers, err := outbox.Lags(ctx, s.Pool)
	for _, c := range consumers {
		lag.Consumers = append(lag.Consumers, ConsumerLag{c.Consumer, c.Commits, domain.Millis(c.Age.Milliseconds())})
	}
	return lag, err
}
