package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/api"
	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestRateLimits(t *testing.T) {
	t.Parallel()
	three := auth.Rate{PerSecond: 0.001, Burst: 3}
	s := outcrytest.Start(t, func(c *node.Config) {
		c.Edge = api.Edge{
			BidderWrites: three, BidderReads: three, Anonymous: three, TrustedProxies: []string{"10.0.0.0/8"},
		}
	})
	id := s.Auction()
	read := func(c outcrytest.Client) (statuses []int) {
		for range 4 {
			statuses = append(statuses, c.Get("/v1/auctions/"+id).Status)
		}
		return statuses
	}
	from := func(chain string) outcrytest.Client { return s.Anonymous().WithHeader("X-Forwarded-For", chain) }
	free, limited, spent := []int{200, 200, 200, 200}, []int{200, 200, 200, 429}, []int{429, 429, 429, 429}

	require.Equal(t, free, read(s.Client), "a key")
	require.Equal(t, free, read(s.Anonymous()), "a local proxy that names no client")
	require.Equal(t, limited, read(from("192.0.2.1")))
	require.Equal(t, limited, read(from("192.0.2.2, 10.1.1.1")), "another client behind the same proxies")
	require.Equal(t, spent, read(from("192.0.2.3, 192.0.2.1")), "what a client says of itself is not believed")
	require.Equal(t, limited, read(from("2001:db8::1")))
	require.Equal(t, spent, read(from("2001:db8::2")), "the same /64")
	require.Equal(t, []int{401, 401, 401, 429}, read(from("192.0.2.4").WithCredential("wrong")))
	require.Equal(t, limited, read(from("192.0.2.1").WithCredential(s.Bidder("ann").Credential)),
		"a bidder is counted alone")
	from("192.0.2.1").Get("/healthz").Expect(200)
	from("192.0.2.1").Do(http.MethodHead, "/readyz", nil).Expect(200)

	for i, want := range limited { // Every socket here is on loopback, so this peer's address is set on the request.
		request, reply := httptest.NewRequest(http.MethodGet, "/v1/auctions/"+id, nil), httptest.NewRecorder()
		request.RemoteAddr = "198.51.100.1:4000"
		request.Header.Set("X-Forwarded-For", fmt.Sprint("203.0.113.", i))
		s.API.ServeHTTP(reply, request)
		require.Equal(t, want, reply.Code, "a peer that is no trusted proxy cannot rename itself")
	}

	for range 3 {
		s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1}).Expect(409) // each time with a fresh token
	}
	refusal := s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).ExpectCode(429, "RATE_LIMITED")
	require.Equal(t, "1000", refusal.Header.Get("Retry-After"))
	s.Bidder("bob").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	require.Len(t, apitest.StoredTypes(s, id), 5, "a limited bid is no event")
}

func TestCrossOriginCallsAreAllowedByList(t *testing.T) {
	t.Parallel()
	const shop, allow = "https://shop.example", "Access-Control-Allow-Origin"
	closed := outcrytest.Start(t)
	open := closed.Join(func(c *node.Config) { c.Edge.AllowedOrigins = []string{shop} })
	path := "/v1/auctions/" + closed.Auction()
	preflight := func(s *outcrytest.Server, origin string) outcrytest.Reply {
		return s.Anonymous().WithHeader("Origin", origin).WithHeader("Access-Control-Request-Method", "POST").
			WithHeader("Access-Control-Request-Headers", "authorization,content-type,idempotency-key").
			Do(http.MethodOptions, path+"/bids", nil)
	}

	granted := preflight(open, shop).Expect(204)
	require.Equal(t, shop, granted.Header.Get(allow))
	require.Empty(t, granted.Header.Get("Access-Control-Allow-Credentials"))
	require.Empty(t, preflight(open, "https://shop.example.org").Header.Get(allow))
	require.Empty(t, preflight(closed, shop).Header.Get(allow))
	require.Empty(t, closed.WithHeader("Origin", shop).Get(path).Header.Get(allow))

	refused := open.Anonymous().WithHeader("Origin", shop).Bid("x", outcrytest.JSON{}).Expect(401)
	require.Equal(t, shop, refused.Header.Get(allow), "a page must be able to read its errors")
	require.Contains(t, refused.Header.Get("Access-Control-Expose-Headers"), "Retry-After")
}

func TestEdgeSettingsAreChecked(t *testing.T) {
	t.Parallel()
	for cause, edge := range map[string]api.Edge{
		"no path":    {AllowedOrigins: []string{"https://shop.example/"}},
		"a scheme":   {AllowedOrigins: []string{"shop.example"}},
		"CIDR":       {TrustedProxies: []string{"proxy"}},
		"above zero": {BidderWrites: auth.Rate{PerSecond: 5}},
	} {
		_, err := api.New(api.Config{Edge: edge})
		require.ErrorContains(t, err, cause)
	}
}

func TestEveryErrorIsAProblemWithARequestID(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	ids := map[string]bool{}
	for _, reply := range []outcrytest.Reply{
		s.Get("/v1/nothing").ExpectCode(404, "NOT_FOUND"),
		s.Get("/v1/auctions/lot-7/events").ExpectCode(404, "NOT_FOUND"),
		s.Do(http.MethodPut, "/v1/bids", nil).ExpectCode(405, "METHOD_NOT_ALLOWED"),
		s.WithHeader("Authorization", "Basic abc").Get("/v1/keys").ExpectCode(401, "UNAUTHENTICATED"),
		s.Get("/v1/keys?limit=0").ExpectCode(400, "VALIDATION"),
	} {
		require.Equal(t, "application/problem+json", reply.Header.Get("Content-Type"))
		require.Equal(t, reply.Status, reply.Int("status"))
		ids[reply.Header.Get("X-Request-Id")] = true
	}
	require.Len(t, ids, 5)
	require.Equal(t, "trace-7", s.WithHeader("X-Request-Id", "trace-7").Get("/healthz").Header.Get("X-Request-Id"))
	require.NotContains(t, s.WithHeader("X-Request-Id", `a" level=ERROR`).Get("/healthz").Header.Get("X-Request-Id"),
		"ERROR")
}
