package auth

import (
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/domain"
)

const (
	// JWKSPath is where a node publishes the public key of its tokens.
	JWKSPath = "/.well-known/jwks.json"

	// ownName is both the issuer and the audience of the tokens that Outcry mints.
	ownName = "outcry"
)

func init() { jwt.TimePrecision = time.Millisecond } // the unit in which a token's life is asked for

// Signer mints bidder tokens. They are signed with Ed25519, so that a gateway can check them and cannot make them.
type Signer struct {
	key    ed25519.PrivateKey
	public jwkset.JWK
}

// openSigner loads the signing key that all nodes share, making it on the first start.
func openSigner(ctx context.Context, pool *pgxpool.Pool) (*Signer, error) {
	seed := make([]byte, ed25519.SeedSize)
	_, _ = rand.Read(seed) // It never fails.
	err := pool.QueryRow(ctx, `
		INSERT INTO token_signing_key (seed) VALUES ($1)
		ON CONFLICT (only_row) DO UPDATE SET seed = token_signing_key.seed RETURNING seed`, seed).Scan(&seed)
	if err != nil {
		return nil, fmt.Errorf("load the token signing key: %w", err)
	}
	key := ed25519.NewKeyFromSeed(seed)
	fingerprint := sha256.Sum256(key.Public().(ed25519.PublicKey))
	public, err := jwkset.NewJWKFromKey(key.Public(), jwkset.JWKOptions{Metadata: jwkset.JWKMetadataOptions{
		KID: hex.EncodeToString(fingerprint[:8]), ALG: jwkset.AlgEdDSA, USE: jwkset.UseSig,
	}})
	return &Signer{key: key, public: public}, err
}

// Mint returns a token for one bidder, and when it expires. Tokens follow the wall clock, as the host's own do.
func (s *Signer) Mint(bidderID string, life time.Duration) (token string, expires time.Time, err error) {
	if err := domain.ValidateID("bidder_id", bidderID); err != nil {
		return "", time.Time{}, err
	}
	expires = time.Now().Add(life).Truncate(jwt.TimePrecision).UTC()
	unsigned := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.RegisteredClaims{
		Issuer: ownName, Audience: jwt.ClaimStrings{ownName}, Subject: bidderID, ExpiresAt: jwt.NewNumericDate(expires),
	})
	unsigned.Header[jwkset.HeaderKID] = s.public.Marshal().KID
	token, err = unsigned.SignedString(s.key)
	return token, expires, err
}

// JWKS is the public key, as served at JWKSPath.
func (s *Signer) JWKS() jwkset.JWKSMarshal {
	return jwkset.JWKSMarshal{Keys: []jwkset.JWKMarshal{s.public.Marshal()}}
}

// Issuer lets a Verifier accept this signer's tokens.
func (s *Signer) Issuer() Issuer {
	return Issuer{Name: ownName, Audience: ownName, key: s.key.Public().(ed25519.PublicKey)}
}

// derive returns 32 bytes for a purpose, which only a holder of the signing key can compute.
func (s *Signer) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, s.key.Seed())
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Seat stands for a bidder in one auction where their id must not be seen. Every node gives the same answer, and nobody
// without the signing key can tell whose seat it is, or that two seats are one bidder's.
func (s *Signer) Seat(auction uuid.UUID, bidderID string) string {
	return hex.EncodeToString(s.derive("seat " + string(auction[:]) + bidderID)[:16])
}
