package auth

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/clock"
)

const (
	reloadEvery   = time.Second // so a revocation reaches every node this soon
	reloadSpacing = 50 * time.Millisecond
	reloadTimeout = 2 * time.Second
)

// Run follows the changes that other processes make, until ctx ends.
func (k *Keys) Run(ctx context.Context) {
	for clock.Sleep(ctx, reloadEvery) {
		_ = k.reload(ctx) // While the database is down, the keys last seen go on working.
	}
}

func (k *Keys) holder(hash digest) (Caller, bool) {
	if k == nil {
		return Caller{}, false
	}
	caller, ok := (*k.usable.Load())[hash]
	return caller, ok
}

// recentHolder finds a key that was made since the last reload, so that a new key works at once on every node.
func (k *Keys) recentHolder(ctx context.Context, secret string, hash digest) (Caller, error) {
	if k == nil || !strings.HasPrefix(secret, keyPrefix) {
		return Caller{}, errUnknownKey
	}
	if k.reload(ctx) != nil {
		return Caller{}, fmt.Errorf("%w: the database is out of reach", ErrUnconfirmed)
	}
	if caller, ok := k.holder(hash); ok {
		return caller, nil
	}
	return Caller{}, errUnknownKey
}

// reload returns after a load that began later than the call. Callers share loads, and loads are spaced, so no number
// of unknown keys can burden the database.
func (k *Keys) reload(ctx context.Context) error {
	asked := time.Now()
	k.reloading.Lock()
	defer k.reloading.Unlock()
	if k.lastReload.After(asked) {
		return k.lastErr
	}
	time.Sleep(time.Until(k.lastReload.Add(reloadSpacing)))
	k.lastReload = time.Now()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reloadTimeout)
	defer cancel()
	k.lastErr = k.load(ctx)
	return k.lastErr
}

func (k *Keys) load(ctx context.Context) error {
	var (
		usable = map[digest]Caller{}
		hash   []byte
		caller Caller
	)
	rows, _ := k.pool.Query(ctx, `SELECT hash, id, name, role FROM api_keys WHERE revoked_at IS NULL`)
	_, err := pgx.ForEachRow(rows, []any{&hash, &caller.KeyID, &caller.KeyName, &caller.Role}, func() error {
		usable[digest(hash)] = caller
		return nil
	})
	if err != nil {
		return fmt.Errorf("load API keys: %w", err)
	}
	k.usable.Store(&usable)
	return nil
}
