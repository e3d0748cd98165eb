// Package node wires the database, the write side, the outbox's consumers and
// the API into one running server, and takes them apart again in order. It
// holds no rule of its own.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"outcry/api"
	"outcry/api/watch"
	"outcry/api/web"
	"outcry/internal/auth"
	"outcry/internal/platform/background"
	"outcry/internal/platform/clock"
	"outcry/internal/platform/listener"
	"outcry/internal/platform/work"
	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// Config is everything that can be chosen about a node. Database and Listen are required.
type Config struct {
	Database database.Config
	// PoolSize is half the connections that the classes of work divide among them.
	PoolSize int32

	Listen        listener.Config
	Advertise     string // where other nodes reach this one; the listen address by default
	MetricsListen string // serves metrics and profiles; empty for neither
	Edge          api.Edge
	Web           web.Options
	Watchers      watch.Limits
	NATSURL       string // where the outbox is relayed to; empty for nowhere

	Auth auth.Config
	// ShowKey is given the admin key that a database's first start makes.
	ShowKey func(key string)

	// WebhookAllow lists the private addresses, networks and host names that webhooks may call.
	WebhookAllow   []string
	WebhookTimeout time.Duration

	MaxQueue   int
	CacheBytes int // for deciding, and again for reading; by default, their shares of the memory
	// DrainDelay is how long a stopping node serves on while unready, for a load balancer to notice.
	DrainDelay time.Duration

	// Clock is for tests, whose nodes share one.
	Clock *clock.Clock
	// TestClock adds the route that advances the clock. Only for a throwaway database.
	TestClock bool

	Logger  *slog.Logger
	Version string
}

const (
	defaultPoolSize = work.DefaultConnections / 2
	// A scrape uses one of these. The others are for starting up.
	operationsConnections = 4
)

const (
	pollInterval = 10 * time.Millisecond
	// handOverTimeout and finishTimeout each outlast the longest that a command is held.
	handOverTimeout = 10 * time.Second
	finishTimeout   = 15 * time.Second
	// replyGrace lets the last answers be written before connections are cut.
	replyGrace = 3 * time.Second
)

// A Node is one running server. Should its database go back in time, another takes its place at the same
// URL. Stop, Failed and Advance then concern that one, and the parts in these fields have stopped.
type Node struct {
	api.Config // the parts that routes work with

	URL        string
	MetricsURL string
	Pool       *pgxpool.Pool // for migrations, metrics and the test clock
	Log        *eventlog.Log
	Hub        *watch.Hub
	API        *api.Server

	config    Config
	pools     *work.Pools
	host      *host
	pages     *web.Site
	metrics   *prometheus.Registry
	consumers []outbox.Consumer // filled in by the steps

	background *background.Group // stops once the last bid is answered
	abandoned  bool              // by the host, which then stops its parts
}

// Start migrates the database and returns once the node can take bids. ctx
// bounds only the start: the node runs until Stop.
func Start(ctx context.Context, config Config) (*Node, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	config.PoolSize = cmp.Or(config.PoolSize, defaultPoolSize)
	config.Clock = cmp.Or(config.Clock, clock.New())
	h, err := openHost(ctx, config)
	if err != nil {
		return nil, err
	}
	if err := h.startNode(ctx); err != nil {
		return nil, errors.Join(err, h.stop())
	}
	first := h.current.Load()
	h.supervisor.GoOrFail("run the node", h.supervise)
	return first, nil
}

// startNode makes a new node the current one, even if it fails to start.
func (h *host) startNode(ctx context.Context) error {
	c := h.config
	n := &Node{
		Config: api.Config{Clock: c.Clock, Edge: c.Edge, Logger: c.Logger, Version: c.Version},
		URL:    h.listener.URL(), config: c, host: h, metrics: prometheus.NewRegistry(),
		background: background.New(work.As(ctx, work.Consumers)),
	}
	n.Witness = eventlog.NewWitness(n.Logger)
	n.config.Database.Vet = n.Witness.Vet
	n.metrics.MustRegister(h.listener.Collectors()...)
	h.current.Store(n)
	for _, step := range n.steps() {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return n.awaitStart(ctx, n.isReady)
}

// Failed reports a part that has stopped for good. The node should then be stopped.
func (n *Node) Failed() <-chan error { return n.host.supervisor.Failed() }

// Stop makes the node unready, hands its auctions to any other nodes, answers
// the bids that it holds and ends. It may be called twice.
func (n *Node) Stop() error { return n.host.stop() }

// finish hands over, answers the commands that are waiting, and says goodbye to the watchers.
func (n *Node) finish() error {
	if n.Engine == nil {
		return nil
	}
	n.handOver()
	ctx, cancel := context.WithTimeout(n.background.Context, finishTimeout)
	defer cancel()
	err := n.Engine.Stop(ctx)
	if n.Hub != nil {
		n.Hub.Close(watch.GoingAway)
	}
	return err
}

// abandon stops all the parts at once, without waiting for any command.
func (n *Node) abandon() {
	now, cancel := context.WithCancel(n.background.Context)
	cancel()
	var parts sync.WaitGroup
	if n.Engine != nil {
		parts.Go(func() { _ = n.Engine.Stop(now) }) // If it cannot leave the cluster, its successor declares it dead.
	}
	if n.Hub != nil {
		parts.Go(func() { n.Hub.Close(watch.StartAfresh) })
	}
	n.background.Stop()
	parts.Wait()
}

func (n *Node) handOver() {
	ctx, cancel := context.WithTimeout(n.background.Context, handOverTimeout)
	defer cancel()
	if err := n.Engine.Drain(ctx); err != nil {
		n.Logger.Warn("stopping without a hand-over; other nodes take over when the lease ends", "error", err)
	}
	time.Sleep(n.config.DrainDelay)
}

func (n *Node) isReady() bool { return n.Engine.Ready() && n.Witness.Confirming() }

// await polls until a condition holds, or gives an error.
func (n *Node) await(ctx context.Context, holds func() (bool, error)) error {
	for {
		if held, err := holds(); held || err != nil {
			return err
		}
		if !clock.Sleep(ctx, pollInterval) {
			return fmt.Errorf("wait until ready: %w", ctx.Err())
		}
	}
}

// awaitStart is await for a step of the start, which ends too if a part that has started fails.
// Later on, such failures are the host's to receive.
func (n *Node) awaitStart(ctx context.Context, holds func() bool) error {
	return n.await(ctx, func() (bool, error) {
		select {
		case err := <-n.background.Failed():
			return false, err
		default:
			return holds(), nil
		}
	})
}
