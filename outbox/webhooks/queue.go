package webhooks

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// backoff holds the wait after each failed attempt. The attempt after the last wait is the final one.
var backoff = []time.Duration{
	2 * time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute,
	30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour,
	12 * time.Hour, 12 * time.Hour, 12 * time.Hour,
}

// queryTimeout bounds each step on the queue. A claim lasts for its call and one such step.
const queryTimeout = 5 * time.Second

// isDue is the condition on a delivery that may be claimed at the time $1.
const isDue = `dead_at IS NULL AND due_at <= $1 AND (held_until IS NULL OR held_until <= $1)`

// claim finds its rows again by ctid, which leaves the planner no way to scan the backlog.
func (s *Service) claim(ctx context.Context, by sender, most int) ([]claim, error) {
	if most == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	now := s.now()
	rows, _ := s.pool.Query(ctx, `
		UPDATE webhook_deliveries d SET held_until = $3
		FROM webhook_endpoints e
		WHERE e.id = $2 AND e.enabled AND d.ctid = ANY (ARRAY(
			SELECT place FROM generate_series($5::integer, $6) r, LATERAL (
				SELECT ctid FROM webhook_deliveries WHERE endpoint_id = $2 AND rank = r AND `+isDue+`
				ORDER BY due_at LIMIT $4 FOR UPDATE SKIP LOCKED
			) due (place) LIMIT $4
		))
		RETURNING d.id, notice_id, held_until, attempts + 1, payload, url,
			CASE WHEN previous_until > $1 THEN ARRAY[secret, previous_secret] ELSE ARRAY[secret] END`,
		now, by.endpoint, now.Add(s.config.Timeout+queryTimeout), most, by.tier.first, by.tier.last)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[claim])
}

// finish records calls in one transaction, even while the node is stopping. It locks the
// endpoint first and then deliveries by id, as Enqueue does.
func (s *Service) finish(ctx context.Context, endpoint uuid.UUID, results []result) error {
	if len(results) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryTimeout)
	defer cancel()
	slices.SortFunc(results, func(a, b result) int { return domain.CompareIDs(a.ID, b.ID) })

	var batch pgx.Batch
	batch.Queue(`SELECT FROM webhook_endpoints WHERE id = $1 FOR KEY SHARE`, endpoint)
	if i := slices.IndexFunc(results, func(r result) bool { return r.status == http.StatusGone }); i >= 0 {
		// By the standard, 410 asks the sender to stop.
		batch.Queue(`UPDATE webhook_endpoints SET enabled = false WHERE id = $1 AND url = $2`, endpoint, results[i].URL)
	}
	for _, r := range results {
		if !r.abandoned {
			s.queueOutcome(&batch, endpoint, r)
		}
		// The row may by now hold a newer outbid notice, which is then due at once.
		batch.Queue(`UPDATE webhook_deliveries SET held_until = NULL
			WHERE endpoint_id = $1 AND id = $2 AND held_until = $3`, endpoint, r.ID, r.HeldUntil)
	}
	return s.pool.SendBatch(ctx, &batch).Close()
}

func (s *Service) queueOutcome(batch *pgx.Batch, endpoint uuid.UUID, r result) {
	batch.Queue(`
		INSERT INTO webhook_attempts (endpoint_id, notice_id, started_at, duration_ms, attempt, status, error)
		SELECT id, $2, $3, $4, $5, $6, $7 FROM webhook_endpoints WHERE id = $1`,
		endpoint, r.NoticeID, r.startedAt, r.took.Milliseconds(), r.Attempt, r.status, r.failure)

	const thisNotice = ` WHERE endpoint_id = $1 AND id = $2 AND notice_id = $3`
	if r.failure == "" {
		batch.Queue(`DELETE FROM webhook_deliveries`+thisNotice, endpoint, r.ID, r.NoticeID)
		return
	}
	dueAt := s.now()
	var deadAt *time.Time
	if r.Attempt > len(backoff) {
		deadAt = &dueAt
	} else {
		wait := backoff[r.Attempt-1]
		dueAt = dueAt.Add(max(wait+rand.N(wait/10), r.retryAfter))
	}
	const putOff = `UPDATE webhook_deliveries SET attempts = $5, last_error = $6, due_at = $7, dead_at = $8`
	batch.Queue(putOff+thisNotice+` AND held_until = $4`,
		endpoint, r.ID, r.NoticeID, r.HeldUntil, r.Attempt, r.failure, dueAt, deadAt)
}

// The bounds of the tables.
const (
	keepPending  = 7 * 24 * time.Hour // longer than the backoff, so it ends only what was never tried enough
	keepDead     = 30 * 24 * time.Hour
	keepAttempts = 50_000 // for each endpoint
)

const sweepTimeout = 10 * time.Minute

// Sweep gives up on deliveries that have waited too long, and deletes old dead letters and
// attempts. It passes over locked rows, so that it can deadlock with nothing.
func (s *Service) Sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	now := s.now()
	_, givingUp := s.pool.Exec(ctx, `
		UPDATE webhook_deliveries SET dead_at = $1 WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM webhook_deliveries WHERE dead_at IS NULL AND queued_at < $2 FOR UPDATE SKIP LOCKED
		))`, now, now.Add(-keepPending))
	_, burying := s.pool.Exec(ctx, `
		DELETE FROM webhook_deliveries WHERE ctid = ANY (ARRAY(
			SELECT ctid FROM webhook_deliveries WHERE dead_at < $1 FOR UPDATE SKIP LOCKED
		))`, now.Add(-keepDead))
	_, trimming := s.pool.Exec(ctx, `
		DELETE FROM webhook_attempts WHERE ctid = ANY (ARRAY(
			SELECT old.place FROM webhook_endpoints e, LATERAL (
				SELECT ctid FROM webhook_attempts
				WHERE endpoint_id = e.id AND id <= (
					SELECT id FROM webhook_attempts WHERE endpoint_id = e.id ORDER BY id DESC OFFSET $1 LIMIT 1
				) FOR UPDATE SKIP LOCKED
			) old (place)
		))`, keepAttempts)
	return errors.Join(givingUp, burying, trimming)
}
