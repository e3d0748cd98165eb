package admin_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func TestNoTokenIsMintedUnlessThatIsLogged(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	host := s.As(auth.Host)
	host.Bidder("ann")
	host.Bidder("bob")
	reads := s.As(auth.Audit).Get("/v1/secret-reads?bidder_id=ann").Items()
	require.Len(t, reads, 1)
	require.Subset(t, reads[0],
		object{"key_name": "host", "route": "create-token", "bidder_id": "ann", "auction_id": nil})

	_, err := s.Pool.Exec(t.Context(), `ALTER TABLE secret_reads ADD CHECK (false) NOT VALID`)
	require.NoError(t, err)
	reply := host.Post("/v1/tokens", object{"bidder_id": "ann"})
	require.GreaterOrEqual(t, reply.Status, 500)
	require.NotContains(t, string(reply.Body), "eyJ")
}
