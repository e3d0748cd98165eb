package webhooks

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// planAnew keeps a plan that was made for an empty table from being used on a full one.
const planAnew = pgx.QueryExecModeCacheDescribe

// A Delivery is a notice that an endpoint has not yet accepted.
type Delivery struct {
	ID            uuid.UUID      `json:"id"`
	Status        string         `json:"status" enum:"pending,dead"`
	QueuedAt      time.Time      `json:"queued_at"`
	NextAttemptAt *time.Time     `json:"next_attempt_at"`
	Attempts      int            `json:"attempts"`
	LastError     string         `json:"last_error,omitzero"`
	Notice        jsontext.Value `json:"notice"`
}

// Deliveries lists up to limit of an endpoint's deliveries, by id, after the given one.
// An empty status lists both kinds.
func (s *Service) Deliveries(
	ctx context.Context, endpoint uuid.UUID, status string, after uuid.UUID, limit int,
) ([]Delivery, error) {
	if err := s.mustExist(ctx, endpoint); err != nil {
		return nil, err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT id, status, queued_at AT TIME ZONE 'UTC', CASE WHEN dead_at IS NULL THEN due_at AT TIME ZONE 'UTC' END,
			attempts, last_error, payload
		FROM webhook_deliveries, LATERAL (SELECT CASE WHEN dead_at IS NULL THEN 'pending' ELSE 'dead' END) s (status)
		WHERE endpoint_id = $1 AND $2 IN ('', status) AND id > $3
		ORDER BY id LIMIT $4`, planAnew, endpoint, status, after, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Delivery])
}

// Resend makes one delivery, or with nil all of an endpoint's, due at once with a fresh
// run of attempts. It returns how many there were.
func (s *Service) Resend(ctx context.Context, endpoint uuid.UUID, delivery *uuid.UUID) (int64, error) {
	if e, err := s.Endpoint(ctx, endpoint); err != nil || !e.Enabled {
		return 0, cmp.Or(err, ErrDisabled)
	}
	which, args := `endpoint_id = $2`, []any{planAnew, s.now(), endpoint}
	if delivery != nil {
		which, args = which+` AND id = $3`, append(args, delivery)
	}
	// Clearing the hold keeps a call that is in flight from putting its backoff back.
	tag, err := s.pool.Exec(ctx, `
		UPDATE webhook_deliveries SET queued_at = $1, due_at = $1, held_until = NULL, dead_at = NULL, attempts = 0
		WHERE endpoint_id = $2 AND id IN (SELECT id FROM webhook_deliveries WHERE `+which+` ORDER BY id FOR UPDATE)`,
		args...)
	if err == nil && delivery != nil && tag.RowsAffected() == 0 {
		return 0, ErrNoDelivery
	}
	return tag.RowsAffected(), err
}

// A Failure sums up an endpoint's deliveries of one type whose last call failed.
type Failure struct {
	Type       Type   `json:"type"`
	Deliveries int64  `json:"deliveries" doc:"Pending or dead."`
	Error      string `json:"error" doc:"The commonest among them."`
}

// Failures lists what an endpoint is refusing, by type. Among its attempts, one type's failures can be lost in the
// successes of the others.
func (s *Service) Failures(ctx context.Context, endpoint uuid.UUID) ([]Failure, error) {
	if err := s.mustExist(ctx, endpoint); err != nil {
		return nil, err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT convert_from(payload, 'UTF8')::json ->> 'type', count(*), mode() WITHIN GROUP (ORDER BY last_error)
		FROM webhook_deliveries WHERE endpoint_id = $1 AND last_error <> ''
		GROUP BY 1 ORDER BY 2 DESC, 1`, planAnew, endpoint)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Failure])
}

// An Attempt is one call to an endpoint.
type Attempt struct {
	ID        int64         `json:"id"`
	NoticeID  uuid.UUID     `json:"notice_id"`
	StartedAt time.Time     `json:"started_at"`
	Duration  domain.Millis `json:"duration_ms"`
	Attempt   int           `json:"attempt" doc:"1 for a notice's first."`
	Status    *int          `json:"status" doc:"Of the endpoint's reply; null if there was none."`
	Error     string        `json:"error,omitzero" doc:"Left out if the notice was delivered."`
}

// Attempts lists up to limit of an endpoint's calls, the newest first, before the given id
// unless that is 0. A notice other than uuid.Nil narrows the list to its own.
func (s *Service) Attempts(
	ctx context.Context, endpoint, notice uuid.UUID, before int64, limit int,
) ([]Attempt, error) {
	if err := s.mustExist(ctx, endpoint); err != nil {
		return nil, err
	}
	if before == 0 {
		before = math.MaxInt64
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT id, notice_id, started_at AT TIME ZONE 'UTC', duration_ms, attempt, nullif(status, 0), error
		FROM webhook_attempts WHERE endpoint_id = $1 AND id < $2 AND ($3 OR notice_id = $4)
		ORDER BY id DESC LIMIT $5`, planAnew, endpoint, before, notice == uuid.Nil, notice, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Attempt])
}

// A Backlog counts the deliveries of all endpoints.
type Backlog struct {
	Pending, Dead int64
	OldestPending time.Duration
}

// Backlog returns what waits, for metrics.
func (s *Service) Backlog(ctx context.Context) (Backlog, error) {
	var b Backlog
	err := s.pool.QueryRow(ctx, `
		SELECT coalesce(sum(rows) FILTER (WHERE dead_at IS NULL), 0), count(dead_at),
			coalesce($1 - min(queued_at) FILTER (WHERE dead_at IS NULL), '0')
		FROM (
			SELECT 1, queued_at, dead_at FROM webhook_deliveries
			UNION ALL SELECT cardinality(ids) * cardinality(endpoints), queued_at, NULL FROM webhook_backlog
		) waiting (rows, queued_at, dead_at)`, s.now()).Scan(&b.Pending, &b.Dead, &b.OldestPending)
	return b, err
}
