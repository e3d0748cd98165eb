package commands

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/internal/clock"
	"outcry/internal/cluster"
	"outcry/internal/eventlog"
	"outcry/internal/lru"
)

const (
	// groupLimit bounds the commands in one commit, and so how long any bid waits for it.
	groupLimit = 4096

	// worthWaking is how many commands must gather, while a commit is in flight, before the
	// owner decides them. Waking for each would cost more than deciding it.
	worthWaking = 32

	// longestDelay is how long commands may queue, once there is more than a full group of
	// them, before new ones are turned away.
	longestDelay = 250 * time.Millisecond

	idleWait    = 25 * time.Millisecond
	parkedWait  = time.Millisecond
	stepTimeout = 5 * time.Second
)

// The owner decides the commands of this node's partitions, one at a time. While one
// group is being committed it decides into the next, which is committed as soon as the
// first has landed: there is no batching timer, so a lone bid waits for nothing.
type owner struct {
	log     *eventlog.Log
	member  *cluster.Member
	clock   *clock.Clock
	logger  *slog.Logger
	metrics *metrics
	disown  func(...*job) // takes the jobs of partitions that are not this node's

	inbox     *queue
	owned     atomic.Uint64
	delayed   atomic.Bool // commands are waiting longer than longestDelay for their turn
	swamped   atomic.Bool // more timers have come than one group takes
	working   atomic.Bool
	stoppedAt atomic.Int64 // when the node stopped admitting commands for good

	// The rest belongs to whoever has the turn: the loop, but for decideAlone while it waits.
	turn   sync.Mutex
	lease  eventlog.Lease
	writer *eventlog.Writer // nil until a lease is held
	cache  cache
	keys   *keyFilter
	parked []*job
	taken  []*job // the jobs of the present round that are still to be decided

	open, flying, spare *group
	flown               int    // how many commands the latest commit had
	doubtful            *group // its commit gave no verdict
	landed              chan *group

	proof     proof
	timersAt  time.Time   // when to look at the timers again
	due       []uuid.UUID // streams whose timers have come, and have no job yet
	slowLoads int         // loads in a row that timed out
	hastened  int         // outages for which timers have been brought forward
}

func newOwner(log *eventlog.Log, member *cluster.Member, clk *clock.Clock, logger *slog.Logger, m *metrics, cacheBytes int) *owner {
	o := &owner{
		log: log, member: member, clock: clk, logger: logger, metrics: m,
		inbox: newQueue(), cache: cache{lru.New[uuid.UUID, *stream](cacheBytes)}, keys: newKeyFilter(),
		open: &group{serial: 1}, landed: make(chan *group, 1),
	}
	o.proof = o.proofNow()
	return o
}

func (o *owner) partitions() eventlog.PartitionSet { return eventlog.PartitionSet(o.owned.Load()) }

func (o *owner) owns(stream uuid.UUID) bool { return o.partitions().Has(eventlog.PartitionOf(stream)) }

func (o *owner) run(ctx context.Context) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	o.turn.Lock()
	defer o.turn.Unlock()
	for ctx.Err() == nil {
		if err := o.step(ctx, timer); err != nil {
			o.recover(ctx, err)
		}
	}
	o.shutDown(ctx)
}

// step waits for something to do, decides what is waiting, and starts a commit if it can.
func (o *owner) step(ctx context.Context, timer *time.Timer) error {
	g := o.await(ctx, timer)
	if o.writer == nil {
		return o.connect(ctx)
	}
	if g != nil {
		if err := o.land(ctx, g); err != nil {
			return err
		}
		if err := o.rebalance(ctx); err != nil {
			return err
		}
		o.working.Store(true)
		if len(o.open.jobs) >= worthWaking {
			o.launch(ctx)
		}
	}
	if err := o.decideWaiting(ctx); err != nil {
		return err
	}
	if o.flying == nil && (len(o.open.jobs) > 0 || o.needsProof()) {
		o.launch(ctx)
	}
	o.cache.trim(o.oldestUncommitted())
	return nil
}

// await returns when there may be work, with the flying group if that has landed.
func (o *owner) await(ctx context.Context, timer *time.Timer) *group {
	if o.writer == nil {
		return nil
	}
	wanted, wait := 1, idleWait
	switch {
	case o.flying == nil:
	case o.room() <= 0:
		wanted = math.MaxInt
	default:
		wanted = worthWaking
	}
	o.inbox.signalAt(wanted)
	if len(o.parked) > 0 {
		wait = parkedWait
		o.member.Hurry()
	}
	if len(o.due) > 0 && o.open.timers == 0 {
		wait = 0
	}
	timer.Reset(wait)
	o.turn.Unlock()
	defer o.turn.Lock()
	select {
	case g := <-o.landed:
		return g
	case <-o.inbox.ready:
	case <-timer.C:
	case <-ctx.Done():
	}
	return nil
}

// room returns how many more commands the open group may take. It gets at most half of all
// that are here: if one group held them all, every caller would wait on the database at
// once, and then the database on every caller.
func (o *owner) room() int {
	return min(groupLimit, max(2*worthWaking, o.commandsHere()/2)) - o.open.commands()
}

func (o *owner) commandsHere() int { return o.inbox.length() + o.open.commands() + o.flown }

// noteDelay ends a delay once no command is here. While new ones are turned away, none
// would come to show that it is over.
func (o *owner) noteDelay() {
	if n := len(o.taken); n > 0 {
		o.delayed.Store(o.clock.Now().Sub(o.taken[n-1].receivedAt) > longestDelay)
	} else if o.commandsHere() == 0 {
		o.delayed.Store(false)
	}
}

func (o *owner) oldestUncommitted() int64 {
	if o.flying != nil {
		return o.flying.serial
	}
	return o.open.serial
}
