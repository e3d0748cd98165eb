package node_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
	"outcry/outbox/relay"
	"outcry/projections"
)

type object = outcrytest.JSON

// A postgres is a server that one test has to itself.
type postgres struct {
	*localpg.Server
	t      *testing.T
	config localpg.Config
}

func newPostgres(t *testing.T, start func(context.Context, localpg.Config) (*localpg.Server, error)) postgres {
	config := localpg.Config{
		Dir: t.TempDir(), BinDir: pgtest.BinDir(), Port: pgtest.FreePort(t),
		Settings: map[string]string{"fsync": "off", "shared_buffers": "16MB"},
	}
	server, err := start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return postgres{server, t, config}
}

// exec returns the number of rows. It works in another database, so that Outcry's can be dropped.
func (p postgres) exec(sql string) int64 {
	config, err := pgx.ParseConfig(p.URL())
	require.NoError(p.t, err)
	config.Database = "postgres"
	conn, err := pgx.ConnectConfig(context.Background(), config)
	require.NoError(p.t, err)
	defer conn.Close(context.Background())
	tag, err := conn.Exec(context.Background(), sql)
	require.NoError(p.t, err)
	return tag.RowsAffected()
}

// waitFor names the synchronous standby, or with "" none.
func (p postgres) waitFor(standby string) {
	p.exec(`ALTER SYSTEM SET synchronous_standby_names = '` + standby + `'`)
	p.exec(`SELECT pg_reload_conf()`)
}

const waitingForStandby = ` FROM pg_stat_activity WHERE wait_event = 'SyncRep'`

// A receiver keeps the bodies of webhook calls, or the lines of a log.
type receiver struct {
	mu    sync.Mutex
	calls strings.Builder
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, call *http.Request) {
	body, _ := io.ReadAll(call.Body)
	_, _ = r.Write(body)
}

func (r *receiver) Write(text []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls.Write(text)
}

func (r *receiver) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls.String()
}

func TestWhatTheStandbyLacksIsNeitherShownNorSent(t *testing.T) {
	t.Parallel()
	t.Run("of an auction in memory", func(t *testing.T) { testStandbyAway(t, true) })
	t.Run("of an auction that is loaded", func(t *testing.T) { testStandbyAway(t, false) })
}

// testStandbyAway names a standby that does not exist, and cancels the waits for it.
func testStandbyAway(t *testing.T, watched bool) {
	t.Parallel()
	const buyer, price = "unconfirmed-buyer", "987654321"
	db, nats, hooks := newPostgres(t, localpg.Start), outcrytest.StartNATS(t), &receiver{}
	endpoint := httptest.NewServer(hooks)
	t.Cleanup(endpoint.Close)
	allowHooks := func(c *node.Config) { c.WebhookAllow = []string{"127.0.0.1"} }
	s := outcrytest.Start(t, outcrytest.On(db.URL()), nats.Relay, allowHooks)
	t.Cleanup(func() { db.waitFor("") })
	s.Post("/v1/webhooks", object{"url": endpoint.URL}).Expect(201)
	id := s.Auction(object{"buy_now_price": 987_654_321})
	watcher := s.Watch("/v1/watch")
	subscribe := func() {
		watcher.Send(object{"type": "subscribe", "auction_ids": []string{id}})
		require.Equal(t, 1, watcher.Next("snapshot").Int("auction.sequence"))
		watcher.Next("ok")
	}
	if watched {
		subscribe()
	}
	host := s.As(auth.Host)
	s.CatchUp()

	// The next commit with events is held at the outbox's lock until the standby has gone.
	pool := pgtest.Connect(t, db.URL())
	hold, err := pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = hold.Rollback(context.Background()) }()
	_, err = hold.Exec(t.Context(), `SELECT pg_advisory_xact_lock('outbox'::regclass::integer, 0)`)
	require.NoError(t, err)
	var writes sync.WaitGroup
	var refusals [3]outcrytest.Reply
	writes.Go(func() {
		purchase := object{"bidder_id": buyer, "amount": 987_654_321}
		refusals[0], _ = s.WithKey("b").Try("POST", "/v1/auctions/"+id+"/buy-now", purchase)
	})
	outcrytest.Eventually(t, "the buy-now is in flight", func() bool {
		return db.exec(`SELECT FROM pg_stat_activity WHERE wait_event = 'advisory'`) > 0
	})
	db.waitFor("absent")
	outcrytest.Eventually(t, "commits wait", func() bool { return db.exec(`SELECT`+waitingForStandby) > 0 })
	require.NoError(t, hold.Rollback(t.Context()))
	writes.Go(func() {
		refusals[1], _ = s.WithKey("a").Try("POST", "/v1/keys", object{"name": "unconfirmed-key", "role": "host"})
	})
	writes.Go(func() {
		refusals[2], _ = s.Try("POST", "/v1/webhooks", object{"url": endpoint.URL, "description": "unconfirmed-hook"})
	})
	outcrytest.Eventually(t, "PostgreSQL shows the three writes", func() (visible bool) {
		db.exec(`SELECT pg_cancel_backend(pid)` + waitingForStandby)
		require.NoError(t, pool.QueryRow(t.Context(), `
			SELECT count(*) > 0 FROM idempotent_replies, webhook_endpoints, outbox
			WHERE sealed_reply IS NOT NULL AND description <> '' AND number = 2`).Scan(&visible))
		return visible
	})
	writes.Wait()
	for _, reply := range refusals {
		reply.ExpectCode(503, "UNAVAILABLE")
	}
	outcrytest.Eventually(t, "the node has given up waiting", func() bool { return !s.Witness.Confirming() })
	s.Get("/readyz").Expect(503)

	// A rebuild reads the buy-now. Its every wait for the standby is cut off, as an interrupt would do.
	var rebuildLog receiver
	rebuilt := make(chan error, 1)
	go func() {
		logger := slog.New(slog.NewTextHandler(&rebuildLog, nil))
		_, err := projections.Rebuild(t.Context(), s.Log, logger, func(projections.Progress) {})
		rebuilt <- err
	}()
	outcrytest.Eventually(t, "the rebuild has come to its swap", func() bool {
		db.exec(`SELECT pg_cancel_backend(pid)` + waitingForStandby)
		return len(rebuilt) > 0 || strings.Contains(rebuildLog.String(), "the new tables are ready")
	})

	for _, route := range s.API.Routes() {
		if route.Method != http.MethodGet || strings.HasSuffix(route.Path, "/watch") {
			continue
		}
		for _, ask := range []struct {
			caller  outcrytest.Client
			subject string
		}{{s.Client, id}, {s.Client, buyer}, {host, id}} {
			caller, subject := ask.caller, ask.subject
			reply := caller.Get(strings.ReplaceAll(route.Path, "{id}", subject))
			require.NotContains(t, strings.ReplaceAll(string(reply.Body), subject, ""), "unconfirmed-", route.ID)
			require.NotContains(t, string(reply.Body), `"price":`+price, route.ID)
		}
	}
	require.Equal(t, 1, s.Anonymous().Get("/v1/auctions/"+id).Expect(200).Int("sequence"))
	require.Empty(t, s.Get("/v1/auctions/"+id+"/bids").Expect(200).Items())
	s.Get("/v1/auctions/"+id+"/events").ExpectCode(503, "UNAVAILABLE")
	require.Len(t, host.Get("/v1/feed").Expect(200).Items(), 1)
	require.Len(t, s.Get("/v1/auctions?status=live").Expect(200).Items(), 1)
	require.Len(t, nats.Messages(relay.EventsStream), 1)
	require.Empty(t, hooks.String())
	subscribe()

	db.waitFor("")
	require.NoError(t, <-rebuilt)
	watcher.Until(func(m outcrytest.Reply) bool { return m.String("type") == "closed" })
	outcrytest.Eventually(t, "the winner is announced", func() bool { return strings.Contains(hooks.String(), buyer) })
	outcrytest.Eventually(t, "the node is ready", func() bool { return s.Get("/readyz").Status == 200 })
	again := s.WithKey("a").Post("/v1/keys", object{"name": "unconfirmed-key", "role": "host"}).Expect(201)
	require.Equal(t, "true", again.Header.Get("Idempotent-Replayed"))
}
