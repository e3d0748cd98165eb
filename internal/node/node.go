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
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"outcry/api"
	"outcry/api/web"
	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/clock"
	"outcry/internal/eventlog"
	"outcry/internal/listener"
	"outcry/internal/watch"
	"outcry/internal/webhooks"
	"outcry/outbox"
	"outcry/projections"
)

const (
	pollInterval = 10 * time.Millisecond
	// handOverTimeout and finishTimeout each outlast the longest that a command is held.
	handOverTimeout = 10 * time.Second
	finishTimeout   = 15 * time.Second
	// replyGrace lets the last answers be written before connections are cut.
	replyGrace = 3 * time.Second
)

// A Node is one running server.
type Node struct {
	URL        string
	MetricsURL string

	Pool     *pgxpool.Pool
	Clock    *clock.Clock
	Log      *eventlog.Log
	Auth     *auth.Authenticator
	Engine   *commands.Engine
	Follower *outbox.Follower
	Live     *projections.Live
	Reader   *projections.Reader
	Hub      *watch.Hub
	Webhooks *webhooks.Service
	API      *api.Server

	config    Config
	listener  *listener.Listener
	server    *http.Server
	pages     *web.Site
	metrics   *prometheus.Registry
	routes    api.Config        // filled in by the steps
	consumers []outbox.Consumer // likewise

	background context.Context // ends once the last bid is answered
	cancel     context.CancelFunc
	workers    sync.WaitGroup
	closers    []func() // run last, in reverse
	failed     chan error
	stop       func() error
}

// Start migrates the database and returns once the node can take bids. ctx
// bounds only the start: the node runs until Stop.
func Start(ctx context.Context, config Config) (*Node, error) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	config.PoolSize = cmp.Or(config.PoolSize, defaultPoolSize)
	n := &Node{config: config, Clock: cmp.Or(config.Clock, clock.New()), metrics: prometheus.NewRegistry(), failed: make(chan error, 1)}
	n.background, n.cancel = context.WithCancel(context.WithoutCancel(ctx))
	n.stop = sync.OnceValue(n.shutDown)

	for _, step := range n.steps() {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, n.Stop())
		}
	}
	return n, nil
}

// Failed reports a part that has stopped for good. The node should then be stopped.
func (n *Node) Failed() <-chan error { return n.failed }

// Stop makes the node unready, hands its auctions to any other nodes, answers
// the bids that it holds and ends. It may be called twice.
func (n *Node) Stop() error { return n.stop() }

func (n *Node) shutDown() error {
	var err error
	if n.Engine != nil {
		n.handOver()
		err = n.finish()
	}
	n.cancel()
	n.workers.Wait()
	for _, closer := range slices.Backward(n.closers) {
		closer()
	}
	return err
}

func (n *Node) handOver() {
	ctx, cancel := context.WithTimeout(n.background, handOverTimeout)
	defer cancel()
	if err := n.Engine.Drain(ctx); err != nil {
		n.config.Logger.Warn("stopping without a hand-over; other nodes take over when the lease ends", "error", err)
	}
	time.Sleep(n.config.DrainDelay)
}

// finish answers the commands that are waiting, and then closes the connections.
func (n *Node) finish() error {
	ctx, cancel := context.WithTimeout(n.background, finishTimeout)
	defer cancel()
	if n.server == nil {
		return n.Engine.Stop(ctx)
	}
	// The engine goes first: were it to outlast the socket, an auction could
	// close while nobody was able to bid.
	err := n.Engine.Stop(ctx)
	n.Hub.Close()

	grace, cancel := context.WithTimeout(n.background, replyGrace)
	defer cancel()
	if n.server.Shutdown(grace) != nil {
		_ = n.server.Close()
	}
	return err
}

// run keeps work going in the background until the node stops.
func (n *Node) run(work func(context.Context)) {
	n.workers.Go(func() { work(n.background) })
}

// runOrFail is run for work that can give up.
func (n *Node) runOrFail(name string, work func(context.Context) error) {
	n.run(func(ctx context.Context) {
		if err := work(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, http.ErrServerClosed) {
			select {
			case n.failed <- fmt.Errorf("%s: %w", name, err):
			default:
			}
		}
	})
}

func (n *Node) onClose(closer func()) { n.closers = append(n.closers, closer) }

var errNotReady = errors.New("the node cannot take bids")

func (n *Node) ready(context.Context) error {
	if !n.Engine.Ready() {
		return errNotReady
	}
	return nil
}

func (n *Node) awaitReady(ctx context.Context) error { return n.await(ctx, n.Engine.Ready) }

func (n *Node) await(ctx context.Context, holds func() bool) error {
	for !holds() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait until ready: %w", ctx.Err())
		case err := <-n.failed:
			return err
		case <-time.After(pollInterval):
		}
	}
	return nil
}
