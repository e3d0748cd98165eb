package commands_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/pgtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = 30 * time.Second

// A world is one database and one clock.
type world struct {
	t     *testing.T
	pool  *pgxpool.Pool
	log   *eventlog.Log
	clock *clock.Clock
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, pool: pgtest.Pool(t), clock: clock.New()}
	w.log = w.openLog(w.pool.Config())
	return w
}

func (w *world) openLog(config *pgxpool.Config) *eventlog.Log {
	log, err := eventlog.Open(context.Background(), config)
	require.NoError(w.t, err)
	w.t.Cleanup(log.Close)
	return log
}

type node struct {
	*commands.Engine
	*world
	url    string
	stop   func()
	halted *atomic.Bool
}

// start runs a node, which other nodes reach over a real socket.
func (w *world) start(options ...func(*commands.Config)) *node {
	var engine atomic.Pointer[commands.Engine]
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		engine.Load().ServeForwarded(rw, r)
	}))
	config := commands.Config{
		Log: w.openLog(w.pool.Config()), Clock: w.clock, Advertise: server.URL,
		Logger: slog.New(slog.NewTextHandler(w.t.Output(), nil)),
	}
	for _, option := range options {
		option(&config)
	}
	started, err := commands.Start(context.Background(), config)
	require.NoError(w.t, err)
	engine.Store(started)
	require.NoError(w.t, started.Open(context.Background()))
	halted := new(atomic.Bool)
	n := &node{Engine: started, world: w, url: server.URL, halted: halted, stop: sync.OnceFunc(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if halted.Load() {
			cancel()
			server.Close()
			_ = started.Stop(ctx)
			return
		}
		require.NoError(w.t, started.Drain(ctx))
		server.Close()
		require.NoError(w.t, started.Stop(ctx))
	})}
	w.t.Cleanup(n.stop)
	w.eventually(n.Ready)
	return n
}

func (w *world) eventually(condition func() bool) {
	w.t.Helper()
	require.Eventually(w.t, condition, patience, 5*time.Millisecond)
}

func terms(t *testing.T, preset domain.Preset, overrides domain.Overrides) domain.Terms {
	rules, err := preset.Rules(overrides)
	require.NoError(t, err)
	return domain.Terms{
		Title: "Clock", SellerID: "seller", Currency: "USD", StartingPrice: 100, Preset: preset, Rules: rules,
	}
}

// create opens an auction that ends in an hour.
func (n *node) create(preset domain.Preset) uuid.UUID {
	return n.createAs(eventlog.NewID(), terms(n.t, preset, domain.Overrides{}))
}

func (n *node) createAs(id uuid.UUID, terms domain.Terms) uuid.UUID {
	n.must(id, domain.Create{Terms: terms, EndsAt: n.clock.Now().Add(time.Hour)})
	return id
}

func (n *node) must(id uuid.UUID, command domain.Command) domain.Auction {
	n.t.Helper()
	result, err := n.Execute(n.t.Context(), id, command)
	require.NoError(n.t, err)
	return result.Auction
}

func bidOn(id uuid.UUID, bidder string, amount domain.Money) commands.Bid {
	bid := domain.Bid{BidderID: bidder, IdempotencyKey: uuid.NewString(), Amount: amount}
	return commands.Bid{AuctionID: id, Bid: bid}
}

func (n *node) send(bid commands.Bid) commands.Decision { return n.PlaceBids(n.Receive(), bid)[0] }

func (n *node) bid(id uuid.UUID, bidder string, amount domain.Money) commands.Decision {
	n.t.Helper()
	decision := n.send(bidOn(id, bidder, amount))
	require.NoError(n.t, decision.Err)
	return decision
}

func (w *world) auction(id uuid.UUID) *domain.State {
	state, err := w.log.Auction(context.Background(), id)
	require.NoError(w.t, err)
	return state
}

func (w *world) awaitStatus(id uuid.UUID, status domain.Status) *domain.State {
	w.t.Helper()
	w.eventually(func() bool { return w.auction(id).Status == status })
	return w.auction(id)
}

// advanceTo moves the clock to an offset from an auction's deadline.
func (w *world) advanceTo(id uuid.UUID, offset time.Duration) {
	w.clock.Advance(w.auction(id).Deadline().Sub(w.clock.Now()) + offset)
}

func (w *world) types(id uuid.UUID) []domain.EventType {
	var types []domain.EventType
	for record, err := range w.log.Scan(context.Background(), id, 0, eventlog.Latest) {
		require.NoError(w.t, err)
		types = append(types, record.Event.Type())
	}
	return types
}

func (w *world) exec(sql string, args ...any) {
	_, err := w.pool.Exec(context.Background(), sql, args...)
	require.NoError(w.t, err)
}

// race releases n workers at once and returns what each gave.
func race[T any](n int, work func(i int) T) []T {
	results, start := make([]T, n), make(chan struct{})
	var workers sync.WaitGroup
	for i := range n {
		workers.Go(func() {
			<-start
			results[i] = work(i)
		})
	}
	close(start)
	workers.Wait()
	return results
}

func inBackground[T any](work func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- work() }()
	return result
}

// stall returns once a bid's commit is waiting for a lock. release lets it through.
func (w *world) stall(bid func() commands.Decision) (release func() commands.Decision) {
	lock, err := w.pool.Begin(w.t.Context())
	require.NoError(w.t, err)
	w.t.Cleanup(func() { _ = lock.Rollback(context.Background()) })
	_, err = lock.Exec(w.t.Context(), `LOCK events IN EXCLUSIVE MODE`)
	require.NoError(w.t, err)
	stuck := inBackground(bid)
	w.eventually(func() (waits bool) {
		const waiting = `SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND relation = 'events'::regclass
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
		return w.pool.QueryRow(w.t.Context(), waiting).Scan(&waits) == nil && waits
	})
	return func() commands.Decision {
		require.NoError(w.t, lock.Rollback(w.t.Context()))
		return <-stuck
	}
}

// awaitTimers returns once timers that are due have had their turn, as a probe shows. The
// probe is in another partition than id, so a ticket narrowed to that does not hold it.
func (n *node) awaitTimers(id uuid.UUID) {
	probe := eventlog.NewID()
	probe[15] = id[15] + 1
	n.createAs(probe, terms(n.t, domain.PresetFixed, domain.Overrides{}))
	n.must(probe, domain.Reschedule{EndsAt: n.clock.Now().Add(3 * time.Second)})
	n.clock.Advance(3 * time.Second)
	n.awaitStatus(probe, domain.StatusUnsold)
}

// receiveFor stamps a request as a node does once it knows which auction it is for.
func (n *node) receiveFor(id uuid.UUID) *commands.Ticket {
	ticket := n.Receive()
	ticket.Narrow(eventlog.PartitionSet(0).With(eventlog.PartitionOf(id)))
	n.t.Cleanup(ticket.Release)
	return ticket
}

// halt stops the node at once, without a hand-over and whatever it holds.
func (n *node) halt() {
	n.halted.Store(true)
	n.stop()
}
