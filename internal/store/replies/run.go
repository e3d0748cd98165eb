package replies

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"outcry/internal/platform/clock"
)

// run holds the key while the request runs, then records how it ended.
func (a attempt) run(ctx context.Context, request func() Reply) Reply {
	reply := func() Reply {
		defer a.keepHolding(ctx)()
		return request()
	}()
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := a.finish(ctx, reply); err != nil {
		// The write is done and its caller should hear so. Only a retry of an answered request would run again.
		slog.Warn("could not store a reply for retries", "error", err)
	}
	return reply
}

func (a attempt) finish(ctx context.Context, reply Reply) error {
	switch {
	case reply.Status >= http.StatusInternalServerError:
		// The outcome is unknown: the next attempt runs at once, with the same resource id.
		return a.holdFor(ctx, 0)
	case reply.Status >= http.StatusBadRequest && reply.Status != http.StatusConflict:
		// Nothing was decided, so the key is free for the corrected request.
		return a.change(ctx, `DELETE FROM idempotent_replies`)
	}
	sealed, err := a.request.seal(reply)
	if err != nil {
		return err
	}
	return a.change(ctx, `UPDATE idempotent_replies SET sealed_reply = $3`, sealed)
}

func (a attempt) holdFor(ctx context.Context, d time.Duration) error {
	return a.change(ctx, `UPDATE idempotent_replies SET held_until = now() + $3::interval`, d)
}

// change runs a statement on the key's row, unless another attempt has taken that over. Its arguments start at $3.
func (a attempt) change(ctx context.Context, sql string, args ...any) error {
	_, err := a.pool.Exec(ctx, sql+` WHERE key_hash = $1 AND attempt = $2`, append([]any{a.keyHash, a.id}, args...)...)
	return err
}

// keepHolding renews the hold until the returned function is called.
func (a attempt) keepHolding(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for clock.Sleep(ctx, renewEvery) {
			_ = a.holdFor(ctx, hold) // A failed renewal is made good by the next.
		}
	})
	return func() { cancel(); renewing.Wait() }
}
