package webhooks

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

const (
	MaxEndpoints         = 100
	maxDescriptionLength = 500
)

var (
	ErrNoEndpoint       = errors.New("no such webhook endpoint")
	ErrNoDelivery       = errors.New("no such delivery: it may have been delivered")
	ErrDisabled         = errors.New("the endpoint is disabled, so nothing is sent to it; enable it first")
	ErrTooManyEndpoints = fmt.Errorf("there are %d webhook endpoints already, which is the most", MaxEndpoints)
)

// An Endpoint is a URL that notices are sent to.
type Endpoint struct {
	ID          uuid.UUID `json:"id"`
	URL         string    `json:"url"`
	Description string    `json:"description"`
	Types       []Type    `json:"types" doc:"Empty for every type."`
	Enabled     bool      `json:"enabled" doc:"While false, deliveries wait."`
	CreatedAt   time.Time `json:"created_at"`
	Pending     int64     `json:"pending" doc:"Deliveries still to be made."`
	Dead        int64     `json:"dead" doc:"Deliveries that were given up."`
}

// An EndpointChange names the settings to change. A nil field stays as it is.
type EndpointChange struct {
	URL         *string `json:"url,omitzero"`
	Description *string `json:"description,omitzero"`
	Types       *[]Type `json:"types,omitzero" maxItems:"100"`
	Enabled     *bool   `json:"enabled,omitzero"`
}

func (s *Service) validate(c EndpointChange) (err error) {
	if c.URL != nil {
		err = cmp.Or(domain.ValidateText("url", *c.URL, domain.MaxURLLength), s.config.Guard.CheckURL(*c.URL))
	}
	for _, name := range *cmp.Or(c.Types, new([]Type)) {
		if err == nil && !slices.Contains(s.config.Types, name) {
			why := fmt.Sprintf("holds %q, which is none of %v", name, s.config.Types)
			err = &domain.Invalid{Field: "types", Message: why}
		}
	}
	if err == nil && c.Description != nil {
		err = domain.ValidateText("description", *c.Description, maxDescriptionLength)
	}
	return err
}

// Create adds an endpoint, which gets the notices from now on, and returns its signing secret.
// Creating one id twice returns the first secret.
func (s *Service) Create(ctx context.Context, id uuid.UUID, url, description string, types []Type) (string, error) {
	if err := s.validate(EndpointChange{URL: &url, Description: &description, Types: &types}); err != nil {
		return "", err
	}
	var key []byte
	err := s.pool.QueryRow(ctx, `
		INSERT INTO webhook_endpoints (id, url, description, types, secret, created_at)
		SELECT $1, $2, $3, coalesce($4::text[], '{}'), $5, $6
		WHERE (SELECT count(*) FROM webhook_endpoints WHERE id <> $1) < $7
		ON CONFLICT (id) DO UPDATE SET id = excluded.id
		RETURNING secret`, id, url, description, types, newKey(), s.now(), MaxEndpoints).Scan(&key)
	return secretText(key), orMissing(err, ErrTooManyEndpoints)
}

// Change applies to the deliveries that wait too, except that they stay whatever their type.
func (s *Service) Change(ctx context.Context, id uuid.UUID, c EndpointChange) error {
	if err := s.validate(c); err != nil {
		return err
	}
	return s.onEndpoint(ctx, `
		UPDATE webhook_endpoints SET url = coalesce($2, url), description = coalesce($3, description),
			types = coalesce($4, types), enabled = coalesce($5, enabled)
		WHERE id = $1`, id, c.URL, c.Description, c.Types, c.Enabled)
}

// Rotate gives an endpoint a new secret. For the overlap, calls are signed with the last one as well.
func (s *Service) Rotate(ctx context.Context, id uuid.UUID, overlap time.Duration) (secret string, err error) {
	key := newKey()
	return secretText(key), s.onEndpoint(ctx,
		`UPDATE webhook_endpoints SET secret = $2, previous_secret = secret, previous_until = $3 WHERE id = $1`,
		id, key, s.now().Add(overlap))
}

// Delete removes an endpoint with its deliveries and attempts.
func (s *Service) Delete(ctx context.Context, id uuid.UUID) error {
	return s.onEndpoint(ctx, `DELETE FROM webhook_endpoints WHERE id = $1`, id)
}

func (s *Service) onEndpoint(ctx context.Context, sql string, args ...any) error {
	tag, err := s.pool.Exec(ctx, sql, args...)
	if err == nil && tag.RowsAffected() == 0 {
		return ErrNoEndpoint
	}
	return err
}

const selectEndpoints = `
	SELECT e.id, url, description, types, enabled, created_at AT TIME ZONE 'UTC', waiting - dead + packed, dead
	FROM webhook_endpoints e,
	LATERAL (SELECT count(*), count(dead_at) FROM webhook_deliveries WHERE endpoint_id = e.id) counts (waiting, dead),
	LATERAL (SELECT coalesce(sum(cardinality(ids)), 0) FROM webhook_backlog WHERE e.id = ANY (endpoints)) b (packed)`

func (s *Service) Endpoint(ctx context.Context, id uuid.UUID) (Endpoint, error) {
	rows, _ := s.pool.Query(ctx, selectEndpoints+` WHERE e.id = $1`, id)
	endpoint, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Endpoint])
	return endpoint, orMissing(err, ErrNoEndpoint)
}

// Endpoints lists up to limit endpoints, by id, after the given one.
func (s *Service) Endpoints(ctx context.Context, after uuid.UUID, limit int) ([]Endpoint, error) {
	rows, _ := s.pool.Query(ctx, selectEndpoints+` WHERE e.id > $1 ORDER BY e.id LIMIT $2`, after, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Endpoint])
}

func (s *Service) mustExist(ctx context.Context, id uuid.UUID) error {
	return s.onEndpoint(ctx, `SELECT FROM webhook_endpoints WHERE id = $1`, id)
}

func orMissing(err, missing error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return missing
	}
	return err
}

func newKey() []byte {
	key := make([]byte, 32)
	rand.Read(key)
	return key
}

func secretText(key []byte) string { return "whsec_" + base64.StdEncoding.EncodeToString(key) }
