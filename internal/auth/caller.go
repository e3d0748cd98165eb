package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/view"
)

var (
	// ErrUnauthenticated means that a credential is missing, unknown, revoked or expired.
	ErrUnauthenticated = errors.New("not authenticated")
	// ErrForbidden means that a known caller may not do this.
	ErrForbidden = errors.New("not allowed")
	// ErrUnconfirmed means that an API key, or the key that signed a token, is not in memory, and that its source
	// cannot say whether it is new.
	ErrUnconfirmed = errors.New("this credential cannot be checked now")

	errUnknownKey = fmt.Errorf("%w: the API key is unknown or revoked", ErrUnauthenticated)
)

// Caller is whoever sent a request. The zero Caller is anonymous.
type Caller struct {
	Role     Role
	KeyID    uuid.UUID // of an API key
	KeyName  string    // of an API key
	BidderID string    // of a token
	Expires  time.Time // of a token, by the wall clock
}

// IsKey reports whether the caller holds an API key.
func (c Caller) IsKey() bool { return c.Role != Anonymous && c.Role != Bidder }

// Can reports whether the caller holds p.
func (c Caller) Can(p Permission) bool { return c.Role.Can(p) }

// Require is Can with an error that says what is lacking.
func (c Caller) Require(p Permission) error {
	switch {
	case c.Can(p):
		return nil
	case c.Role == Anonymous:
		return fmt.Errorf("%w: send an API key or a bidder token as Authorization: Bearer", ErrUnauthenticated)
	default:
		return fmt.Errorf("%w: the role %s lacks the permission %s, which these have: %v",
			ErrForbidden, c.Role, p, p.Roles())
	}
}

// ActingFor returns the bidder that a request is about. A key names any bidder; a token is one bidder, and may name
// nobody else.
func (c Caller) ActingFor(named string) (string, error) {
	if c.IsKey() {
		return named, domain.ValidateID("bidder_id", named)
	}
	if c.Role != Bidder || (named != "" && named != c.BidderID) {
		return "", fmt.Errorf("%w: a token acts only for its own bidder", ErrForbidden)
	}
	return c.BidderID, nil
}

// Cause records this caller as the one who asked for a change. A key that acts for a person names them as the actor.
func (c Caller) Cause(actor, reason string) domain.Cause {
	return domain.Cause{Key: c.KeyName, Actor: actor, Reason: reason}
}

// Audience is what the caller sees of an auction. It never includes the leader's maximum, since reading that is logged.
func (c Caller) Audience() view.Audience {
	return view.Audience{IDs: c.Can(ReadIDs), Reserve: c.Can(ReadReserves), TakenDown: c.Can(ReadSecrets)}
}

// digest stands for a credential wherever one is kept. Keys are long and random, so a fast hash is enough.
type digest [sha256.Size]byte

func digestOf(credential string) digest { return sha256.Sum256([]byte(credential)) }

// Authenticator turns credentials into callers.
type Authenticator struct {
	Keys     *Keys     // nil without a database: only tokens are then known
	Signer   *Signer   // nil without a database
	Sessions *Sessions // nil without a database
	Tokens   *Verifier
}

// Authenticate identifies the holder of an API key or a bidder token. No credential gives the anonymous caller.
func (a *Authenticator) Authenticate(ctx context.Context, credential string) (Caller, error) {
	if credential == "" {
		return Caller{}, nil
	}
	hash := digestOf(credential)
	if caller, ok := a.Keys.holder(hash); ok {
		return caller, nil
	}
	if LooksLikeToken(credential) {
		return a.Tokens.verify(credential, hash)
	}
	return a.Keys.recentHolder(ctx, credential, hash)
}

// Remembered identifies the holder of a credential that is good and has been seen before. Unlike
// Authenticate, it never waits for the database or an issuer.
func (a *Authenticator) Remembered(credential string) (Caller, bool) {
	hash := digestOf(credential)
	if caller, ok := a.Keys.holder(hash); ok {
		return caller, true
	}
	caller, known := a.Tokens.verified.Get(hash)
	return caller, known && time.Now().Before(caller.Expires)
}
