package core

import (
	"context"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A Store is the database as one node sees it. The core never calls it: its tasks do.
type Store interface {
	Writer
	Reader
}

// A Writer is called by one task at a time. A method that changes the cluster returns only once
// the node's view shows that.
type Writer interface {
	// Renew takes a new epoch and returns the partitions that the node still has. Any commit of an
	// older epoch has then either happened, durably, or never will.
	Renew(ctx context.Context) (eventlog.PartitionSet, error)
	// Commit returns the group's number in the outbox. After any error but eventlog.ErrRejected,
	// the group may or may not be stored.
	Commit(ctx context.Context, g *eventlog.Group) (int64, error)
	Claim(ctx context.Context, wanted eventlog.PartitionSet) (eventlog.PartitionSet, error)
	Release(ctx context.Context, partitions eventlog.PartitionSet, servedUntil domain.Instant) error
	ReportGap(ctx context.Context, partitions eventlog.PartitionSet, start domain.Instant) error
	Hasten(ctx context.Context, partitions eventlog.PartitionSet, now, until domain.Instant, limit int) error
}

// A Reader reads what is stored, as the methods of these names on eventlog.Log do.
type Reader interface {
	Load(ctx context.Context, ids []uuid.UUID, saw eventlog.Saw) ([]*eventlog.Stream, error)
	ScanEach(ctx context.Context, ids []uuid.UUID, through []int32, visit func(int, eventlog.Record)) error
	FindKeys(ctx context.Context, keys []eventlog.Key) (map[eventlog.Key]eventlog.Record, error)
	FindEffects(ctx context.Context, requests []uuid.UUID) ([]eventlog.Effect, error)
	TakenExternalIDs(ctx context.Context, ids []string) ([]string, error)
	Holds(ctx context.Context, r eventlog.Record) (bool, error)
	Due(ctx context.Context, by *[eventlog.Partitions]domain.Instant, limit int) ([]uuid.UUID, error)
	Stagings(ctx context.Context, partitions eventlog.PartitionSet) ([]eventlog.Staging, error)
	ReadSlice(ctx context.Context, key eventlog.SliceKey) (eventlog.Slice, error)
}

// A Lane is a kind of task. Each has a bound of its own, so none waits for another.
type Lane int

// The lanes.
const (
	WriteLane   Lane = iota // commits, and changes to the lease
	QuickLane               // reads that a bid or a close is waiting for
	BulkLane                // reads for a large command
	ComputeLane             // deciding a large command; it does not use the store
	lanes
)

// Connections is how many tasks may read from the store at once.
const Connections = 1 + quickTasks + bulkTasks

const (
	quickTasks, bulkTasks = 2, 1

	taskTimeout = 5 * time.Second
	bulkTimeout = 2 * time.Minute
	retryWait   = 50 * time.Millisecond
)

// A Task is work that the shell runs apart from the core, and then passes to Finish.
type Task struct {
	Lane    Lane
	Timeout time.Duration

	run  func(context.Context, Store) error // touches nothing that the core is using
	then func(error)                        // runs within Finish
	err  error
}

// Run does the work. Tasks may run at the same time as each other and as the core.
func (t *Task) Run(ctx context.Context, store Store) { t.err = t.run(ctx, store) }

type tasks struct {
	running      [lanes]int
	readAt       time.Duration // after a failure, no read starts before this
	writeAt      time.Duration // and no new epoch is taken before this
	unreadUntil  time.Duration // a read has failed lately, so a commit proves nothing
	readFailures int           // in a row
}

func (c *Core) start(lane Lane, run func(context.Context, Store) error, then func(error)) *Task {
	task := &Task{Lane: lane, Timeout: taskTimeout, run: run, then: then}
	c.tasks.running[lane]++
	c.out.Tasks = append(c.out.Tasks, task)
	return task
}

func (c *Core) mayRead(lane Lane) bool {
	limit := quickTasks
	if lane == BulkLane {
		limit = bulkTasks
	}
	return c.tasks.running[lane] < limit && c.now.Steady >= c.tasks.readAt
}

// read starts a task in a reading lane. then is told whether it succeeded, unless the core has
// been reset meanwhile, which makes all that it read useless.
func (c *Core) read(lane Lane, run func(context.Context, Store) error, then func(ok bool)) {
	memory := c.memory
	task := c.start(lane, run, func(err error) {
		if err != nil {
			c.readFailed(lane, err)
		} else {
			c.tasks.readFailures = 0
		}
		if c.memory == memory {
			then(err == nil)
		}
	})
	// A read that timed out gets longer the next time: it may be of a long stream whose
	// snapshots were thrown away, and not of a connection that hangs.
	if task.Timeout <<= min(c.tasks.readFailures, 5); lane == BulkLane {
		task.Timeout = bulkTimeout
	}
}

func (c *Core) readFailed(lane Lane, err error) {
	if c.now.Steady >= c.tasks.readAt+time.Second {
		c.report(Unreadable, uuid.Nil, err)
	}
	c.tasks.readFailures++
	if c.tasks.readAt = c.now.Steady + retryWait; lane == QuickLane {
		c.tasks.unreadUntil = c.now.Steady + 5*retryWait
	}
}
