package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/time/rate"

	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// RebuildIfPending returns once the tables are in this version's form, and must come before anything reads them. If a
// migration has asked for a rebuild, the first caller does it and any others wait. If it is interrupted, the next
// caller starts again.
func RebuildIfPending(ctx context.Context, db outbox.Querier, log *eventlog.Log, logger *slog.Logger) error {
	const lookEvery = 200 * time.Millisecond
	sometimes := rate.Sometimes{Interval: 5 * time.Second}
	report := func(p Progress) {
		sometimes.Do(func() { logger.Info("upgrading lists and analytics", "events", p.Events, "of", p.Total) })
	}
	for {
		pending, err := ask(ctx, db, pgx.RowTo[time.Time], `TABLE pending_rebuild`)
		if err == nil && len(pending) > 0 {
			_, err = Rebuild(ctx, log, logger, report)
		}
		switch {
		case err == nil:
			return nil
		case !errors.Is(err, ErrRebuilding):
			return fmt.Errorf("upgrade lists and analytics: %w", err)
		}
		sometimes.Do(func() { logger.Info("waiting for another process to upgrade lists and analytics") })
		clock.Sleep(ctx, lookEvery)
	}
}
