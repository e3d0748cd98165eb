package scenarios

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/pgtest"
)

func TestTheAuditNoticesAnyAnswerThatDiffersFromTheLog(t *testing.T) {
	pool := pgtest.Pool(t)
	log, err := eventlog.Open(t.Context(), pool.Config())
	require.NoError(t, err)
	defer log.Close()
	b := &bench{Rig: &rig.Rig{Context: t.Context(), Pool: pool, Log: log}}
	plan := seed.Plan{Auctions: 1, Bids: 5, Bidders: 2}
	seeded := auctions{plan, seed.Write(b.Rig, plan)}

	// audit answers each stored bid truly, but for the third, which is answered as told.
	audit := func(third func(c *crowd, b *bid, price int64)) error {
		c := b.crowd(seeded)
		c.since = 0
		for _, record := range b.records(0) {
			if attempt := eventlog.AttemptOf(record.Event); attempt != nil {
				b := &bid{key: key([]byte(attempt.IdempotencyKey))}
				if record.Sequence == 4 {
					third(c, b, int64(attempt.Price))
				} else {
					answer(c, b, true, int64(attempt.Price), record.Sequence)
				}
			}
		}
		return must.Catch(c.audit)
	}

	require.NoError(t, audit(func(c *crowd, b *bid, price int64) { answer(c, b, true, price, 4) }))
	require.NoError(t, audit(func(c *crowd, b *bid, _ int64) { c.receive(b, http.StatusServiceUnavailable, nil) }))
	require.ErrorContains(t, audit(func(*crowd, *bid, int64) {}), "4 bids were answered, but 5 are stored")
	require.ErrorContains(t, audit(func(c *crowd, b *bid, price int64) { answer(c, b, true, price+1, 4) }), "differ")
	require.ErrorContains(t, audit(func(c *crowd, b *bid, price int64) { answer(c, b, false, price, 4) }), "differ")
	require.ErrorContains(t, audit(func(c *crowd, b *bid, price int64) { answer(c, b, true, price, 9) }), "differ")
	underAnotherKey := func(c *crowd, _ *bid, price int64) { answer(c, &bid{key: newKey()}, true, price, 4) }
	require.ErrorContains(t, audit(underAnotherKey), "differ")
}

func answer(c *crowd, b *bid, accepted bool, price, sequence int64) {
	body := fmt.Appendf(nil, `{"accepted":%t,"price":%d,"sequence":%d}`, accepted, price, sequence)
	c.receive(b, http.StatusCreated, body)
}
