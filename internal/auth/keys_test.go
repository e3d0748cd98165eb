package auth_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/pgtest"
)

const (
	oldKey = "an-operator.chose.this-old-key"
	newKey = "an-operator-chose-this-new-key"
)

func open(t *testing.T, pool *pgxpool.Pool, config auth.Config) *auth.Authenticator {
	t.Helper()
	a, _, err := auth.Open(t.Context(), pool, config)
	require.NoError(t, err)
	return a
}

func roleOf(t *testing.T, a *auth.Authenticator, credential string) auth.Role {
	t.Helper()
	caller, err := a.Authenticate(t.Context(), credential)
	if err != nil {
		require.ErrorIs(t, err, auth.ErrUnauthenticated)
	}
	return caller.Role
}

func TestNodesStartingTogetherMakeOneFirstKey(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	var starts sync.WaitGroup
	shown, errs := make([]string, 4), make([]error, 4)
	for i := range shown {
		starts.Go(func() { _, shown[i], errs[i] = auth.Open(t.Context(), pool, auth.Config{}) })
	}
	starts.Wait()
	require.Equal(t, make([]error, 4), errs)
	keys := strings.Fields(strings.Join(shown, " "))
	require.Len(t, keys, 1)
	require.Equal(t, auth.Admin, roleOf(t, open(t, pool, auth.Config{}), keys[0]))

	var stored string
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT api_keys::text FROM api_keys`).Scan(&stored))
	require.NotContains(t, stored, keys[0])
	require.NotContains(t, stored, fmt.Sprintf("%x", keys[0]))
}

func TestRotatingTheConfiguredKeyDropsTheOldOne(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	a, first, err := auth.Open(t.Context(), pool, auth.Config{APIKey: oldKey})
	require.NoError(t, err)
	require.Empty(t, first)
	require.Equal(t, auth.Admin, roleOf(t, a, oldKey))

	a = open(t, pool, auth.Config{APIKey: newKey})
	require.Equal(t, auth.Anonymous, roleOf(t, a, oldKey))
	require.Equal(t, auth.Admin, roleOf(t, a, newKey))

	_, err = a.Keys.Revoke(t.Context(), "environment")
	require.NoError(t, err)
	restarted := open(t, pool, auth.Config{APIKey: newKey})
	require.Equal(t, auth.Anonymous, roleOf(t, restarted, newKey), "a restart must not undo a revocation")
	require.Equal(t, auth.Admin, roleOf(t, open(t, pool, auth.Config{APIKey: oldKey}), oldKey))
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for cause, config := range map[string]auth.Config{
		"24 or more": {APIKey: "short"},
		"line break": {APIKey: newKey + "\n"},
		"all three":  {Host: auth.Issuer{Name: "shop", JWKSURL: "https://shop.example/keys"}},
		"https":      {Host: auth.Issuer{Name: "shop", Audience: "bids", JWKSURL: "http://shop.example/keys"}},
		"own":        {Host: auth.Issuer{Name: "outcry", Audience: "bids", JWKSURL: "https://shop.example/keys"}},
	} {
		require.ErrorContains(t, config.Validate(), cause)
	}
}

func TestKeysReachAndLeaveOtherNodes(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	here, there := open(t, pool, auth.Config{}), open(t, pool, auth.Config{})

	key, secret, err := here.Keys.Create(t.Context(), "help desk", auth.Support)
	require.NoError(t, err)
	caller, err := there.Authenticate(t.Context(), secret)
	require.NoError(t, err, "a new key works at once")
	require.Equal(t, auth.Caller{Role: auth.Support, KeyID: key.ID, KeyName: "help desk"}, caller)

	_, _, err = here.Keys.Create(t.Context(), "help desk", auth.Admin)
	require.ErrorIs(t, err, auth.ErrKeyNameTaken)
	_, _, err = here.Keys.Create(t.Context(), "shopper", auth.Bidder)
	require.ErrorIs(t, err, auth.ErrInvalidKey)
	_, err = here.Keys.Revoke(t.Context(), "nobody")
	require.ErrorIs(t, err, auth.ErrNoSuchKey)

	go there.Keys.Run(t.Context())
	_, err = here.Keys.Revoke(t.Context(), key.ID.String())
	require.NoError(t, err)
	require.Equal(t, auth.Anonymous, roleOf(t, here, secret))
	require.Eventually(t, func() bool {
		_, err := there.Authenticate(t.Context(), secret)
		return err != nil
	}, 30*time.Second, 20*time.Millisecond)
}

type queryCounter struct{ atomic.Int64 }

func (c *queryCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*queryCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestCredentialsAreCheckedFromMemory(t *testing.T) {
	t.Parallel()
	config, err := pgxpool.ParseConfig(pgtest.URL(t))
	require.NoError(t, err)
	var queries queryCounter
	config.ConnConfig.Tracer = &queries
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	a := open(t, pool, auth.Config{APIKey: newKey})

	queries.Store(0)
	var callers sync.WaitGroup
	for i := range 1000 {
		callers.Go(func() { _, _ = a.Authenticate(t.Context(), fmt.Sprint("outcry_unknown", i)) })
	}
	callers.Wait()
	require.Less(t, queries.Load(), int64(100), "unknown keys share their look-ups")

	_, fresh, err := a.Keys.Create(t.Context(), "fresh", auth.Host)
	require.NoError(t, err)
	pool.Close()
	_, err = a.Authenticate(t.Context(), "outcry_unknown")
	require.ErrorIs(t, err, auth.ErrUnconfirmed, "another node may just have made it")
	require.Equal(t, auth.Host, roleOf(t, a, fresh))
	require.Equal(t, auth.Admin, roleOf(t, a, newKey), "a failed reload keeps the known keys")
	token, _, err := a.Signer.Mint("alice", time.Hour)
	require.NoError(t, err)
	require.Equal(t, auth.Bidder, roleOf(t, a, token))
}
