// Package core decides the commands of one node's partitions. It is a state machine with no I/O,
// goroutine or clock of its own, so the same inputs always give the same outputs.
//
// In come jobs, finished tasks and the present Moment. Out go answers, and tasks for the Store:
// groups to commit, streams to load. The commands package is the shell that runs those tasks against
// PostgreSQL, and the simulator runs them against a model. The rules themselves are the domain's.
//
// A job is in one of three places. It waits (wait.go), or it has been decided into the open group,
// or that group is being committed (commit.go). Then it is answered.
package core

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// Config is what a Core needs. The functions must not block, and tasks may call Blocked and Secret.
type Config struct {
	Self       uuid.UUID
	Blocked    func(bidderID string) bool             // as of the Moment's view, or later
	Watermarks func(*cluster.View) cluster.Watermarks // of all the nodes in that view
	Secret     func() domain.Digest                   // for a new stream

	CacheBytes  int // for the state of streams
	FilterBytes int // for the filter of idempotency keys; 32 MiB by default
	SliceEvents int // the most that a large command adds to one group; 128 by default
}

// A Moment is what the core may know of the time and the cluster.
type Moment struct {
	Now      domain.Instant // on the auctions' clock
	Database domain.Instant // on the database's, which a test's leap does not move
	Steady   time.Duration  // on a clock that is never set

	View      *cluster.View
	Admits    bool           // the node may stamp requests
	Connected bool           // the database has answered lately
	StoppedAt domain.Instant // when the node stopped admitting commands for good, or 0
}

// Output is what the shell must do. It is valid until the next call to the core.
type Output struct {
	Tasks    []*Task
	Answered []*Job
	Adopted  []*Job // their tickets can be dropped: see adopt
	Foreign  []*Job // they were not decided, and belong to another node
	Reports  []Report
}

// A Report tells the operator of trouble.
type Report struct {
	Kind   ReportKind
	Stream uuid.UUID
	Err    error
}

// A ReportKind is worded for the log.
type ReportKind string

// The kinds of report.
const (
	Redeciding    ReportKind = "deciding a group again"
	Disconnected  ReportKind = "the commit path failed; taking a new epoch"
	Unreadable    ReportKind = "cannot read the event log"
	OutageStored  ReportKind = "stored an outage: this node could not take bids"
	DamagedStream ReportKind = "a stream is damaged and takes no commands"
	FaultyCommand ReportKind = "a command cannot be carried out"
)

// A Standing is how the core is doing.
type Standing struct {
	Owned   eventlog.PartitionSet
	Working bool // the commit path works
	Delayed bool // commands wait longer than longestDelay for their turn
	Swamped bool // more timers have come than one group takes
	Parked  bool // a job is waiting for a watermark

	ServedUntil domain.Instant // bids were possible, and none is held here, up to this instant
	SeenCommit  int64          // all that is still to be committed respects the blocks up to this outbox number
}

// A phase says what the core may do.
type phase int

const (
	offline   phase = iota // it has no lease, or cannot tell what became of a commit
	resuming               // it has dropped all that was uncommitted, and must learn what is staged
	reporting              // it must store an outage before it decides anything
	running
)

// A Core is not safe for concurrent use.
type Core struct {
	config   Config
	now      Moment
	marks    *cluster.Watermarks // read at most once for each Moment
	out      Output
	standing Standing
	phase    phase

	outages     [eventlog.Partitions]domain.Outages
	outagesRead int   // from the view
	passes      int64 // over the waiting jobs

	// Each of these has a file of its own.
	tasks    tasks
	memory   *memory
	filter   *keyFilter
	waiting  waiting
	commits  commits
	handOver handOver
	timers   timers
	proof    proof
}

// New returns a core that owns nothing yet.
func New(config Config, now Moment) *Core {
	config.FilterBytes, config.SliceEvents = cmp.Or(config.FilterBytes, 32<<20), cmp.Or(config.SliceEvents, 128)
	c := &Core{config: config, now: now, filter: newKeyFilter(config.FilterBytes)}
	c.memory, c.commits.open, c.proof = c.newMemory(), &group{serial: 1}, c.proofNow()
	return c
}

// Step takes new jobs, and does all that can be done now. Call it when jobs have come, after
// Finish, and when Sleep says so.
func (c *Core) Step(now Moment, jobs []*Job) *Output {
	c.observe(now)
	c.filter.renewIfFull()
	c.retry()
	c.takeTimers()
	for _, j := range jobs {
		c.attempt(j)
	}
	if c.phase == running {
		c.memory.ask(c)
		c.fetchTimers()
	}
	c.write()
	c.memory.trim(c.commits.oldest())
	if c.commits.commands()+len(c.waiting.jobs) == 0 {
		c.standing.Delayed = false // while new commands are turned away, none would come to show it
	}
	return &c.out
}

// Finish takes a task that has run. It decides nothing, so that the next commit starts at once.
func (c *Core) Finish(now Moment, task *Task) *Output {
	c.observe(now)
	c.tasks.running[task.Lane]--
	c.waiting.stirred = true
	task.then(task.err)
	if len(c.commits.open.jobs) >= WorthWaking {
		c.write()
	}
	return &c.out
}

// Stop fails every job. No task may be running.
func (c *Core) Stop(now Moment) *Output {
	c.observe(now)
	c.reset(offline)
	c.standing.Working = false
	c.giveUp(func(*Job) bool { return true })
	return &c.out
}

func (c *Core) observe(now Moment) {
	c.waiting.stirred = c.waiting.stirred || now.View != c.now.View
	c.now, c.marks = now, nil
	c.out = Output{emptied(c.out.Tasks), emptied(c.out.Answered), emptied(c.out.Adopted), emptied(c.out.Foreign), nil}
	for ; c.outagesRead < len(now.View.Outages); c.outagesRead++ {
		outage := &now.View.Outages[c.outagesRead]
		for partition := range c.outages {
			if outage.Partitions.Has(partition) {
				c.outages[partition].Add(outage.Outage)
			}
		}
	}
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// Standing returns how the core is doing.
func (c *Core) Standing() Standing { return c.standing }

// Sleep returns how long the next Step can wait if no job comes and no task finishes.
func (c *Core) Sleep() time.Duration {
	if c.phase == running && (c.waiting.stirred || c.timersToTake() > 0) {
		return 0
	}
	return c.retryInterval()
}

// Idle reports whether a job would have the core, and the next commit, to itself.
func (c *Core) Idle() bool {
	return c.phase == running && c.standing.Working && !c.Writing() && c.commits.flown <= 1 &&
		c.commits.open.empty() && len(c.waiting.jobs)+len(c.timers.due) == 0
}

func (c *Core) owns(stream uuid.UUID) bool { return c.standing.Owned.Has(eventlog.PartitionOf(stream)) }

func (c *Core) report(kind ReportKind, stream uuid.UUID, err error) {
	c.out.Reports = append(c.out.Reports, Report{kind, stream, err})
}
