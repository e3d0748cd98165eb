package api

import (
	"context"
	"net/http"
	"time"

	"outcry/domain"
	"outcry/internal/auth"
)

// testClockRoutes exist only under `outcry serve --test`.
func (s *Server) testClockRoutes() {
	if s.Advance == nil {
		return
	}
	route(s, Route{
		ID: "advance-clock", Method: http.MethodPost, Path: "/v1/test/clock", Tag: "Service", Needs: auth.Administer,
		Summary:     "Move the test clock forward",
		Description: "Answers once every close and expiry on the way has happened and shows in every read.",
		Timeout:     2 * time.Minute,
	}, s.advanceClock)
}

type clockAdvance struct {
	By domain.Millis `json:"advance_ms" minimum:"0" maximum:"31622400000" doc:"Up to 366 days." example:"345600000"`
}

type clockReading struct {
	ServerTime domain.Instant `json:"server_time"`
}

func (s *Server) advanceClock(ctx context.Context, _ auth.Caller, in *struct{ Body clockAdvance }) (clockReading, error) {
	err := s.Advance(ctx, in.Body.By.Duration())
	return clockReading{ServerTime: s.Clock.Now()}, err
}
