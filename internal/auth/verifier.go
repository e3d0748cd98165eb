package auth

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"outcry/domain"
)

const (
	rememberedTokens = 100_000
	jwksTimeout      = 2 * time.Second
	jwksRefresh      = 5 * time.Minute
	jwksRefetch      = 2 * time.Second // the least time between fetches caused by unknown key ids
	issuerClockSkew  = 30 * time.Second
)

// Symmetric methods are left out: with them, whoever can check a token can make one.
var signingMethods = []string{"EdDSA", "ES256", "ES384", "ES512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}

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

// Verifier checks bidder tokens, and remembers the good ones: a signature costs more than the rest of a bid.
type Verifier struct {
	issuers  map[string]trustedIssuer
	verified *lru.Cache[digest, Caller]
}

type trustedIssuer struct {
	audience string
	keys     jwt.Keyfunc
}

// NewVerifier trusts the given issuers. Their key sets are refreshed until ctx ends, and one that is unreachable now is
// fetched when its first token arrives.
func NewVerifier(ctx context.Context, issuers ...Issuer) (*Verifier, error) {
	verified, err := lru.New[digest, Caller](rememberedTokens)
	if err != nil {
		return nil, err
	}
	v := &Verifier{issuers: map[string]trustedIssuer{}, verified: verified}
	for _, issuer := range issuers {
		if issuer.isZero() {
			continue
		}
		keys, err := issuer.keys(ctx)
		if err != nil {
			return nil, fmt.Errorf("keys of the issuer %s: %w", issuer.Name, err)
		}
		v.issuers[issuer.Name] = trustedIssuer{audience: issuer.Audience, keys: keys}
	}
	return v, nil
}

func (i Issuer) keys(ctx context.Context) (jwt.Keyfunc, error) {
	if i.key != nil {
		return func(*jwt.Token) (any, error) { return i.key, nil }, nil
	}
	set, err := keyfunc.NewDefaultOverrideCtx(ctx, []string{i.JWKSURL}, keyfunc.Override{
		HTTPTimeout:       jwksTimeout,
		RateLimitWaitMax:  jwksTimeout,
		RefreshInterval:   jwksRefresh,
		RefreshUnknownKID: rate.NewLimiter(rate.Every(jwksRefetch), 1),
	})
	if err != nil {
		return nil, err
	}
	return set.Keyfunc, nil
}

// LooksLikeToken tells a bidder token from an API key, by its shape alone.
func LooksLikeToken(credential string) bool { return strings.Count(credential, ".") == 2 }

func (v *Verifier) verify(token string, hash digest) (Caller, error) {
	caller, known := v.verified.Get(hash)
	if !known {
		var err error
		if caller, err = v.parse(token); err != nil {
			return Caller{}, fmt.Errorf("%w: %s", ErrUnauthenticated, err.Error())
		}
		v.verified.Add(hash, caller)
	}
	if !time.Now().Before(caller.Expires) {
		return Caller{}, fmt.Errorf("%w: %w", ErrUnauthenticated, jwt.ErrTokenExpired)
	}
	return caller, nil
}

// parse forgives an issuer's fast clock, which would spoil every fresh token. Expiry is held exactly, by verify.
func (v *Verifier) parse(token string) (Caller, error) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(parsed *jwt.Token) (any, error) {
		issuer, trusted := v.issuers[claims.Issuer]
		if !trusted {
			return nil, jwt.ErrTokenInvalidIssuer
		}
		if !slices.Contains(claims.Audience, issuer.audience) {
			return nil, jwt.ErrTokenInvalidAudience
		}
		return issuer.keys(parsed)
	}, jwt.WithValidMethods(signingMethods), jwt.WithExpirationRequired(), jwt.WithLeeway(issuerClockSkew))
	if err != nil {
		return Caller{}, err
	}
	if err := domain.ValidateID("the token's sub", claims.Subject); err != nil {
		return Caller{}, err
	}
	return Caller{Role: Bidder, BidderID: claims.Subject, Expires: claims.ExpiresAt.Time}, nil
}
