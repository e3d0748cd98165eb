package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"outcry/internal/platform/clock"
)

const (
	jwksTimeout = 2 * time.Second
	jwksRefresh = 5 * time.Minute
	jwksRefetch = time.Second // the least time between fetches, whatever key ids tokens name
)

var errNoKeySet = fmt.Errorf("%w: its issuer's key set is out of reach", ErrUnconfirmed)

// A keySet holds the keys that an issuer publishes. jwkset's own refreshing is not used: it fetches once for each token
// with an unknown key id, and fails those past its rate limit as if the key did not exist.
type keySet struct {
	issuer  Issuer
	life    context.Context
	latest  atomic.Pointer[fetch]
	flight  singleflight.Group
	spacing *rate.Limiter
}

// A fetch is the outcome of one request for the keys.
type fetch struct {
	keys         keyfunc.Keyfunc // after a failure, those from before; nil if there never were any
	failed       bool
	sought       string // the key id for which it was made
	began, ended time.Time
}

// followKeySet fetches the keys now, and again from time to time until ctx ends.
func followKeySet(ctx context.Context, issuer Issuer) *keySet {
	s := &keySet{issuer: issuer, life: ctx, spacing: rate.NewLimiter(rate.Every(jwksRefetch), 1)}
	s.latest.Store(s.fetch(nil, ""))
	go func() {
		for clock.Sleep(ctx, jwksRefresh) {
			s.replace(s.latest.Load(), "")
		}
	}()
	return s
}

// keyOf finds the key that signed a token. The token is blamed for an unknown key id only once a fetch has shown that
// the issuer does not publish it.
func (s *keySet) keyOf(token *jwt.Token) (any, error) {
	arrived := time.Now()
	id, _ := token.Header[jwkset.HeaderKID].(string)
	for {
		latest := s.latest.Load()
		if latest.keys != nil {
			if key, err := latest.keys.Keyfunc(token); !errors.Is(err, jwkset.ErrKeyNotFound) {
				return key, err
			}
		}
		justFetched := time.Since(latest.ended) < jwksRefetch
		switch {
		case latest.failed && (justFetched || latest.ended.After(arrived)):
			return nil, errNoKeySet
		case !latest.failed && (latest.began.After(arrived) || justFetched && latest.sought == id):
			return nil, errors.New("its issuer does not publish the key that signed it")
		}
		s.replace(latest, id)
	}
}

// replace returns once there is a later fetch than the given one. Callers at the same time share one.
func (s *keySet) replace(stale *fetch, sought string) {
	_, _, _ = s.flight.Do("", func() (any, error) {
		if s.latest.Load() == stale {
			_ = s.spacing.Wait(s.life) // It fails only once life has ended, and then so does the fetch.
			s.latest.Store(s.fetch(stale.keys, sought))
		}
		return nil, nil
	})
}

func (s *keySet) fetch(before keyfunc.Keyfunc, sought string) *fetch {
	f := &fetch{sought: sought, began: time.Now()}
	storage, err := jwkset.NewStorageFromHTTP(s.issuer.JWKSURL,
		jwkset.HTTPClientStorageOptions{Ctx: s.life, HTTPTimeout: jwksTimeout})
	if err == nil {
		f.keys, err = keyfunc.New(keyfunc.Options{Storage: storage})
	}
	if err != nil {
		f.keys = before
	} else if held, _ := storage.KeyReadAll(s.life); len(held) == 0 { // It reads memory.
		err = errors.New("the set is empty")
	}
	if f.failed = err != nil; f.failed {
		slog.Error("cannot fetch the keys of bidder tokens", "issuer", s.issuer.Name, "error", err)
	}
	f.ended = time.Now()
	return f
}
