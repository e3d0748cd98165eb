package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

func TestEveryRouteRefusesAQueryParameterThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.TestClock = true })
	for _, route := range s.API.Routes() {
		reply := s.Do(route.Method, pathParameter.ReplaceAllString(route.Path, uuid.NewString())+"?colour=red", nil)
		if strings.HasPrefix(route.Path, "/v1/") {
			require.Equal(t, "colour", reply.ExpectCode(400, "VALIDATION").String("errors.0.field"))
			require.NotContains(t, reply.String("detail"), "Did you mean")
		} else {
			reply.Expect(http.StatusOK)
		}
	}
	for path, advice := range map[string]string{
		"/v1/auctions?seller=x":                         "Did you mean seller_id?",
		"/v1/auctions?stauts=live":                      "Did you mean status?",
		"/v1/auctions?Limit=1":                          "Did you mean limit?",
		"/v1/auctions?status=live&status=closed":        "only once",
		"/v1/analytics/bids?colour=red":                 "which takes category, currency,",
		"/v1/analytics/results?currency=eur":            "three capital letters",
		"/v1/auctions/" + uuid.NewString() + "?min_seq": "Did you mean min_sequence?",
	} {
		require.Contains(t, s.Get(path).Expect(400).String("detail"), advice)
	}
}
