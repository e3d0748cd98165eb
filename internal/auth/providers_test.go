package auth_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

// A provider is a host's login service.
type provider struct {
	auth.Issuer
	t         *testing.T
	key       ed25519.PrivateKey
	published jwkset.Storage
	fetches   atomic.Int64
	down      atomic.Bool
}

func newProvider(t *testing.T) *provider {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	p := &provider{t: t, key: key, published: jwkset.NewMemoryStorage()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.fetches.Add(1)
		if p.down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		set, _ := p.published.JSONPublic(r.Context())
		_, _ = w.Write(set)
	}))
	t.Cleanup(server.Close)
	p.Issuer = auth.Issuer{Name: "shop", Audience: "bids", JWKSURL: server.URL}
	p.publish("first")
	return p
}

func (p *provider) publish(id string) {
	public, err := jwkset.NewJWKFromKey(p.key.Public(), jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: id}})
	require.NoError(p.t, err)
	require.NoError(p.t, p.published.KeyWrite(p.t.Context(), public))
}

func (p *provider) token(keyID string, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{"iss": "shop", "aud": "bids", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims)
	token.Header["kid"] = keyID
	signed, err := token.SignedString(p.key)
	require.NoError(p.t, err)
	return signed
}

func TestTokensWithANewKeyShareOneFetch(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	tokens := auth.NewVerifier(t.Context(), p.Issuer)
	atOnce := func(keyID string) []error {
		var requests errgroup.Group
		errs := make([]error, 20)
		for i := range errs {
			token := p.token(keyID, jwt.MapClaims{"sub": fmt.Sprint("bidder-", i)})
			requests.Go(func() error {
				_, errs[i] = (&auth.Authenticator{Tokens: tokens}).Authenticate(t.Context(), token)
				return nil
			})
		}
		require.NoError(t, requests.Wait())
		return errs
	}

	for _, err := range atOnce("retired") {
		require.ErrorIs(t, err, auth.ErrUnauthenticated)
	}
	for _, id := range []string{"second", "third"} { // each straight after another fetch
		p.publish(id)
		before := p.fetches.Load()
		require.Equal(t, make([]error, 20), atOnce(id))
		require.Equal(t, before+1, p.fetches.Load())
	}
	p.down.Store(true)
	for _, err := range atOnce("fourth") {
		require.ErrorIs(t, err, auth.ErrUnconfirmed)
	}
	require.Equal(t, make([]error, 20), atOnce("first"), "known keys outlast the failure")
}

func TestCommonProvidersTokensSignAPageIn(t *testing.T) {
	t.Parallel()
	p := newProvider(t)
	s := outcrytest.Start(t, func(config *node.Config) { config.Auth.Host = p.Issuer })
	hashed := func(subject string) string { return fmt.Sprintf("sub-sha256:%x", sha256.Sum256([]byte(subject))) }
	const address = "ann@shop.example"

	for name, c := range map[string]struct {
		claims jwt.MapClaims
		bidder string
	}{
		"5 KB of groups":         {jwt.MapClaims{"groups": strings.Repeat("g", 5000)}, "ann"},
		"Cognito's access token": {jwt.MapClaims{"aud": nil, "token_use": "access", "client_id": "bids"}, "ann"},
		"an e-mail address":      {jwt.MapClaims{"sub": address}, hashed(address)},
		"another bidder's hash":  {jwt.MapClaims{"sub": hashed(address)}, hashed(hashed(address))},
	} {
		t.Run(name, func(t *testing.T) {
			token := p.token("first", c.claims)
			link, err := http.NewRequest(http.MethodGet, s.URL+"/?token="+token, nil)
			require.NoError(t, err)
			link.Close = true
			reply, err := http.DefaultTransport.RoundTrip(link)
			require.NoError(t, err)
			defer reply.Body.Close()
			require.Equal(t, http.StatusSeeOther, reply.StatusCode)
			require.Less(t, len(reply.Header.Get("Set-Cookie")), 4096, "a browser would drop it")

			cookie := reply.Cookies()[0]
			page := s.For(t).Anonymous().WithHeader("Cookie", cookie.Name+"="+cookie.Value)
			page.Get("/my/bids").Expect(http.StatusOK)
			page.Get("/my/v1/bidders/" + c.bidder).Expect(http.StatusOK)
			s.For(t).WithCredential(token).Get("/v1/bidders/" + c.bidder).Expect(http.StatusOK)
		})
	}
}
