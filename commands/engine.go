// Package commands is the write side: it takes commands to the node that owns their
// stream, has the core there decide them, and commits them in groups before answering.
//
// It does all the I/O that the core leaves out. It builds on the domain, the event log and the cluster. It never
// reads a projection, and waits for nothing downstream of the outbox.
package commands

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"outcry/commands/core"
	"outcry/internal/cluster"
	"outcry/internal/platform/background"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

// Neither error promises anything: the caller tries again, a bid with the same key.
var (
	ErrBusy        = core.ErrBusy
	ErrUnavailable = core.ErrUnavailable
)

const (
	// holdLimit is how long a node holds a command, as it must while an owner is replaced.
	holdLimit = 8 * time.Second

	// shortQueue is how many commands may wait even while they are delayed, so that a burst is taken whole.
	shortQueue = 4096

	leaveTimeout = 5 * time.Second
	longestYield = 10 * time.Second
)

// Config is what an Engine needs. Log and Clock are required.
type Config struct {
	Log        *eventlog.Log
	Clock      *clock.Clock
	Advertise  string // the URL at which other nodes reach this one's ForwardPath
	Logger     *slog.Logger
	MaxQueue   int // commands waiting for an answer; 65,536 by default
	CacheBytes int // for the state of streams; 128 MiB by default
}

// An Engine is one node's write side. It is safe for concurrent use.
type Engine struct {
	log      *eventlog.Log // on the connections of the caller's class; the owner has its own
	member   *cluster.Member
	owner    *owner
	router   *router
	metrics  *metrics
	maxQueue int64
	waiting  atomic.Int64

	background *background.Group
}

// Start joins the database's cluster. The node takes no command and owns no auction until Open.
func Start(ctx context.Context, config Config) (*Engine, error) {
	logger := cmp.Or(config.Logger, slog.Default())
	ownLog, err := config.Log.Apart(ctx, core.Connections)
	if err != nil {
		return nil, err
	}
	member, err := cluster.Join(ctx, ownLog.PoolConfig(), config.Advertise, config.Clock, logger)
	if err != nil {
		ownLog.Close()
		return nil, err
	}
	e := &Engine{log: config.Log, member: member, maxQueue: int64(cmp.Or(config.MaxQueue, 1<<16))}
	e.metrics = newMetrics(e)
	e.owner = &owner{
		store:  &store{Log: ownLog, Member: member, metrics: e.metrics},
		member: member, clock: config.Clock, logger: logger, metrics: e.metrics,
	}
	e.router = newRouter(e.owner)
	e.owner.disown = e.router.hold
	e.owner.start(cmp.Or(config.CacheBytes, 128<<20))

	e.background = background.New(ctx)
	e.background.Go(e.owner.run)
	e.background.Go(e.router.run)
	return e, nil
}

// Open says that clients and other nodes can reach this node. A node that ran timers
// before that, and then failed to start, would sell lots that nobody could bid on.
func (e *Engine) Open(ctx context.Context) error { return e.member.Open(ctx) }

// Ready reports whether a bid sent to this node now can be expected to be decided. Only a
// node that is starting waits for its share of the partitions: were one unready while it took
// over from another that drains, a load balancer would find neither ready.
func (e *Engine) Ready() bool { return e.owner.started.Load() && e.owner.serving() }

func (e *Engine) standing() *core.Standing { return e.owner.standing.Load() }

// AwaitTimers waits, for a while, while a great many auctions are ending or
// starting on this node. It is for work that would take processor time from them.
func (e *Engine) AwaitTimers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestYield)
	defer cancel()
	_ = until(ctx, func() bool { return !e.standing().Swamped || e.standing().Owned == 0 })
}

// Waiting counts the commands that have no answer yet.
func (e *Engine) Waiting() int64 { return e.waiting.Load() }

// Busy reports whether any command is waiting.
func (e *Engine) Busy() bool { return e.Waiting() > 0 }

// Cluster gives the nodes, their partitions and the outages, and takes a declared outage.
func (e *Engine) Cluster() *cluster.Member { return e.member }

// Drain makes the node unready and hands its partitions to the others, if there are any.
// It goes on taking commands, and forwards them, until Stop.
func (e *Engine) Drain(ctx context.Context) error {
	e.member.Drain()
	if err := e.member.Refresh(ctx); err != nil {
		return err
	}
	return until(ctx, func() bool {
		view := e.member.View()
		return (e.standing().Owned|view.OwnedBy(e.member.ID))&^view.Assigned() == 0
	})
}

// Stop refuses new commands, answers those that are waiting and leaves the cluster.
func (e *Engine) Stop(ctx context.Context) error {
	e.owner.stoppedAt.CompareAndSwap(0, int64(e.owner.clock.Now()))
	err := until(ctx, func() bool { return e.waiting.Load() == 0 })
	e.background.Stop()
	e.owner.store.Close()
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	return errors.Join(err, e.member.Leave(leaving))
}

// admit reserves room in the queue for n commands. Each gives its room back by leave.
func (e *Engine) admit(n int) error {
	var err error
	switch waiting := e.waiting.Add(int64(n)); {
	case e.owner.stoppedAt.Load() != 0 || !e.member.Admits():
		err = ErrUnavailable
	case waiting > e.maxQueue, waiting > shortQueue && e.standing().Delayed:
		err = ErrBusy
	default:
		return nil
	}
	e.leave(n)
	return err
}

func (e *Engine) leave(n int) { e.waiting.Add(int64(-n)) }

func until(ctx context.Context, done func() bool) error {
	for !done() {
		if !clock.Sleep(ctx, 5*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}
