package api_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"outcry/api"
	"outcry/internal/auth"
)

// notInTheWorlds says why a route that an outsider may call needs no move or read of its own.
var notInTheWorlds = map[string]string{
	"GET /v1/auctions/{id}/watch": "listen follows it",
	"GET /v1/watch":               "it pushes what the other watch does",
	"POST /v1/tokens":             "a token is meant to show its bidder's secrets, and its minting is logged",
}

var outsiders = []auth.Role{auth.Anonymous, auth.Bidder, auth.Support, auth.Analyst, auth.Host}

// routeCoverage notes the routes that have answered with success in some world.
type routeCoverage struct {
	mu       sync.Mutex
	routes   []api.Route
	patterns http.ServeMux
	answered map[string]bool
}

func (c *routeCoverage) note(server *api.Server, method, path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.routes == nil {
		c.routes, c.answered = server.Routes(), map[string]bool{}
		for _, route := range c.routes {
			c.patterns.Handle(route.Method+" "+route.Path, http.NotFoundHandler())
		}
	}
	_, pattern := c.patterns.Handler(httptest.NewRequest(method, path, nil))
	c.answered[pattern] = true
}

func (c *routeCoverage) check(t *testing.T) {
	for _, route := range c.routes {
		name := route.Method + " " + route.Path
		open := slices.ContainsFunc(outsiders, func(role auth.Role) bool { return role.Can(route.Needs) })
		if open && strings.HasPrefix(route.Path, "/v1/") && notInTheWorlds[name] == "" {
			assert.True(t, c.answered[name], "%s never succeeded: in api/secrets_test.go, send a command from a move "+
				"such as housekeeping; for a GET, give read a subject or a variant", name)
		}
	}
}
