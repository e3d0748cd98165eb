package api

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"outcry/internal/auth"
)

type health struct {
	Status string `json:"status" enum:"ok"`
}

// healthRoutes are outside the rate limits, since a probe must get the truth, and take the HEAD that some monitors send.
func (s *Server) healthRoutes() {
	probe := func(id, path, summary string, healthy func(context.Context) error) {
		answer := func(c *gin.Context) error {
			if healthy(c.Request.Context()) != nil {
				return unavailable("this node is not ready")
			}
			return writeJSON(c, http.StatusOK, health{"ok"})
		}
		direct[none, health](s, Route{ID: id, Method: http.MethodGet, Path: path, Tag: "Service", Needs: auth.Public, Summary: summary}, answer)
		s.router.HEAD(path, s.handler(answer))
	}
	probe("get-health", "/healthz", "Whether the process lives", func(context.Context) error { return nil })
	probe("get-readiness", "/readyz", "Whether the node can take bids", s.Ready)
}
