package api_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

const (
	everyCaller = "anonymous bidder host support analyst audit"
	everyKey    = "host support analyst audit"
	adminAlone  = ""
)

// accessByRoute lists, for every route, who may call it besides an admin. It is written by hand from the table of
// callers in docs/api.md, and never derived from the permissions that it checks.
var accessByRoute = map[string]string{
	"GET /healthz":               everyCaller,
	"GET /readyz":                everyCaller,
	"GET /openapi.json":          everyCaller,
	"GET /.well-known/jwks.json": everyCaller,
	"POST /v1/test/clock":        adminAlone,

	"POST /v1/keys":        adminAlone,
	"GET /v1/keys":         "audit",
	"DELETE /v1/keys/{id}": adminAlone,
	"POST /v1/tokens":      "host",

	"POST /v1/auctions":                    "host",
	"GET /v1/auctions/{id}":                everyCaller,
	"GET /v1/categories":                   everyCaller,
	"GET /v1/auctions":                     everyCaller,
	"GET /v1/auctions/{id}/bids":           everyCaller,
	"POST /v1/auctions/{id}/bids":          "bidder host",
	"POST /v1/bids":                        "host",
	"POST /v1/auctions/{id}/offer/pay":     "host",
	"POST /v1/auctions/{id}/offer/decline": "bidder host",
	"GET /v1/auctions/{id}/events":         "audit",

	"GET /v1/bidders/{id}":          "bidder host support audit",
	"GET /v1/bidders/{id}/auctions": "bidder host support audit",
	"PUT /v1/bidders/{id}/block":    "support",
	"DELETE /v1/bidders/{id}/block": "support",
	"GET /v1/bidders/{id}/notices":  "bidder host support audit",

	"GET /v1/auctions/{id}/watch":          everyCaller,
	"GET /v1/auctions/{id}/watch/snapshot": everyCaller,
	"GET /v1/watch/status":                 everyCaller,
	"GET /v1/watch":                        everyCaller,

	"GET /v1/auctions/{id}/replay":                "audit",
	"GET /v1/auctions/{id}/export":                "audit",
	"GET /v1/auctions/{id}/timeline":              "support audit",
	"GET /v1/auctions/{id}/verify":                "support audit",
	"GET /v1/auctions/{id}/explain":               "bidder support audit",
	"POST /v1/auctions/{id}/bids/{sequence}/void": "support",
	"POST /v1/bidders/{id}/block-and-void":        "support",
	"GET /v1/secret-reads":                        "audit",
	"GET /v1/analytics/results":                   "analyst audit",
	"GET /v1/analytics/bids":                      "analyst audit",
	"GET /v1/analytics/refusals":                  "analyst audit",
	"GET /v1/auctions/{id}/price-curve":           "analyst audit",

	"GET /v1/nodes":    "audit",
	"GET /v1/lag":      "audit",
	"GET /v1/outages":  "support audit",
	"POST /v1/outages": "support",

	"GET /v1/feed":                         "host audit",
	"POST /v1/webhooks":                    adminAlone,
	"GET /v1/webhooks":                     "audit",
	"GET /v1/webhooks/{id}":                "audit",
	"PATCH /v1/webhooks/{id}":              adminAlone,
	"DELETE /v1/webhooks/{id}":             adminAlone,
	"POST /v1/webhooks/{id}/rotate-secret": adminAlone,
	"GET /v1/webhooks/{id}/deliveries":     "audit",
	"GET /v1/webhooks/{id}/failures":       "audit",
	"GET /v1/webhooks/{id}/attempts":       "audit",
	"POST /v1/webhooks/{id}/resend":        adminAlone,

	"POST /v1/auctions/{id}/absentee-bids": "host",
	"POST /v1/auctions/{id}/buy-now":       "bidder host",
	"PATCH /v1/auctions/{id}":              "host",
	"POST /v1/auctions/{id}/pause":         "support",
	"POST /v1/auctions/{id}/resume":        "support",
	"POST /v1/auctions/{id}/reschedule":    "host support",
	"POST /v1/auctions/{id}/withdraw":      "host",
	"POST /v1/auctions/{id}/lower-reserve": "host",
	"POST /v1/auctions/{id}/offer":         "host",
	"POST /v1/auctions/{id}/offer/extend":  "support",
	"POST /v1/auctions/{id}/offer/cancel":  "host",
	"POST /v1/auctions/{id}/mark-unsold":   "host",
	"POST /v1/auctions/{id}/strike/remove": "support",
	"POST /v1/auctions/{id}/take-down":     "host support",
	"POST /v1/auctions/{id}/erase":         adminAlone,

	"POST /v1/auctions/{id}/correct":         "support",
	"POST /v1/auctions/{id}/cancel-sale":     "host support",
	"POST /v1/auctions/{id}/payment/reverse": "host support",
	"POST /v1/auctions/{id}/relist":          "host",

	"POST /v1/sales":                              "host",
	"GET /v1/sales":                               everyCaller,
	"GET /v1/sales/{id}":                          everyCaller,
	"PATCH /v1/sales/{id}":                        "host",
	"POST /v1/sales/{id}/lots":                    "host",
	"GET /v1/sales/{id}/lots":                     everyCaller,
	"POST /v1/sales/{id}/import":                  "host",
	"POST /v1/sales/{id}/publish":                 "host",
	"GET /v1/sales/{id}/approvals":                "host support audit",
	"PUT /v1/sales/{id}/approvals/{bidder_id}":    "host",
	"DELETE /v1/sales/{id}/approvals/{bidder_id}": "host",
	"POST /v1/sales/{id}/pause":                   "support",
	"POST /v1/sales/{id}/resume":                  "support",
	"POST /v1/sales/{id}/reschedule":              "host support",
	"POST /v1/sales/{id}/withdraw":                "host",
	"POST /v1/sales/{id}/lower-reserves":          "host",
	"POST /v1/sales/{id}/pay":                     "host",
	"GET /v1/sales/{id}/approvals/{bidder_id}":    "bidder host support audit",
	"GET /v1/sales/{id}/invoices":                 "host analyst audit",
	"GET /v1/sales/{id}/invoices/{bidder_id}":     "bidder " + everyKey,
	"GET /v1/sales/{id}/payouts":                  "host analyst audit",
	"GET /v1/sales/{id}/payouts/{consignor_id}":   "host analyst audit",
	"GET /v1/sales/{id}/lots/export":              "host audit",
	"GET /v1/sales/{id}/results":                  "host analyst audit",
}

var pathParameter = regexp.MustCompile(`\{\w+\}`)

func TestEveryRouteAgainstEveryCaller(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.TestClock = true })
	id := uuid.NewString() // of nothing, and of the bidder with the token
	callers := map[string]outcrytest.Client{"anonymous": s.Anonymous(), "bidder": s.Bidder(id)}
	for _, role := range auth.KeyRoles {
		callers[string(role)] = s.As(role)
	}
	strangers := rejectedCredentials(t, s, id)

	var routes []string
	for _, route := range s.API.Routes() {
		name := route.Method + " " + route.Path
		routes = append(routes, name)
		t.Run(name, func(t *testing.T) {
			allowed, listed := accessByRoute[name]
			require.True(t, listed, "add %q to accessByRoute in api/access_test.go, with who may call it", name)
			status := func(credential, id string) int {
				path := strings.NewReplacer("{id}", uuid.NewString(), "{bidder_id}", id).Replace(route.Path)
				if !strings.Contains(route.Path, "{bidder_id}") {
					path = strings.Replace(route.Path, "{id}", id, 1)
				}
				path = pathParameter.ReplaceAllString(path, "1")
				return s.For(t).WithCredential(credential).Do(route.Method, path, nil).Status
			}
			for who, caller := range callers {
				switch got := status(caller.Credential, id); {
				case who == "admin" || slices.Contains(strings.Fields(allowed), who):
					require.NotContains(t, []int{401, 403, 405}, got, who)
					require.Less(t, got, 500, who)
				case who == "anonymous":
					require.Equal(t, http.StatusUnauthorized, got, who)
				default:
					require.Equal(t, http.StatusForbidden, got, who)
				}
			}
			if strings.HasPrefix(route.Path, "/v1/bidders/{id}") || strings.Contains(route.Path, "{bidder_id}") {
				require.Equal(t, http.StatusForbidden, status(callers["bidder"].Credential, "someone-else"))
			}
			for what, credential := range strangers {
				if strings.HasPrefix(route.Path, "/v1/") {
					require.Equal(t, http.StatusUnauthorized, status(credential, id), what)
				}
			}
		})
	}
	for name := range accessByRoute {
		require.Contains(t, routes, name, "accessByRoute lists a route that is gone")
	}
	for _, mounted := range s.API.Mounted() {
		if strings.Contains(mounted, " /v1/") {
			require.Contains(t, routes, mounted, "an API route must be declared, not put on the router")
		}
	}
}

func rejectedCredentials(t *testing.T, s *outcrytest.Server, bidderID string) map[string]string {
	key := s.Post("/v1/keys", outcrytest.JSON{"name": "former", "role": "admin"}).Expect(201)
	s.Do(http.MethodDelete, "/v1/keys/"+key.String("id"), nil).Expect(200)
	expired, _, err := s.Auth.Signer.Mint(bidderID, -time.Second)
	require.NoError(t, err)
	return map[string]string{
		"a revoked key": key.String("key"), "an expired token": expired, "an unknown key": "not-a-key",
	}
}
