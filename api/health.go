package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"outcry/internal/auth"
)

type health struct {
	Status string `json:"status" enum:"ok"`
}

// healthRoutes are outside the rate limits: a probe must get the truth.
func (s *Server) healthRoutes() {
	direct[none, health](s, Route{
		ID: "get-health", Method: http.MethodGet, Path: "/healthz", Tag: "Service", Needs: auth.Public,
		Summary: "Whether the process lives",
	}, func(c *gin.Context) error {
		return writeJSON(c, http.StatusOK, health{"ok"})
	})
	direct[none, health](s, Route{
		ID: "get-readiness", Method: http.MethodGet, Path: "/readyz", Tag: "Service", Needs: auth.Public,
		Summary: "Whether the node can take bids",
	}, func(c *gin.Context) error {
		if s.Ready(c.Request.Context()) != nil {
			return unavailable("this node is not ready")
		}
		return writeJSON(c, http.StatusOK, health{"ok"})
	})
}
