package scenarios

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
)

// bystanders are the callers whom another's large work must not delay. They bid, wait for
// closes and notices, and revoke keys, and keep the worst that they met in each phase.
type bystanders struct {
	*site
	crowd    *crowd
	bids     *driver
	closing  seed.Plan
	receiver *receiver
	keys     *auth.Keys
	phases   []*phase
}

// A phase lasts from the start of some work until the consumers have handled all that it committed.
type phase struct {
	name                      string
	began, ended              time.Time
	took                      time.Duration // the work itself
	bids                      run
	close, notice, revocation time.Duration
	outages, memory           int64
}

const (
	probePatience = 2 * time.Minute
	// asideKey is the idempotency key of every bid that is not the crowd's, which its audit passes over.
	asideKey = "00000000-0000-4000-8000-000000000000"
)

// seedCloses stores auctions of which one closes in each partition every second, for the given time.
func (s *site) seedCloses(length time.Duration) seed.Plan {
	const stagger = time.Second / eventlog.Partitions
	rules := must(domain.PresetFixed.Rules(domain.Overrides{}))
	return s.seed(seed.Plan{Auctions: int(length / stagger), Rules: &rules, EndsAt: time.Now(), Stagger: stagger}).Plan
}

func (s *site) bystanders(open auctions, closing seed.Plan) *bystanders {
	o := &bystanders{site: &site{s.Site, s.b, true}, crowd: s.crowd(open), closing: closing, receiver: newReceiver()}
	o.crowd.unanswered[key([]byte(asideKey))] = true
	o.keys = must(auth.OpenKeys(s.b.ctx, s.Pool))
	// The probes' endpoint also wants what the large work causes, so a probe has that backlog ahead of it.
	const types = `["withdrawn","won","lost","bid_voided","lead_regained"]`
	s.post("/v1/webhooks", `{"url":"`+o.receiver.URL+`/probe","types":`+types+`}`, "id")
	o.bids = s.dial(o.crowd.atRate(float64(max(50, s.b.scaled(1000)))))
	o.bids.send(s.b.ctx, s.b.length()/4)
	s.awaitCloses(time.Now())
	s.catchUp()
	return o
}

func (o *bystanders) close() {
	o.bids.Close()
	o.receiver.Close()
}

// during runs one phase, and returns how long its work took.
func (o *bystanders) during(name string, work func()) time.Duration {
	const countOutages = `SELECT count(*) FROM outages`
	server, outages := o.Servers[0], o.number(countOutages)
	p, peakBefore := &phase{name: name, began: time.Now()}, server.Memory().Peak
	before := o.CPU()
	together(o.b.ctx,
		func(context.Context) {
			work()
			p.took = time.Since(p.began)
			o.catchUp()
			o.b.sleep(time.Second - time.Since(p.began)) // so that every partition has a close
		},
		func(ctx context.Context) { p.bids = o.bids.send(ctx, time.Hour)[0] },
		func(ctx context.Context) {
			repeat(ctx, 200*time.Millisecond, func() { p.notice = max(p.notice, o.timeNotice()) })
		},
		func(ctx context.Context) {
			repeat(ctx, 100*time.Millisecond, func() { p.revocation = max(p.revocation, o.timeRevocation()) })
		},
		func(ctx context.Context) {
			repeat(ctx, 20*time.Millisecond, func() { o.sampleMemory(p) })
		},
		func(context.Context) { o.profile(o.b.length()) })
	if peak := server.Memory().Peak; peak > peakBefore { // The kernel's figure misses nothing, but never falls.
		p.memory = peak
	}
	p.ended, p.outages = time.Now(), o.number(countOutages)-outages
	o.phases = append(o.phases, p)
	cpu := o.CPU().Since(before)
	o.b.say("%s: %s, and %s with the consumers; CPU: %s here, %s in the node, %s in PostgreSQL",
		name, report.Time(p.took), report.Time(p.ended.Sub(p.began)),
		report.Time(cpu.Generator), report.Time(cpu.Servers), report.Time(cpu.Postgres))
	return p.took
}

// sampleMemory also keeps, under --profile, the heap as it was near the phase's peak.
func (o *bystanders) sampleMemory(p *phase) {
	const notable = 16 << 20
	now := o.Servers[0].Memory().Now
	if o.b.Profile != "" && now/notable > p.memory/notable {
		name := fmt.Sprintf("%s-heap-%d.pprof", o.b.scenario, len(o.phases))
		file := must(os.Create(filepath.Join(o.b.Profile, name)))
		defer file.Close()
		check(o.Servers[0].HeapProfile(o.b.ctx, file))
	}
	p.memory = max(p.memory, now)
}

// timeNotice withdraws an auction, and times that until its bidder's notice has come to the webhook
// and has been read from the inbox.
func (o *bystanders) timeNotice() time.Duration {
	id := o.newAuction(time.Now().Add(time.Hour))
	_, amount, _ := hotPlan().Bid(0, 0)
	o.receiver.awaited.Store(&id)
	o.call(rig.Request{
		Method: http.MethodPost, Path: "/v1/auctions/" + id + "/bids", Header: http.Header{"Idempotency-Key": {asideKey}},
		Body: fmt.Sprintf(`{"bidder_id":"probe","amount":%d}`, amount),
	})

	began := time.Now()
	o.call(rig.Request{Method: http.MethodPost, Path: "/v1/auctions/" + id + "/withdraw", Body: "{}"})
	select {
	case <-o.receiver.arrived:
	case <-o.b.ctx.Done():
	case <-time.After(probePatience):
		check(errors.New("a notice never came to its webhook"))
	}
	inbox := o.call(rig.Request{Path: "/v1/bidders/probe/notices?limit=1"})
	expect(bytes.Contains(inbox, []byte(id)), "a notice came to the webhook, but not to the inbox")
	return time.Since(began)
}

// timeRevocation revokes a key in the database, as another node would, and times that until it is refused.
func (o *bystanders) timeRevocation() time.Duration {
	name := uuid.NewString()
	secret := o.post("/v1/keys", `{"name":"`+name+`","role":"support"}`, "key")
	use := rig.Request{Path: o.crowd.path(0), Header: http.Header{"Authorization": {"Bearer " + secret}}}
	o.call(use)

	began := time.Now()
	must(o.keys.Revoke(o.b.ctx, name))
	for {
		err := o.Servers[0].Call(o.b.ctx, use, io.Discard)
		if errors.Is(err, rig.Status(http.StatusUnauthorized)) {
			return time.Since(began)
		}
		check(err)
		expect(time.Since(began) < probePatience, "a revoked key never stopped working")
		o.b.sleep(25 * time.Millisecond)
	}
}

// timeCloses finds each phase's latest close, from its deadline to its commit.
func (o *bystanders) timeCloses() {
	last := o.phases[len(o.phases)-1].ended
	lastProbe := o.closing.EndsAt.Add(o.closing.Stagger * time.Duration(o.closing.Auctions))
	expect(last.Before(lastProbe), "the run outlasted the auctions that close meanwhile; is the machine busy?")
	o.awaitCloses(last)
	for commit, record := range o.records(o.crowd.since) {
		closed, ok := record.Event.(*domain.AuctionClosed)
		if !ok {
			continue
		}
		for _, p := range o.phases {
			if due := closed.EndsAt.Time(); due.After(p.began) && due.Before(p.ended) {
				var at time.Time
				check(o.Pool.QueryRow(o.b.ctx, `SELECT committed_at FROM outbox WHERE number = $1`, commit).Scan(&at))
				p.close = max(p.close, at.Sub(due))
			}
		}
	}
}

// report writes a row for each phase, and holds the worst of each column to its target.
func (o *bystanders) report() {
	o.timeCloses()
	o.crowd.audit()
	var (
		rows         [][]string
		worst        phase
		p99, slowest time.Duration
	)
	throughout := load.NewHistogram()
	text := func(d time.Duration) string { return report.Time(d).String() }
	for _, p := range o.phases {
		latency := p.bids.Latency
		throughout.Merge(latency)
		rows = append(rows, []string{
			p.name, text(p.took), text(latency.Percentile(99)), text(latency.Percentile(100)),
			text(p.close), text(p.notice), text(p.revocation),
			report.Count(p.outages).String(), report.Bytes(p.memory).String(),
		})
		p99, slowest = max(p99, latency.Percentile(99)), max(slowest, latency.Percentile(100))
		worst.close, worst.notice = max(worst.close, p.close), max(worst.notice, p.notice)
		worst.revocation, worst.memory = max(worst.revocation, p.revocation), max(worst.memory, p.memory)
		worst.outages, worst.bids.shed = worst.outages+p.outages, worst.bids.shed+p.bids.shed
	}
	b := o.b
	b.report.Table([]string{
		"During", "It took", "Bids' p99", "Slowest bid", "Latest close", "Slowest notice",
		"Revocation", "Outages", "Peak memory",
	}, rows...)
	b.atMost("bids' p99, over the whole run", throughout.Percentile(99), 50*time.Millisecond)
	b.atMost("bids' p99, in the worst phase", p99, 50*time.Millisecond)
	b.atMost("the slowest bid", slowest, 250*time.Millisecond)
	report.AtMost(b.report, "bids turned away", report.Count(worst.bids.shed), 0)
	b.atMost("the latest close", worst.close, 250*time.Millisecond)
	b.atMost("the slowest unrelated notice, to its webhook and inbox", worst.notice, time.Second)
	b.atMost("a revoked key worked for", worst.revocation, 2*time.Second)
	report.AtMost(b.report, "outages stored", report.Count(worst.outages), 0)
	report.AtMost(b.report, "the node's peak memory", report.Bytes(worst.memory), memoryCap)
}

// A receiver accepts every webhook, and tells when one is about the auction that a probe waits for.
type receiver struct {
	*httptest.Server
	awaited atomic.Pointer[string]
	arrived chan struct{}
	others  atomic.Int64 // calls to the endpoints that are not the probes'
}

func newReceiver() *receiver {
	r := &receiver{arrived: make(chan struct{}, 1)}
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, call *http.Request) {
		if call.URL.Path != "/probe" {
			r.others.Add(1)
			return
		}
		body, _ := io.ReadAll(call.Body) // A call that was cut is made again.
		if id := r.awaited.Load(); id != nil && bytes.Contains(body, []byte(*id)) && r.awaited.CompareAndSwap(id, nil) {
			r.arrived <- struct{}{}
		}
	}))
	return r
}
