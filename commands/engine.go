// Package commands is the write side: it takes commands to the node that owns their
// stream, decides them there in memory, and commits them in groups before answering.
//
// It builds on the domain, the event log and the cluster. It never reads a projection,
// and waits for nothing downstream of the outbox.
package commands

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/internal/background"
	"outcry/internal/clock"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
)

// Neither error promises anything: the caller tries again, a bid with the same key.
var (
	ErrBusy        = errors.New("too many commands are waiting")
	ErrUnavailable = errors.New("the command could not be committed in time")
)

// holdLimit is how long a node holds a command, as it must while an owner is replaced.
const holdLimit = 8 * time.Second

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
	log      *eventlog.Log
	member   *cluster.Member
	owner    *owner
	router   *router
	metrics  *metrics
	maxQueue int64
	waiting  atomic.Int64
	started  atomic.Bool // it has been ready

	background *background.Group
}

// Start joins the database's cluster. The node takes no command and owns no auction until Open.
func Start(ctx context.Context, config Config) (*Engine, error) {
	logger := cmp.Or(config.Logger, slog.Default())
	ownLog, err := config.Log.Apart(ctx, 1)
	if err != nil {
		return nil, err
	}
	member, err := cluster.Join(ctx, ownLog.PoolConfig(), config.Advertise, config.Clock, logger)
	if err != nil {
		ownLog.Close()
		return nil, err
	}
	e := &Engine{log: ownLog, member: member, maxQueue: int64(cmp.Or(config.MaxQueue, 1<<16))}
	e.metrics = newMetrics(e)
	e.owner = newOwner(ownLog, member, config.Clock, logger, e.metrics, cmp.Or(config.CacheBytes, 128<<20))
	e.router = newRouter(member, e.owner, config.Log, logger)
	e.owner.disown = e.router.hold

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
func (e *Engine) Ready() bool {
	owned, due := e.owner.partitions(), e.member.View().Assigned()&e.member.View().OwnedBy(uuid.Nil)
	serving := e.member.Admits() && !e.member.Draining() && e.owner.working.Load()
	if serving && due&^owned == 0 {
		e.started.Store(true)
	}
	return serving && e.started.Load()
}

// Waiting counts the commands that have no answer yet.
func (e *Engine) Waiting() int64 { return e.waiting.Load() }

// Cluster gives the nodes, their partitions and the outages, and takes a declared outage.
func (e *Engine) Cluster() *cluster.Member { return e.member }

// Drain makes the node unready and hands its partitions to the others, if there are any.
// It goes on taking commands, and forwards them, until Stop.
func (e *Engine) Drain(ctx context.Context) error {
	e.member.Drain()
	if err := e.member.Refresh(ctx); err != nil {
		return err
	}
	return until(ctx, func() bool { return e.owner.partitions()&^e.member.View().Assigned() == 0 })
}

// Stop refuses new commands, answers those that are waiting and leaves the cluster.
func (e *Engine) Stop(ctx context.Context) error {
	e.owner.stoppedAt.CompareAndSwap(0, int64(e.owner.clock.Now()))
	err := until(ctx, func() bool { return e.waiting.Load() == 0 })
	e.background.Stop()
	e.log.Close()
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
	defer cancel()
	return errors.Join(err, e.member.Leave(leaving))
}

// admit reserves room in the queue for n commands. Each gives its room back by leave.
func (e *Engine) admit(n int) error {
	var err error
	switch waiting := e.waiting.Add(int64(n)); {
	case e.owner.stoppedAt.Load() != 0 || !e.member.Admits():
		err = ErrUnavailable
	case waiting > e.maxQueue, waiting > groupLimit && e.owner.delayed.Load():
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
