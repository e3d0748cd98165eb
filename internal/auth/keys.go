package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/internal/platform/work"
)

// keyPrefix lets people and secret scanners recognise a key that Outcry made.
const keyPrefix = "outcry_"

var (
	// ErrNoSuchKey means that no key has the given id or name.
	ErrNoSuchKey = errors.New("no such API key")
	// ErrKeyNameTaken means that the name belongs to a key that is still in use.
	ErrKeyNameTaken = errors.New("an API key with this name exists")
	// ErrInvalidKey means that a new key's name or role is not acceptable.
	ErrInvalidKey = errors.New("invalid API key")
)

var keyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9 ._-]{0,63}$`)

// Key describes an API key. Its secret is shown once and never stored.
type Key struct {
	ID        uuid.UUID  `json:"id" format:"uuid"`
	Name      string     `json:"name"`
	Role      Role       `json:"role" enum:"host,support,analyst,audit,admin"`
	CreatedAt time.Time  `json:"created_at"`
	RevokedAt *time.Time `json:"revoked_at"`
}

const keyColumns = `id, name, role, created_at AT TIME ZONE 'UTC', revoked_at AT TIME ZONE 'UTC'`

// Keys stores API keys and holds the usable ones in memory.
type Keys struct {
	pool   *pgxpool.Pool
	usable atomic.Pointer[map[digest]Caller]

	reloading  sync.Mutex
	lastReload time.Time // when it began
	lastErr    error
}

// OpenKeys loads the keys. Run keeps them current.
func OpenKeys(ctx context.Context, pool *pgxpool.Pool) (*Keys, error) {
	keys := &Keys{pool: pool}
	return keys, keys.load(ctx)
}

// Create makes a key and returns its secret.
func (k *Keys) Create(ctx context.Context, name string, role Role) (Key, string, error) {
	switch {
	case !keyName.MatchString(name):
		return Key{}, "", fmt.Errorf(
			"%w: name must be 1 to 64 letters, digits, spaces, dots, dashes or underscores", ErrInvalidKey)
	case name == environmentKeyName:
		return Key{}, "", fmt.Errorf("%w: name %q is kept for OUTCRY_API_KEY", ErrInvalidKey, name)
	case !slices.Contains(KeyRoles, role):
		return Key{}, "", fmt.Errorf("%w: role must be one of %v", ErrInvalidKey, KeyRoles)
	}
	secret := newSecret()
	hash := digestOf(secret)
	rows, _ := work.In(ctx, k.pool).Query(ctx, `
		INSERT INTO api_keys (id, name, role, hash) VALUES ($1, $2, $3, $4) RETURNING `+keyColumns,
		uuid.Must(uuid.NewV7()), name, role, hash[:])
	key, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Key])
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.ConstraintName == "api_keys_name" {
		return Key{}, "", fmt.Errorf("%w: %s", ErrKeyNameTaken, name)
	}
	if err != nil {
		return Key{}, "", err
	}
	_ = k.reload(ctx) // The key exists, so its secret must be shown; the next reload will find it.
	return key, secret, nil
}

func newSecret() string { return keyPrefix + rand.Text() }

// List returns every key, revoked ones included, oldest first.
func (k *Keys) List(ctx context.Context) ([]Key, error) {
	rows, _ := k.pool.Query(ctx, `SELECT `+keyColumns+` FROM api_keys ORDER BY id`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

// Revoke ends the key with this id, or the usable one with this name: here at once, and elsewhere at the next reload.
func (k *Keys) Revoke(ctx context.Context, idOrName string) (Key, error) {
	rows, _ := k.pool.Query(ctx, `
		UPDATE api_keys SET revoked_at = coalesce(revoked_at, now())
		WHERE id::text = $1 OR (name = $1 AND revoked_at IS NULL)
		RETURNING `+keyColumns, idOrName)
	key, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Key])
	if errors.Is(err, pgx.ErrNoRows) {
		return Key{}, ErrNoSuchKey
	}
	if err != nil {
		return Key{}, err
	}
	return key, k.reload(ctx)
}
