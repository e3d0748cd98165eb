//go:build slow

package faults

import (
	"math/rand/v2"
	"sync"
	"syscall"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/eventlog"
	"outcry/internal/testing/outcrytest"
)

// An injector breaks one thing at a time, and mends it.
type injector struct {
	*crowd
	random   *rand.Rand
	leakTime time.Duration // for which a commit that the standby lacks is left visible
	probes   []uuid.UUID   // a long auction in each partition
}

// A fault returns how long the cluster took to decide bids in every partition again.
type fault struct {
	name   string
	inject func(in *injector, victim, witness *member) time.Duration
}

var failovers = []fault{
	{"promotion (from the primary's death)", (*injector).promote},
	{"promotion of a standby that was cut off", (*injector).promoteCutStandby},
	{"the database goes back in time", (*injector).goBack},
}

var allFaults = append([]fault{
	{"kill -9", (*injector).kill},
	{"SIGSTOP past the lease", (*injector).freeze},
	{"SIGSTOP in mid-commit", (*injector).freezeInCommit},
	{"node cut from the database", (*injector).cutDatabase},
	{"node cut from the others (from the mending)", (*injector).cutNode},
	{"dropped COMMIT reply", (*injector).dropReply},
	{"database crash (from its restart)", (*injector).crashDatabase},
	{"step of the database's clock", (*injector).stepClock},
	{"SIGTERM and restart", (*injector).restart},
}, failovers...)

func newInjector(c *crowd, seed uint64) *injector {
	in := &injector{crowd: c, random: rand.New(rand.NewPCG(seed, 3)), leakTime: 700 * time.Millisecond}
	var mu sync.Mutex
	var makers sync.WaitGroup
	var covered eventlog.PartitionSet
	for range 16 {
		makers.Go(func() {
			for done := false; !done && c.t.Context().Err() == nil; {
				id, made := create(c.nodes[0].client, outcrytest.JSON{"ends_at": c.in(24 * time.Hour)})
				mu.Lock()
				if partition := eventlog.PartitionOf(id); made && !covered.Has(partition) {
					covered, in.probes = covered.With(partition), append(in.probes, id)
				}
				done = covered == eventlog.AllPartitions
				mu.Unlock()
			}
		})
	}
	makers.Wait()
	return in
}

func (in *injector) run(f fault) time.Duration {
	order := in.random.Perm(len(in.nodes))
	took := f.inject(in, in.nodes[order[0]], in.nodes[order[1]])
	in.awaitWhole()
	in.recovery(in.nodes[order[0]], time.Now())
	in.linger(300 * time.Millisecond)
	return took
}

// pause lets real time pass. How long a fault lasts, and how long the load goes on beside it, is the suite's stimulus;
// no check waits this way.
func pause(d time.Duration) { time.Sleep(d) } //nolint:forbidigo // The delay is the stimulus.

func (in *injector) linger(most time.Duration) {
	pause(time.Duration(in.random.Int64N(int64(most))))
}

// recovery bids through a node until every partition has answered, and returns the time since.
func (in *injector) recovery(through *member, since time.Time) time.Duration {
	var open []*bid
	for _, id := range in.probes {
		open = append(open, &bid{AuctionID: id, BidderID: "probe", IdempotencyKey: uuid.NewString(), MaxAmount: 1})
	}
	outcrytest.Eventually(in.t, "every partition takes bids", func() bool {
		var unanswered []*bid
		for i, answer := range in.tryAt(through.client, open) {
			if answer.Sequence == 0 {
				unanswered = append(unanswered, open[i])
			}
		}
		open = unanswered
		return len(open) == 0
	})
	return time.Since(since)
}

func (in *injector) kill(victim, witness *member) time.Duration {
	began := time.Now()
	victim.process.Kill()
	took := in.recovery(witness, began)
	victim.process = victim.process.Restart()
	return took
}

func (in *injector) freeze(victim, witness *member) time.Duration {
	victim.process.Signal(syscall.SIGSTOP)
	defer victim.process.Signal(syscall.SIGCONT)
	defer in.linger(time.Second)
	return in.recovery(witness, time.Now())
}

// spring sets a trap for the victim's commits, and goes on with bait until it has sprung.
func (in *injector) spring(victim *member, t *trap, bait func()) {
	t.sprung = make(chan struct{})
	victim.outbound[in.primary].trap.Store(t)
	for giveUp := time.After(outcrytest.Patience); ; in.workers.Go(bait) {
		select {
		case <-t.sprung:
			return
		case <-time.After(50 * time.Millisecond):
		case <-giveUp:
			require.FailNow(in.t, "the node committed nothing with the trap's mark")
		}
	}
}

// delayCommit lets a commit arrive after its node has been replaced. It starts a stream,
// so the version check has nothing against it and only the fence can stop it.
func (in *injector) delayCommit(victim, witness *member) time.Duration {
	replaced := make(chan struct{})
	arrive := sync.OnceFunc(func() { close(replaced) })
	defer arrive()
	in.spring(victim, &trap{mark: "Delayed", before: func() { <-replaced }}, func() {
		_, _ = witness.client.Try("POST", "/v1/auctions", outcrytest.JSON{
			"title": "Delayed", "seller_id": "seller", "starting_price": 100, "ends_at": in.in(time.Hour),
		})
	})
	victim.process.Signal(syscall.SIGSTOP)
	defer victim.process.Signal(syscall.SIGCONT)
	took := in.recovery(witness, time.Now())
	arrive()
	pause(200 * time.Millisecond) // for it to reach the database before its node wakes and hangs up
	return took
}

func (in *injector) freezeInCommit(victim, witness *member) time.Duration {
	thawed := make(chan struct{})
	defer close(thawed)
	in.spring(victim, &trap{mark: "bidder-", beforeSync: func() { <-thawed }}, func() {})
	return in.freeze(victim, witness)
}

func (in *injector) dropReply(victim, witness *member) time.Duration {
	in.spring(victim, &trap{mark: "bidder-", dropReply: true}, func() {})
	return in.recovery(witness, time.Now())
}

func (in *injector) cutDatabase(victim, witness *member) time.Duration {
	for _, l := range victim.outbound {
		mend := l.cut()
		defer mend()
	}
	defer in.linger(time.Second)
	return in.recovery(witness, time.Now())
}

func (in *injector) cutNode(victim, witness *member) time.Duration {
	mend := victim.inbound.cut()
	pause(time.Second)
	if in.linger(2 * time.Second); in.random.IntN(8) == 0 {
		pause(8 * time.Second) // past the time for which bids are held
	}
	mend()
	return in.recovery(witness, time.Now())
}

func (in *injector) crashDatabase(_, witness *member) time.Duration {
	primary := in.databases[in.primary]
	require.NoError(in.t, primary.Kill())
	in.linger(4 * time.Second)
	began := time.Now()
	require.NoError(in.t, primary.Resume(in.t.Context()))
	return in.recovery(witness, began)
}

func (in *injector) stepClock(_, witness *member) time.Duration {
	step := time.Duration(in.random.Int64N(6000)-2000) * time.Millisecond
	in.exec(`UPDATE rig.skew SET amount = amount + $1`, step)
	in.skew.Add(int64(step))
	defer pause(time.Second)
	return in.recovery(witness, time.Now())
}

func (in *injector) restart(victim, witness *member) time.Duration {
	victim.avoid.Store(true)
	defer victim.avoid.Store(false)
	began := time.Now()
	victim.process.Signal(syscall.SIGTERM)
	took := in.recovery(witness, began)
	victim.process.Wait()
	victim.process = victim.process.Restart()
	return took
}
