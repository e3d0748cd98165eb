package scenarios

import (
	"bytes"
	"slices"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/domain"
)

var watchersScenario = scenario{name: "watchers", run: watchers,
	about: "10,000 WebSocket watchers of one auction. A push is timed from the decision of the oldest bid that it is news of, which is before that bid's commit."}

// shortestWatch spans ten updates.
const shortestWatch = 2 * time.Second

func watchers(b *bench) {
	busy, busyDelays, memory := b.watch(b.scaled(10_000), func(c *crowd) load.Job { return c.atRate(float64(b.scaled(5000))) })
	quiet, quietDelays, _ := b.watch(10, func(c *crowd) load.Job {
		job := c.singles(1)
		job.Think = func() time.Duration { return 250 * time.Millisecond }
		return job
	})
	b.report.Table(runHeader, busy.sharedRow("Bids, with 10,000 watchers"), quiet.sharedRow("Bids after a quiet spell, with 10"))
	b.atMost("bid to watcher, p99", busyDelays.Percentile(99), 500*time.Millisecond)
	b.servedWithin("bids", busy, 200*time.Millisecond)
	report.AtMost(b.report, "server's resident memory for a watcher", memory.resident, 20e3)
	report.AtMost(b.report, "heap and stacks for a watcher, after a collection", memory.live, 20e3)
	b.atMost("bid to watcher after a quiet spell, p99", quietDelays.Percentile(99), 50*time.Millisecond)
	b.comparePushes()
}

type footprint struct{ resident, live report.Bytes }

func (s *site) footprint() footprint {
	return footprint{report.Bytes(s.Servers[0].Memory().Now), report.Bytes(must(s.Servers[0].LiveMemory(s.b.ctx)))}
}

// watch returns the bids' run, how late the watchers heard, and the memory that each took.
func (b *bench) watch(count int, bidding workload) (run, load.Histogram, footprint) {
	s := b.emptySite()
	defer s.close()
	crowd := s.start(hotPlan())
	s.measure(b.length()/2, bidding(crowd)) // what bidding takes is not the watchers' memory
	before := s.footprint()

	hall, job := s.audience(crowd.auctions, count)
	d := s.dial(bidding(crowd), job)
	defer d.Close()
	d.send(b.ctx, b.length()/4)
	began := domain.InstantOf(time.Now())
	bids := d.measure(b.ctx, max(2*b.length(), shortestWatch))[0]
	after, each := s.footprint(), report.Bytes(count)
	memory := footprint{(after.resident - before.resident) / each, (after.live - before.live) / each}

	var accepted []acceptance
	for _, record := range s.records(crowd.since) {
		if _, placed := record.Event.(*domain.BidPlaced); placed {
			accepted = append(accepted, acceptance{record.Sequence, record.Time})
		}
	}
	crowd.audit()
	expect(slices.Min(hall.seen) > 1, "a watcher heard of no bid")
	return bids, hall.delays(accepted, began), memory
}

// comparePushes bids just often enough to fill every tick, so nearly all CPU goes on pushes.
func (b *bench) comparePushes() {
	count := b.scaled(10_000)
	var update []byte
	ours := &side{name: "Outcry's pushes", run: func(s *site) run {
		crowd := s.start(hotPlan())
		hall, job := s.audience(crowd.auctions, count)
		r := s.measure(max(b.length(), shortestWatch), job, crowd.atRate(20))[0]
		update = hall.update
		return r
	}}
	bare := &side{name: "A bare write loop", isRival: true, run: func(s *site) run {
		must(s.Rival(b.ctx, "bare", "--body", string(update)))
		_, job := s.audience(unstored(hotPlan()), count)
		return s.measure(max(b.length(), shortestWatch), job)[0]
	}}
	b.compare(ours, bare)
	if !b.Alone && bare.median().cpu != (rig.CPU{}) {
		perCPUSecond := func(r run) float64 { return float64(r.done) / r.cpu.Servers.Seconds() }
		b.report.Text("Pushes for a second of server CPU: " + report.Count(perCPUSecond(ours.median())).String() +
			", and " + report.Count(perCPUSecond(bare.median())).String() + " from the bare loop.")
		report.AtLeast(b.report, "pushes for a CPU-second, to the bare loop's", ratio(ours, bare, perCPUSecond), 0.8)
	}
}

// An audience listens, and checks that no watcher's sequence goes back.
type audience struct {
	counts
	seen   []int64 // by watcher
	pushes []push
	update []byte // a sample
}

// A push took a watcher on from a sequence.
type push struct {
	from int64
	at   domain.Instant
}

type acceptance struct {
	sequence int64
	at       domain.Instant
}

func (s *site) audience(a auctions, count int) (*audience, load.Job) {
	hall := &audience{seen: make([]int64, count)}
	return hall, load.Job{
		Ports: s.Ports(), Connections: count, Script: hall, Listen: true,
		Socket: func(n int) (string, string) { return a.path(0) + "/watch", visitor(n) },
	}
}

func (*audience) Request(b []byte, _ int) []byte { return b }

func (a *audience) Reply(conn, _ int, message []byte) bool {
	sequence := load.Number(message, `"sequence":`)
	if sequence < max(1, a.seen[conn]) {
		a.unexpected(0, message)
	}
	if bytes.HasPrefix(message, []byte(`{"type":"update"`)) {
		a.done++
		a.pushes = append(a.pushes, push{a.seen[conn], domain.InstantOf(time.Now())})
		if conn == 0 {
			a.update = append(a.update[:0], message...)
		}
	}
	a.seen[conn] = sequence
	return false
}

func (a *audience) delays(accepted []acceptance, since domain.Instant) load.Histogram {
	delays := load.NewHistogram()
	for _, p := range a.pushes {
		i, _ := slices.BinarySearchFunc(accepted, p.from+1, func(a acceptance, sequence int64) int { return int(a.sequence - sequence) })
		if i < len(accepted) && accepted[i].at >= since {
			delays.Add(p.at.Sub(accepted[i].at))
		}
	}
	expect(delays.Count() > 0, "no push was timed")
	return delays
}
