package scenarios

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/domain"
)

// shortestWatch spans ten updates.
const shortestWatch = 2 * time.Second

func watchers(b *bench) {
	b.Run(func() {
		flood := func(c *crowd) load.Job { return c.atRate(float64(b.scaled(5000))) }
		bids, delays, memory := b.watch(b.scaled(10_000), flood)
		b.showShared("Bids, with 10,000 watchers", bids)
		b.atMost("bid to watcher, p99", delays.Percentile(99), 500*time.Millisecond)
		b.servedWithin("bids", bids, 200*time.Millisecond)
		report.AtMost(b.report, "server's resident memory for a watcher", memory.resident, 20e3)
		report.AtMost(b.report, "heap and stacks for a watcher, after a collection", memory.live, 20e3)
	})
	b.Run(func() {
		bids, delays, _ := b.watch(10, func(c *crowd) load.Job {
			job := c.singles(1)
			job.Think = func() time.Duration { return 250 * time.Millisecond }
			return job
		})
		b.showShared("Bids after a quiet spell, with 10", bids)
		b.atMost("bid to watcher after a quiet spell, p99", delays.Percentile(99), 50*time.Millisecond)
	})
	b.comparePushes()
}

type footprint struct{ resident, live report.Bytes }

// footprint has the node collect its garbage, after reading its resident memory.
func (b *bench) footprint() footprint {
	resident := b.Memory().Now
	var heap bytes.Buffer
	b.Pprof("heap?gc=1&debug=1", &heap)
	live := load.Number(heap.Bytes(), "# HeapAlloc = ") + load.Number(heap.Bytes(), "# Stack = ")
	return footprint{report.Bytes(resident), report.Bytes(live)}
}

// watch returns the bids' run, how late the watchers heard, and the memory that each took.
func (b *bench) watch(count int, bidding workload) (run, load.Histogram, footprint) {
	crowd := b.start(hotPlan())
	b.measure(b.length()/2, bidding(crowd)) // what bidding takes is not the watchers' memory
	before := b.footprint()

	hall, job := b.audience(crowd.auctions, count)
	d := b.dial(bidding(crowd), job)
	defer d.Close()
	d.send(b.Context, b.length()/4)
	began := domain.InstantOf(time.Now())
	bids := d.measure(b.Context, max(2*b.length(), shortestWatch))[0]
	after, each := b.footprint(), report.Bytes(count)
	memory := footprint{(after.resident - before.resident) / each, (after.live - before.live) / each}

	var accepted []moment
	for _, record := range b.records(crowd.since) {
		if _, placed := record.Event.(*domain.BidPlaced); placed {
			accepted = append(accepted, moment{record.Sequence, record.Time})
		}
	}
	crowd.audit()
	must.Hold(slices.Min(hall.seen) > 1, "a watcher heard of no bid")
	return bids, hall.delays(accepted, began), memory
}

// comparePushes bids just often enough to fill every tick, so nearly all CPU goes on pushes.
func (b *bench) comparePushes() {
	count := b.scaled(10_000)
	var update []byte
	ours := &side{name: "Outcry's pushes", run: func() run {
		crowd := b.start(hotPlan())
		hall, job := b.audience(crowd.auctions, count)
		r := b.measure(max(b.length(), shortestWatch), job, crowd.atRate(20))[0]
		update = hall.update
		return r
	}}
	bare := &side{name: "A bare write loop", isRival: true, run: func() run {
		b.Rival("bare", "--body", string(update))
		_, job := b.audience(unstored(hotPlan()), count)
		return b.measure(max(b.length(), shortestWatch), job)[0]
	}}
	b.compare(ours, bare)
	if !b.Alone && bare.median().cpu != (rig.CPU{}) {
		perCPUSecond := func(r run) float64 { return float64(r.done) / r.cpu.Servers.Seconds() }
		b.report.Text(fmt.Sprintf("Pushes for a second of server CPU: %s, and %s from the bare loop.",
			report.Count(perCPUSecond(ours.median())), report.Count(perCPUSecond(bare.median()))))
		report.AtLeast(b.report, "pushes for a CPU-second, to the bare loop's", ratio(ours, bare, perCPUSecond), 0.8)
	}
}

// An audience listens, and checks that no watcher's sequence goes back.
type audience struct {
	counts
	seen   []int64  // by watcher
	pushes []moment // each with the first sequence that was news to its watcher
	update []byte   // a sample
}

// A moment is when the event of a sequence was decided, or was pushed to a watcher.
type moment struct {
	sequence int64
	at       domain.Instant
}

func (b *bench) audience(a auctions, count int) (*audience, load.Job) {
	hall := &audience{seen: make([]int64, count)}
	return hall, load.Job{
		Ports: b.Ports, Connections: count, Script: hall, Listen: true,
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
		a.pushes = append(a.pushes, moment{a.seen[conn] + 1, domain.InstantOf(time.Now())})
		if conn == 0 {
			a.update = append(a.update[:0], message...)
		}
	}
	a.seen[conn] = sequence
	return false
}

func (a *audience) delays(accepted []moment, since domain.Instant) load.Histogram {
	delays := load.NewHistogram()
	for _, p := range a.pushes {
		i, _ := slices.BinarySearchFunc(accepted, p, func(x, y moment) int { return int(x.sequence - y.sequence) })
		if i < len(accepted) && accepted[i].at >= since {
			delays.Add(p.at.Sub(accepted[i].at))
		}
	}
	must.Hold(delays.Count() > 0, "no push was timed")
	return delays
}
