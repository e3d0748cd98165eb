package auth

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	lru "github.com/hashicorp/golang-lru/v2"

	"outcry/domain"
)

const (
	rememberedTokens = 100_000
	issuerClockSkew  = 30 * time.Second
)

// Symmetric methods are left out: with them, whoever can check a token can make one.
var signingMethods = []string{"EdDSA", "ES256", "ES384", "ES512", "RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}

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
func NewVerifier(ctx context.Context, issuers ...Issuer) *Verifier {
	v := &Verifier{issuers: map[string]trustedIssuer{}}
	v.verified, _ = lru.New[digest, Caller](rememberedTokens) // Only a size below one fails.
	for _, issuer := range issuers {
		if !issuer.isZero() {
			v.issuers[issuer.Name] = trustedIssuer{audience: issuer.Audience, keys: issuer.keys(ctx)}
		}
	}
	return v
}

// LooksLikeToken tells a bidder token from an API key, by its shape alone.
func LooksLikeToken(credential string) bool { return strings.Count(credential, ".") == 2 }

func (v *Verifier) verify(token string, hash digest) (Caller, error) {
	caller, known := v.verified.Get(hash)
	if !known {
		var err error
		if caller, err = v.parse(token); errors.Is(err, errNoKeySet) {
			return Caller{}, errNoKeySet
		} else if err != nil {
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
	var claims claims
	_, err := jwt.ParseWithClaims(token, &claims, func(parsed *jwt.Token) (any, error) {
		issuer, trusted := v.issuers[claims.Issuer]
		if !trusted {
			return nil, jwt.ErrTokenInvalidIssuer
		}
		if !claims.meantFor(issuer.audience) {
			return nil, jwt.ErrTokenInvalidAudience
		}
		return issuer.keys(parsed)
	}, jwt.WithValidMethods(signingMethods), jwt.WithExpirationRequired(), jwt.WithLeeway(issuerClockSkew))
	if err != nil {
		return Caller{}, err
	}
	if claims.Issuer != ownName {
		claims.Subject = hostsBidderID(claims.Subject)
	}
	if err := domain.ValidateID("the token's sub", claims.Subject); err != nil {
		return Caller{}, err
	}
	return Caller{Role: Bidder, BidderID: claims.Subject, Expires: claims.ExpiresAt.Time}, nil
}
