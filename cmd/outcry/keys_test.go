package main_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestKeysAndTheHostsTokensReachARunningServer(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	login := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"one","x":%q}]}`,
			base64.RawURLEncoding.EncodeToString(public))
	}))
	defer login.Close()
	database := pgtest.URL(t)
	server := outcrytest.Serve(t, "--database-url", database,
		"--jwks-url", login.URL, "--token-issuer", "shop", "--token-audience", "bids")
	keys := func(want int, args ...string) string {
		output, code := outcrytest.Run(t, append(append([]string{"keys"}, args...), "--database-url", database)...)
		require.Equal(t, want, code, output)
		return strings.TrimSpace(output)
	}

	host := server.WithCredential(keys(0, "create", "storefront", "--role", "host"))
	id := host.Auction()
	token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
		"iss": "shop", "aud": "bids", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix(),
	}).SignedString(private)
	require.NoError(t, err)
	server.WithCredential(token).Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
	require.Equal(t, "ann", host.Get("/v1/auctions/"+id).String("leader_id"))

	require.Regexp(t, `storefront +host`, keys(0, "list"))
	require.Contains(t, keys(1, "create", "storefront", "--role", "admin"), "exists")
	keys(0, "revoke", "storefront")
	outcrytest.Eventually(t, "the key is refused", func() bool { return host.Get("/v1/auctions/"+id).Status == 401 })
}
