package webhooks_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
	"outcry/outbox/webhooks"
)

func TestManagingEndpoints(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, 200, "won")
	for field, body := range map[string]JSON{
		"url":         {"url": "shop"},
		"types":       {"url": r.URL, "types": []string{"Outbid"}},
		"description": {"url": r.URL, "description": strings.Repeat("x", 501)},
	} {
		require.Equal(t, field, s.Post("/v1/webhooks", body).ExpectCode(400, "VALIDATION").String("errors.0.field"))
		s.Do(http.MethodPatch, r.path, body).ExpectCode(400, "VALIDATION")
	}
	require.Equal(t, []any{"won"},
		s.Do(http.MethodPatch, r.path, JSON{"description": "Billing"}).Expect(200).Value("types"))
	s.Do(http.MethodPatch, r.path, JSON{"types": []string{}}).Expect(200)
	listed := s.Get("/v1/webhooks")
	require.Subset(t, listed.Items()[0],
		JSON{"url": r.URL, "description": "Billing", "types": []any{}, "enabled": true})
	require.NotContains(t, string(listed.Body), "secret")

	s.Do(http.MethodDelete, r.path, nil).Expect(204)
	for _, path := range []string{"", "/deliveries", "/attempts"} {
		s.Get(r.path + path).Expect(404)
	}
	s.Post(r.path+"/resend", nil).Expect(404)
	s.Post(r.path+"/rotate-secret", nil).Expect(404)

	for range webhooks.MaxEndpoints {
		s.Post("/v1/webhooks", JSON{"url": r.URL}).Expect(201)
	}
	s.Post("/v1/webhooks", JSON{"url": r.URL}).ExpectCode(409, "TOO_MANY_ENDPOINTS")
}

func TestTheTablesStayBounded(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r := listen(t, s.Client, 200)
	s.Do(http.MethodPatch, r.path, JSON{"enabled": false}).Expect(200)
	outbid(s.Client)
	s.CatchUp()
	_, err := s.Pool.Exec(t.Context(), `
		INSERT INTO webhook_attempts (endpoint_id, notice_id, started_at, duration_ms, attempt, status, error)
		SELECT id, id, now(), 0, 1, 200, '' FROM webhook_endpoints, generate_series(1, 50007)`)
	require.NoError(t, err)

	after := func(days int) (pendingAndDead []int) {
		s.Clock.Advance(time.Duration(days) * 24 * time.Hour)
		require.NoError(t, s.Webhooks.Sweep(t.Context()))
		endpoint := s.Get(r.path)
		return []int{endpoint.Int("pending"), endpoint.Int("dead")}
	}
	require.Equal(t, []int{1, 0}, after(6))
	backlog, err := s.Webhooks.Backlog(t.Context())
	require.NoError(t, err)
	require.Equal(t, 6*24*time.Hour, backlog.OldestPending.Truncate(time.Hour))
	require.Equal(t, []int{0, 1}, after(2))
	require.Equal(t, []int{0, 1}, after(29))
	require.Equal(t, []int{0, 0}, after(2))

	var kept, oldest int
	require.NoError(t,
		s.Pool.QueryRow(t.Context(), `SELECT count(*), min(id) FROM webhook_attempts`).Scan(&kept, &oldest))
	require.Equal(t, []int{50_000, 8}, []int{kept, oldest})
}

func TestACallCostsTheSameHoweverLongTheBacklog(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, allowLoopback)
	r, db := listen(t, s.Client, 200), pgtest.Connect(t, s.DatabaseURL)
	exec := func(sql string, args ...any) {
		_, err := db.Exec(t.Context(), sql, args...)
		require.NoError(t, err)
	}
	const queue = `INSERT INTO webhook_deliveries (endpoint_id, id, notice_id, queued_at, due_at, payload)
		SELECT id, gen_random_uuid(), gen_random_uuid(), now(), now(), '{}'
		FROM webhook_endpoints, generate_series(1, $1)`
	exec(`ALTER TABLE webhook_deliveries SET (autovacuum_enabled = false)`)
	exec(queue, 1)
	r.awaitDrained(s.Client)
	exec(`VACUUM ANALYZE webhook_deliveries`)
	for range 3 { // so that the plans are made for an empty table
		exec(queue, 1)
		r.awaitDrained(s.Client)
	}
	const backlog, calls = 20_000, 400
	exec(queue, backlog)
	r.awaitCalls(calls)
	require.NoError(t, s.Stop())

	var read, delivered int
	outcrytest.Eventually(t, "the node's sessions have reported", func() bool {
		require.NoError(t, db.QueryRow(t.Context(), `
			SELECT seq_tup_read + idx_tup_fetch, n_tup_del
			FROM pg_stat_user_tables WHERE relname = 'webhook_deliveries'`).Scan(&read, &delivered))
		return delivered >= calls*3/4
	})
	require.Less(t, read, 3*backlog+100*delivered)
}
