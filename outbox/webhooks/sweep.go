package webhooks

import (
	"context"
	"errors"
	"time"
)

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
