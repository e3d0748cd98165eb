// Package cluster lets nodes share one database, with PostgreSQL as the only coordinator.
//
// It keeps a node's heartbeat, lease and partitions, the watermarks that say which bids
// may still be on their way, the record of outages, and the set of blocked bidders. A
// single node runs the same code. It builds on the event log and decides no command.
package cluster

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/domain"
	"outcry/internal/platform/background"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

const (
	// HeartbeatInterval is how often a node publishes its watermarks and reads the others'.
	HeartbeatInterval = 100 * time.Millisecond

	hurriedInterval = 2 * time.Millisecond

	// LeaseLength is the silence after which a node is declared dead.
	LeaseLength = 2500 * time.Millisecond

	// JoinDelay is how long a node that joins others waits before it stamps a request. So
	// an owner may trust a list of nodes for this long after reading it.
	JoinDelay = 500 * time.Millisecond

	// Patience is how long the database may be out of reach before requests are refused
	// rather than held.
	Patience = 3 * time.Second

	queryTimeout = 2 * time.Second
)

// A Member is this node's part in the cluster. It is safe for concurrent use.
type Member struct {
	ID     uuid.UUID
	Stamps *Stamps
	Secret []byte // shared by all the nodes of a database, and by nobody else

	url    string
	clock  *clock.Clock
	logger *slog.Logger
	pool   *pgxpool.Pool
	lease  eventlog.Lease // from the latest RenewLease

	beating  sync.Mutex // one heartbeat at a time, so that views never go back
	view     atomic.Pointer[View]
	blocked  sync.Map                        // of bidder ids
	unseen   sync.Map                        // of the tickets given to ReleaseOnceSeen
	voidings map[voidingBlock]domain.Voiding // of the view's voidings; guarded by beating

	committedAt atomic.Int64
	seenCommit  atomic.Int64
	open        atomic.Bool
	draining    atomic.Bool
	hurry       chan struct{}

	background *background.Group
}

// Join enters the cluster of a database and starts the heartbeat. Other nodes reach this
// one at url. A node that had the same url must be dead, and is replaced at once.
func Join(
	ctx context.Context, database *pgxpool.Config, url string, clk *clock.Clock, logger *slog.Logger,
) (*Member, error) {
	m := &Member{ID: uuid.New(), Stamps: NewStamps(clk.Now), url: url, clock: clk, logger: logger}
	m.hurry = make(chan struct{}, 1)
	m.view.Store(&View{})
	if err := m.connect(ctx, database.Copy()); err != nil {
		return nil, err
	}
	if err := m.enter(ctx); err != nil {
		m.pool.Close()
		return nil, fmt.Errorf("join the cluster: %w", err)
	}
	m.background = background.New(ctx)
	m.background.Go(func(ctx context.Context) { m.repeat(ctx, "heartbeat", m.hurry, m.Refresh) })
	m.background.Go(func(ctx context.Context) { m.repeat(ctx, "declare a node dead", nil, m.reap) })
	return m, nil
}

func (m *Member) connect(ctx context.Context, config *pgxpool.Config) error {
	config.MinConns, config.MaxConns = 0, 4 // the heartbeat, the reaper, the owner, and an operator
	config.ConnConfig.RuntimeParams["application_name"] = eventlog.SessionPrefix(m.ID) + " cluster"
	config.ConnConfig.ConnectTimeout = queryTimeout / 2 // leaves time for the next host of a multi-host URL
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, eventlog.Durable+"; SET jit = off; SET enable_seqscan = off")
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return fmt.Errorf("connect to the cluster: %w", err)
	}
	m.pool = pool
	return nil
}

func (m *Member) enter(ctx context.Context) error {
	var now time.Time
	var predecessors []uuid.UUID
	asked := time.Now()
	err := m.pool.QueryRow(ctx, `
		SELECT clock_timestamp(), secret, ARRAY(SELECT id FROM nodes WHERE url = $1 AND url <> '') FROM cluster_secret`,
		m.url).Scan(&now, &m.Secret, &predecessors)
	if err != nil {
		return err
	}
	m.clock.Correct(now, asked, time.Now())
	m.committedAt.Store(int64(m.clock.Now()))
	for _, id := range predecessors {
		if err := m.bury(ctx, id, 0); err != nil {
			return err
		}
	}
	return m.beat(ctx)
}

// repeat logs a failure once, and again only when it has cleared in between.
func (m *Member) repeat(ctx context.Context, name string, sooner <-chan struct{}, step func(context.Context) error) {
	ticker := time.NewTicker(HeartbeatInterval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-sooner:
			time.Sleep(hurriedInterval)
		}
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			m.logger.Error("cluster step failed", "step", name, "error", err)
		}
		failing = err != nil
	}
}

// Hurry asks for an early heartbeat, when a command is waiting on another node's word or
// another node may be waiting on this one's.
func (m *Member) Hurry() {
	if len(m.View().Nodes) > 1 {
		m.beatSoon()
	}
}

func (m *Member) beatSoon() {
	select {
	case m.hurry <- struct{}{}:
	default:
	}
}

// Open lets the node stamp requests and own partitions, once the others know of it.
func (m *Member) Open(ctx context.Context) error {
	m.open.Store(true)
	return m.Refresh(ctx)
}

// View returns what the last heartbeat saw.
func (m *Member) View() *View { return m.view.Load() }

// Connected reports whether the database has answered lately.
func (m *Member) Connected() bool { return time.Since(m.View().read) < Patience }

// Admits reports whether this node may stamp requests: it is connected, and every owner
// has had time to learn of it.
func (m *Member) Admits() bool {
	view := m.View()
	return view.known && time.Since(view.read) < Patience
}

// Committed notes that the commit path worked at an instant, with any outage before it
// stored, and that every later decision respects the blocks up to an outbox number.
func (m *Member) Committed(at domain.Instant, seenCommit int64) {
	m.committedAt.Store(int64(at))
	m.seenCommit.Store(seenCommit)
}

// Drain asks the other nodes to take this one's partitions.
func (m *Member) Drain() { m.draining.Store(true) }

// Draining reports whether Drain has been called.
func (m *Member) Draining() bool { return m.draining.Load() }

// Leave ends the membership. The node must hold no request any more, and have nothing
// left to commit: its going is then no outage for the others.
func (m *Member) Leave(ctx context.Context) error {
	m.background.Stop()
	defer m.pool.Close()
	err := pgx.BeginFunc(ctx, m.pool, func(tx pgx.Tx) error {
		return depart(ctx, tx, m.ID, domain.Instant(m.committedAt.Load()))
	})
	if err != nil {
		return fmt.Errorf("leave the cluster: %w", err)
	}
	return nil
}
