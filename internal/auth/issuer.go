package auth

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

const (
	jwksTimeout = 2 * time.Second
	jwksRefresh = 5 * time.Minute
	jwksRefetch = 2 * time.Second // the least time between fetches caused by unknown key ids
)

// Issuer is a source of bidder tokens: JWTs whose subject is the bidder's id. The zero Issuer issues nothing.
type Issuer struct {
	Name     string // the iss claim
	Audience string // the aud claim
	JWKSURL  string

	key ed25519.PublicKey // in place of JWKSURL, for this node's own signer
}

// NodeIssuer stands for the tokens minted by the node at baseURL, for a process that has no database.
func NodeIssuer(baseURL string) Issuer {
	return Issuer{Name: ownName, Audience: ownName, JWKSURL: strings.TrimSuffix(baseURL, "/") + JWKSPath}
}

func (i Issuer) isZero() bool { return i.Name == "" && i.Audience == "" && i.JWKSURL == "" }

// validate checks the host's issuer.
func (i Issuer) validate() error {
	if i.isZero() {
		return nil
	}
	if i.Name == "" || i.Audience == "" || i.JWKSURL == "" {
		return errors.New("the host's tokens need all three of a JWKS URL, an issuer and an audience")
	}
	if i.Name == ownName {
		return fmt.Errorf("the issuer %q is Outcry's own; give the host's tokens another", ownName)
	}
	source, err := url.Parse(i.JWKSURL)
	if err != nil {
		return fmt.Errorf("JWKS URL: %w", err)
	}
	address, _ := netip.ParseAddr(source.Hostname())
	local := address.IsLoopback() || source.Hostname() == "localhost"
	if source.Scheme != "https" && (source.Scheme != "http" || !local) {
		return errors.New("the JWKS URL must use https, unless it is on loopback")
	}
	return nil
}

var errNoKeySet = fmt.Errorf("%w: its issuer's key set is out of reach", ErrUnconfirmed)

// keys finds the key that signed a token. A token is not blamed for a key that could not be fetched.
func (i Issuer) keys(ctx context.Context) (jwt.Keyfunc, error) {
	if i.key != nil {
		return func(*jwt.Token) (any, error) { return i.key, nil }, nil
	}
	var failedAt atomic.Pointer[time.Time]
	failedAt.Store(new(time.Time))
	set, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{i.JWKSURL}, keyfunc.Override{
		HTTPTimeout:       jwksTimeout,
		RateLimitWaitMax:  jwksTimeout,
		RefreshInterval:   jwksRefresh,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(jwksRefetch), 1),
		RefreshErrorHandlerFunc: func(string) func(context.Context, error) {
			return func(_ context.Context, err error) {
				failedAt.Store(new(time.Now()))
				slog.Error("cannot fetch the keys of bidder tokens", "issuer", i.Name, "error", err)
			}
		},
	})
	return func(token *jwt.Token) (any, error) {
		key, err := set.Keyfunc(token)
		held, _ := set.Storage().KeyReadAll(ctx) // It reads memory.
		if len(held) == 0 || err != nil && time.Since(*failedAt.Load()) < jwksRefetch+jwksTimeout {
			return nil, errNoKeySet
		}
		return key, err
	}, err
}
