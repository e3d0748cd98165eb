package replies_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/replies"
	"outcry/internal/testing/pgtest"
)

func request(key, body string) replies.Request {
	return replies.Request{Key: key, Secret: "the caller's key", Hash: sha256.Sum256([]byte(body))}
}

func answer(status int) func(context.Context) replies.Reply {
	return func(ctx context.Context) replies.Reply {
		return replies.Reply{Status: status, ContentType: "text/plain", Body: []byte(replies.IDOf(ctx).String())}
	}
}

func TestOnce(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	once := func(t *testing.T, r replies.Request, status int) (replies.Reply, bool) {
		reply, replayed, err := replies.NewStore(pool).Once(t.Context(), r, answer(status))
		require.NoError(t, err)
		return reply, replayed
	}

	t.Run("racing retries on different nodes run once", func(t *testing.T) {
		var runs atomic.Int64
		var racers sync.WaitGroup
		got, errs := make([]replies.Reply, 20), make([]error, 20)
		for i := range got {
			racers.Go(func() {
				store := replies.NewStore(pool)
				got[i], _, errs[i] = store.Once(t.Context(), request("race", "a"),
					func(ctx context.Context) replies.Reply {
						runs.Add(1)
						return answer(201)(ctx)
					})
			})
		}
		racers.Wait()
		require.EqualValues(t, 1, runs.Load())
		for i := range got {
			require.NoError(t, errs[i])
			require.Equal(t, got[0], got[i])
		}
	})

	t.Run("a key is bound to its request, even when the outcome is unknown", func(t *testing.T) {
		for _, status := range []int{201, 409, 503} {
			once(t, request(fmt.Sprint(status), "a"), status)
			_, _, err := replies.NewStore(pool).Once(t.Context(), request(fmt.Sprint(status), "b"), answer(201))
			require.ErrorIs(t, err, replies.ErrMismatch)
		}
	})

	t.Run("a malformed request leaves its key free", func(t *testing.T) {
		once(t, request("typo", "a"), 400)
		reply, replayed := once(t, request("typo", "b"), 201)
		require.False(t, replayed)
		require.Equal(t, 201, reply.Status)
	})

	t.Run("the attempt after a failure or a crash creates under the same id", func(t *testing.T) {
		failed, _ := once(t, request("crash", "a"), 503)
		var crashed string
		require.Panics(t, func() {
			_, _, _ = replies.NewStore(pool).Once(t.Context(), request("crash", "a"),
				func(ctx context.Context) replies.Reply {
					crashed = replies.IDOf(ctx).String()
					panic("the node dies")
				})
		})
		_, err := pool.Exec(t.Context(), `UPDATE idempotent_replies SET held_until = now()`)
		require.NoError(t, err)
		reply, replayed := once(t, request("crash", "a"), 201)
		require.False(t, replayed)
		require.Equal(t, []string{crashed, crashed}, []string{string(failed.Body), string(reply.Body)})
	})

	t.Run("the database alone cannot read a reply", func(t *testing.T) {
		once(t, request("sealed", "a"), 201)
		without := request("sealed", "a")
		without.Secret = ""
		_, _, err := replies.NewStore(pool).Once(t.Context(), without, answer(201))
		require.ErrorContains(t, err, "open a stored reply")
	})

	t.Run("new keys clear out expired ones", func(t *testing.T) {
		const age = `UPDATE idempotent_replies SET created_at = now() - $1::interval`
		_, err := pool.Exec(t.Context(), age, replies.Retention)
		require.NoError(t, err)
		once(t, request("fresh", "a"), 201)
		var rows int
		require.NoError(t, pool.QueryRow(t.Context(), `SELECT count(*) FROM idempotent_replies`).Scan(&rows))
		require.Equal(t, 1, rows)
	})
}

func TestACumulativeWriteThatFormat1LeftUnansweredIsNotRunAgain(t *testing.T) {
	t.Parallel()
	pool := pgtest.Pool(t)
	store, shift := replies.NewStore(pool), request("key", "five minutes later")
	shift.Cumulative = true
	_, _, err := store.Once(t.Context(), shift, answer(http.StatusServiceUnavailable))
	require.NoError(t, err)
	_, err = pool.Exec(t.Context(), `UPDATE idempotent_replies SET format_1 = true`)
	require.NoError(t, err)

	for range 2 {
		_, _, err = store.Once(t.Context(), shift, answer(http.StatusOK))
		require.ErrorIs(t, err, replies.ErrOutcomeUnknown)
	}
}
