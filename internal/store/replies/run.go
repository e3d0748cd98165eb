package replies

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"outcry/internal/platform/clock"
)

const thisAttempt = ` WHERE key_hash = $1 AND attempt = $2`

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

func (a attempt) finish(ctx context.Context, reply Reply) (err error) {
	switch {
	case reply.Status >= http.StatusInternalServerError:
		// The outcome is unknown: the next attempt runs at once, with the same resource id.
		err = a.letGo(ctx)
	case reply.Status >= http.StatusBadRequest && reply.Status != http.StatusConflict:
		// Nothing was decided, so the key is free for the corrected request.
		_, err = a.pool.Exec(ctx, `DELETE FROM idempotent_replies`+thisAttempt, a.keyHash, a.id)
	default:
		var sealed []byte
		if sealed, err = a.request.seal(reply); err == nil {
			_, err = a.pool.Exec(ctx, `UPDATE idempotent_replies SET sealed_reply = $3`+thisAttempt, a.keyHash, a.id, sealed)
		}
	}
	return err
}

func (a attempt) letGo(ctx context.Context) error {
	_, err := a.pool.Exec(ctx, `UPDATE idempotent_replies SET held_until = now()`+thisAttempt, a.keyHash, a.id)
	return err
}

// keepHolding renews the hold until the returned function is called.
func (a attempt) keepHolding(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for clock.Sleep(ctx, renewEvery) {
			// A failed renewal is made good by the next.
			_, _ = a.pool.Exec(ctx, `UPDATE idempotent_replies SET held_until = now() + $3::interval`+thisAttempt, a.keyHash, a.id, hold)
		}
	})
	return func() { cancel(); renewing.Wait() }
}
