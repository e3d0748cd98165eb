package auth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestMintedTokens(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	here := open(t, pool, auth.Config{})
	token, expires, err := here.Signer.Mint("alice", time.Hour)
	require.NoError(t, err)

	t.Run("work on every node", func(t *testing.T) {
		caller, err := open(t, pool, auth.Config{}).Authenticate(t.Context(), token)
		require.NoError(t, err)
		require.Equal(t, "alice", caller.BidderID)
		require.WithinDuration(t, expires, caller.Expires, time.Millisecond)
	})
	t.Run("work on a gateway that has no database", func(t *testing.T) {
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_ = json.MarshalWrite(w, here.Signer.JWKS())
		}))
		defer node.Close()
		tokens := auth.NewVerifier(t.Context(), auth.NodeIssuer(node.URL))
		require.Equal(t, auth.Bidder, roleOf(t, &auth.Authenticator{Tokens: tokens}, token))
		require.Empty(t, here.Signer.JWKS().Keys[0].D, "the private key is never published")
	})
	t.Run("do not work on another installation", func(t *testing.T) {
		require.Equal(t, auth.Anonymous, roleOf(t, open(t, pgtest.Pool(t), auth.Config{}), token))
	})
	t.Run("expire although they are remembered", func(t *testing.T) {
		brief, expires, err := here.Signer.Mint("alice", 300*time.Millisecond)
		require.NoError(t, err)
		_, _ = here.Authenticate(t.Context(), brief)
		outcrytest.Eventually(t, "its time has passed", func() bool { return time.Now().After(expires) })
		_, err = here.Authenticate(t.Context(), brief)
		require.ErrorContains(t, err, "expired")
	})
	t.Run("are not made for an e-mail address", func(t *testing.T) {
		_, _, err := here.Signer.Mint("alice@shop.example", time.Hour)
		require.ErrorContains(t, err, "e-mail")
	})
}

func TestTheHostsTokens(t *testing.T) {
	t.Parallel()
	published := jwkset.NewMemoryStorage()
	newKey := func(id string, publish bool) *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		options := jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{KID: id}}
		public, err := jwkset.NewJWKFromKey(key.Public(), options)
		require.NoError(t, err)
		if publish {
			require.NoError(t, published.KeyWrite(t.Context(), public))
		}
		return key
	}
	sign := func(method jwt.SigningMethod, id string, key any, changes jwt.MapClaims) string {
		expires := time.Now().Add(time.Hour).Unix()
		claims := jwt.MapClaims{"iss": "shop", "aud": "bids", "sub": "auth0|42", "exp": expires}
		maps.Copy(claims, changes)
		maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
		token := jwt.NewWithClaims(method, claims)
		token.Header["kid"] = id
		signed, err := token.SignedString(key)
		require.NoError(t, err)
		return signed
	}
	key := newKey("one", true)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		set, _ := published.JSONPublic(r.Context())
		_, _ = w.Write(set)
	}))
	defer issuer.Close()
	a := open(t, pgtest.Pool(t), auth.Config{Host: auth.Issuer{Name: "shop", Audience: "bids", JWKSURL: issuer.URL}})
	es := jwt.SigningMethodES256

	early := jwt.MapClaims{"role": "admin", "nbf": time.Now().Unix() + 5}
	caller, err := a.Authenticate(t.Context(), sign(es, "one", key, early))
	require.NoError(t, err)
	require.Equal(t, auth.Caller{Role: auth.Bidder, BidderID: "auth0|42", Expires: caller.Expires}, caller)
	require.Equal(t, auth.Bidder, roleOf(t, a, sign(es, "two", newKey("two", true), nil)), "a rotated key is fetched")

	for name, token := range map[string]string{
		"another issuer":   sign(es, "one", key, jwt.MapClaims{"iss": "rival"}),
		"our own issuer":   sign(es, "one", key, jwt.MapClaims{"iss": "outcry", "aud": "outcry"}),
		"another audience": sign(es, "one", key, jwt.MapClaims{"aud": "checkout"}),
		"no audience":      sign(es, "one", key, jwt.MapClaims{"aud": nil}),
		"just expired":     sign(es, "one", key, jwt.MapClaims{"exp": time.Now().Unix() - 1}),
		"no expiry":        sign(es, "one", key, jwt.MapClaims{"exp": nil}),
		"not yet valid":    sign(es, "one", key, jwt.MapClaims{"nbf": time.Now().Unix() + 600}),
		"no subject":       sign(es, "one", key, jwt.MapClaims{"sub": nil}),
		"another app's": sign(es, "one", key, jwt.MapClaims{
			"aud": nil, "token_use": "access", "client_id": "checkout",
		}),
		"only a client id": sign(es, "one", key, jwt.MapClaims{"aud": nil, "client_id": "bids"}),
		"for another API": sign(es, "one", key, jwt.MapClaims{
			"aud": "checkout", "token_use": "access", "client_id": "bids",
		}),
		"an unpublished key": sign(es, "one", newKey("one", false), nil),
		"a shared secret":    sign(jwt.SigningMethodHS256, "one", []byte("secret"), nil),
		"no signature":       sign(jwt.SigningMethodNone, "one", jwt.UnsafeAllowNoneSignatureType, nil),
		"nonsense":           "a.b.c",
	} {
		_, err := a.Authenticate(t.Context(), token)
		require.ErrorIs(t, err, auth.ErrUnauthenticated, name)
	}
}

func TestNobodyHoldsAnUndeclaredPermission(t *testing.T) {
	t.Parallel()
	for _, role := range append([]auth.Role{auth.Anonymous, auth.Bidder}, auth.KeyRoles...) {
		require.False(t, role.Can(""), role)
	}
}

func TestATokenIsNotRefusedForAKeySetThatIsOutOfReach(t *testing.T) {
	t.Parallel()
	signer, rotated := open(t, pgtest.Pool(t), auth.Config{}).Signer, open(t, pgtest.Pool(t), auth.Config{}).Signer
	var reachable atomic.Bool
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !reachable.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
		_ = json.MarshalWrite(w, signer.JWKS())
	}))
	defer node.Close()
	tokens := auth.NewVerifier(t.Context(), auth.NodeIssuer(node.URL))
	check := func(by *auth.Signer, bidderID string) error {
		token, _, err := by.Mint(bidderID, time.Hour)
		require.NoError(t, err)
		_, err = (&auth.Authenticator{Tokens: tokens}).Authenticate(t.Context(), token)
		return err
	}

	require.ErrorIs(t, check(signer, "ann"), auth.ErrUnconfirmed, "never fetched")
	reachable.Store(true)
	outcrytest.Eventually(t, "the keys are fetched", func() bool { return check(signer, "ann") == nil })
	reachable.Store(false)
	require.ErrorIs(t, check(rotated, "ann"), auth.ErrUnconfirmed, "the key may be new")
	require.NoError(t, check(signer, "bob"), "a known key needs no fetch")
}

func TestATokenThatCannotBeCheckedGets503(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewServer(http.NotFoundHandler())
	defer issuer.Close()
	s := outcrytest.Start(t, func(config *node.Config) {
		config.Auth.Host = auth.Issuer{Name: "shop", Audience: "bids", JWKSURL: issuer.URL}
	})
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	claims := jwt.MapClaims{"iss": "shop", "aud": "bids", "sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	token, err := jwt.NewWithClaims(jwt.SigningMethodES256, claims).SignedString(key)
	require.NoError(t, err)

	reply := s.WithCredential(token).Bid(s.Auction(), outcrytest.JSON{"amount": 1000})
	reply.ExpectCode(http.StatusServiceUnavailable, "UNAVAILABLE")
	s.Anonymous().Get("/?token=" + token).Expect(http.StatusServiceUnavailable)
}
