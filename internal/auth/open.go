package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"unicode"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	environmentKeyName = "environment"
	firstKeyName       = "first"
	minKeyLength       = 24
)

// Config is a node's choice of credentials.
type Config struct {
	APIKey string // an admin key chosen by the operator; optional
	Host   Issuer // the host's own tokens; optional
}

// Validate names the setting that is wrong, if any.
func (c Config) Validate() error {
	if c.APIKey != "" && len(c.APIKey) < minKeyLength {
		return fmt.Errorf("OUTCRY_API_KEY has %d characters; it needs %d or more", len(c.APIKey), minKeyLength)
	}
	if strings.ContainsFunc(c.APIKey, unicode.IsSpace) {
		return errors.New("OUTCRY_API_KEY has a space or a line break in it")
	}
	return c.Host.validate()
}

// Open prepares a node's authenticator; ctx bounds the refreshing of the host's JWKS. On a database's first start with
// no configured key, firstKey is a new admin key's secret, which cannot be shown again.
func Open(ctx context.Context, pool *pgxpool.Pool, config Config) (_ *Authenticator, firstKey string, err error) {
	if err := config.Validate(); err != nil {
		return nil, "", err
	}
	var a Authenticator
	if a.Signer, err = openSigner(ctx, pool); err != nil {
		return nil, "", err
	}
	if a.Sessions, err = openSessions(ctx, pool, a.Signer); err != nil {
		return nil, "", err
	}
	a.Tokens = NewVerifier(ctx, a.Signer.Issuer(), config.Host)
	if firstKey, err = installAdminKey(ctx, pool, config.APIKey); err != nil {
		return nil, "", fmt.Errorf("install the admin key: %w", err)
	}
	if a.Keys, err = OpenKeys(ctx, pool); err != nil {
		return nil, "", err
	}
	if _, usable := a.Keys.holder(digestOf(config.APIKey)); config.APIKey != "" && !usable {
		slog.Warn("OUTCRY_API_KEY was revoked and stays so; set a new value")
	}
	return &a, firstKey, nil
}

func installAdminKey(ctx context.Context, pool *pgxpool.Pool, configured string) (firstKey string, err error) {
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// Nodes that start together take turns.
		if _, err := tx.Exec(ctx, `LOCK api_keys IN SHARE ROW EXCLUSIVE MODE`); err != nil {
			return err
		}
		if configured != "" {
			return replaceEnvironmentKey(ctx, tx, digestOf(configured))
		}
		secret := newSecret()
		hash := digestOf(secret)
		made, err := tx.Exec(ctx, `
			INSERT INTO api_keys (id, name, role, hash) SELECT $1, $2, $3, $4 WHERE NOT EXISTS (SELECT FROM api_keys)`,
			uuid.Must(uuid.NewV7()), firstKeyName, Admin, hash[:])
		if made.RowsAffected() == 1 {
			firstKey = secret
		}
		return err
	})
	return firstKey, err
}

// replaceEnvironmentKey deletes the previous value, so that going back to it works, while a revoked one stays revoked.
func replaceEnvironmentKey(ctx context.Context, tx pgx.Tx, hash digest) error {
	var batch pgx.Batch
	batch.Queue(`DELETE FROM api_keys WHERE name = $1 AND hash <> $2 AND revoked_at IS NULL`,
		environmentKeyName, hash[:])
	batch.Queue(`INSERT INTO api_keys (id, name, role, hash) VALUES ($1, $2, $3, $4) ON CONFLICT (hash) DO NOTHING`,
		uuid.Must(uuid.NewV7()), environmentKeyName, Admin, hash[:])
	return tx.SendBatch(ctx, &batch).Close()
}
