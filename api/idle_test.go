package api_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

func TestAnIdleConnectionOutlastsALoadBalancers(t *testing.T) {
	t.Parallel()
	const cloudflare = 900 * time.Second // the longest that cannot be set lower
	require.Greater(t, outcrytest.Start(t).API.HTTPServer().IdleTimeout, cloudflare)
}
