package replies

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
)

// run holds the key while the request runs, then records how it ended.
func (a attempt) run(ctx context.Context, request func(context.Context) Reply) (reply Reply, err error) {
	if !a.request.Atomic {
		reply = a.runHolding(ctx, request)
	} else if reply, err = a.runAtomically(ctx, request); err != nil || reply.Status < http.StatusBadRequest {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := a.finish(ctx, reply); err != nil {
		// The write is done and its caller should hear so. A retry would find its effect.
		slog.Warn("could not store a reply for retries", "error", err)
	}
	return reply, nil
}

// runAtomically commits a request's writes together with its reply. If it is refused, they are rolled back.
func (a attempt) runAtomically(ctx context.Context, request func(context.Context) Reply) (Reply, error) {
	tx, err := a.pool.BeginTx(ctx, pgx.TxOptions{})
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = tx.Rollback(ctx) }() // After a commit it does nothing.
	// The row's lock holds the key from here on. The server ends the transaction if this node freezes.
	const lock = `SELECT set_config('idle_in_transaction_session_timeout', '5s', true) FROM idempotent_replies
		WHERE key_hash = $1 AND attempt = $2 FOR UPDATE`
	if err := tx.QueryRow(ctx, lock, a.keyHash, a.id).Scan(nil); err != nil {
		return Reply{}, err
	}
	within := work.Within(ctx, tx)
	reply := request(within)
	if reply.Status >= http.StatusBadRequest {
		return reply, nil
	}
	if err := a.finish(within, reply); err != nil {
		return Reply{}, err
	}
	return reply, tx.Commit(ctx)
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
	return a.change(ctx, storeReplySQL, sealed, slices.Concat(reply.Shows, reply.ShowsTakenDown))
}

func (a attempt) holdFor(ctx context.Context, d time.Duration) error {
	return a.change(ctx, `UPDATE idempotent_replies SET held_until = now() + $3::interval`, d)
}

// change runs a statement on the key's row, unless another attempt has taken that over. Its arguments start at $3.
func (a attempt) change(ctx context.Context, sql string, args ...any) error {
	_, err := a.pool.Exec(ctx, sql+` WHERE key_hash = $1 AND attempt = $2`, append([]any{a.keyHash, a.id}, args...)...)
	return err
}

// runHolding renews the hold for as long as the request runs.
func (a attempt) runHolding(ctx context.Context, request func(context.Context) Reply) Reply {
	holding, cancel := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer cancel()
	renewing.Go(func() {
		for clock.Sleep(holding, renewEvery) {
			_ = a.holdFor(holding, hold) // A failed renewal is made good by the next.
		}
	})
	return request(ctx)
}
