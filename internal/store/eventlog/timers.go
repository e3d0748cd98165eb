package eventlog

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
)

// Due returns up to limit streams whose timers have come by their partition's instant,
// the longest overdue first. An instant of 0 leaves its partition out.
func (l *Log) Due(ctx context.Context, by *[Partitions]domain.Instant, limit int) ([]uuid.UUID, error) {
	times := make([]time.Time, Partitions)
	for partition, instant := range by {
		times[partition] = instant.Time()
	}
	return all[uuid.UUID](ctx, l, `
		SELECT stream FROM timers
		WHERE due_at <= $1 AND due_at <= ($2::timestamptz[])[get_byte(uuid_send(stream), 15) % 64 + 1]
		ORDER BY due_at LIMIT $3`, slices.Max(by[:]).Time(), times, limit)
}

// Hasten brings the first timers of some partitions that fall between now and until forward
// to now, so that their streams are looked at once more.
func (l *Log) Hasten(ctx context.Context, partitions PartitionSet, now, until domain.Instant, limit int) error {
	_, err := l.pool.Exec(ctx, `
		UPDATE timers SET due_at = $1 WHERE stream = ANY (ARRAY(
			SELECT stream FROM timers
			WHERE due_at > $1 AND due_at <= $2 AND $3::bigint >> (get_byte(uuid_send(stream), 15) % 64) & 1 = 1
			ORDER BY due_at LIMIT $4 FOR UPDATE SKIP LOCKED))`, now.Time(), until.Time(), int64(partitions), limit)
	if err != nil {
		return fmt.Errorf("hasten timers: %w", err)
	}
	return nil
}

// Overdue returns how long the oldest timer that has come has been waiting.
func (l *Log) Overdue(ctx context.Context, now domain.Instant) (time.Duration, error) {
	oldest, err := one[time.Time](ctx, l, `SELECT least(min(due_at), $1) FROM timers`, now.Time())
	if err != nil {
		return 0, err
	}
	return now.Time().Sub(oldest), nil
}
