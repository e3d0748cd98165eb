package scenarios

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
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
	*bench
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
func (b *bench) seedCloses(length time.Duration) seed.Plan {
	const stagger = time.Second / eventlog.Partitions
	rules := must.Get(domain.PresetFixed.Rules(domain.Overrides{}))
	return b.seed(seed.Plan{Auctions: int(length / stagger), Rules: &rules, EndsAt: time.Now(), Stagger: stagger}).Plan
}

func (b *bench) bystanders(open auctions, closing seed.Plan) *bystanders {
	patient := *b
	patient.patient = true
	o := &bystanders{bench: &patient, crowd: b.crowd(open), closing: closing, receiver: newReceiver()}
	o.crowd.unanswered[key([]byte(asideKey))] = true
	o.keys = must.Get(auth.OpenKeys(b.Context, b.Pool))
	// The probes' endpoint also wants what the large work causes, so a probe has that backlog ahead of it.
	const types = `["withdrawn","won","lost","bid_voided","lead_regained"]`
	b.post("/v1/webhooks", `{"url":"`+o.receiver.URL+`/probe","types":`+types+`}`)
	o.bids = b.dial(o.crowd.atRate(float64(max(50, b.scaled(1000)))))
	o.bids.send(b.Context, b.length()/4)
	b.awaitCloses(time.Now())
	b.catchUp()
	return o
}

func (o *bystanders) close() {
	o.bids.Close()
	o.receiver.Close()
}

// during runs one phase, and returns how long its work took.
func (o *bystanders) during(name string, work func()) time.Duration {
	const countOutages = `SELECT count(*) FROM outages`
	outages := query[int64](o.bench, countOutages)
	p, peakBefore := &phase{name: name, began: time.Now()}, o.Memory().Peak
	before := o.CPU()
	together(o.Context,
		func(context.Context) {
			work()
			p.took = time.Since(p.began)
			o.catchUp()
			o.sleep(time.Second - time.Since(p.began)) // so that every partition has a close
		},
		func(ctx context.Context) { p.bids = o.bids.send(ctx, time.Hour)[0] },
		repeat(200*time.Millisecond, func() { p.notice = max(p.notice, o.timeNotice()) }),
		repeat(100*time.Millisecond, func() { p.revocation = max(p.revocation, o.timeRevocation()) }),
		repeat(20*time.Millisecond, func() { o.sampleMemory(p) }),
		func(context.Context) { o.profile(o.length()) })
	if peak := o.Memory().Peak; peak > peakBefore { // The kernel's figure misses nothing, but never falls.
		p.memory = peak
	}
	p.ended, p.outages = time.Now(), query[int64](o.bench, countOutages)-outages
	o.phases = append(o.phases, p)
	o.say("%s: %s, and %s with the consumers; %s",
		name, report.Time(p.took), report.Time(p.ended.Sub(p.began)), o.CPU().Since(before))
	return p.took
}

// sampleMemory also keeps, under --profile, the heap as it was near the phase's peak.
func (o *bystanders) sampleMemory(p *phase) {
	const notable = 16 << 20
	now := o.Memory().Now
	if now/notable > p.memory/notable {
		o.saveProfile(fmt.Sprint("heap-", len(o.phases)), "heap")
	}
	p.memory = max(p.memory, now)
}

// timeNotice withdraws an auction, and times that until its bidder's notice has come to the webhook
// and has been read from the inbox.
func (o *bystanders) timeNotice() time.Duration {
	id := o.newAuction(time.Now().Add(time.Hour))
	o.receiver.awaited.Store(&id)
	o.call(rig.Request{
		Method: http.MethodPost, Path: "/v1/auctions/" + id + "/bids",
		Header: http.Header{"Idempotency-Key": {asideKey}},
		Body:   fmt.Sprintf(`{"bidder_id":"probe","amount":%d}`, seed.Amount(0)),
	})

	began := time.Now()
	o.post("/v1/auctions/"+id+"/withdraw", "{}")
	select {
	case <-o.receiver.arrived:
	case <-o.Context.Done():
	case <-time.After(probePatience):
		must.Succeed(errors.New("a notice never came to its webhook"))
	}
	inbox := o.call(rig.Request{Path: "/v1/bidders/probe/notices?limit=1"})
	must.Hold(bytes.Contains(inbox, []byte(id)), "a notice came to the webhook, but not to the inbox")
	return time.Since(began)
}

// timeRevocation revokes a key in the database, as another node would, and times that until it is refused.
func (o *bystanders) timeRevocation() time.Duration {
	name := uuid.NewString()
	secret := o.create("/v1/keys", `{"name":"`+name+`","role":"support"}`).Key
	use := rig.Request{Path: o.crowd.path(0), Header: http.Header{"Authorization": {"Bearer " + secret}}}
	o.call(use)

	began := time.Now()
	must.Get(o.keys.Revoke(o.Context, name))
	for {
		err := o.Call(use, io.Discard)
		if errors.Is(err, rig.Status(http.StatusUnauthorized)) {
			return time.Since(began)
		}
		must.Succeed(err)
		must.Hold(time.Since(began) < probePatience, "a revoked key never stopped working")
		o.sleep(25 * time.Millisecond)
	}
}

// timeCloses finds each phase's latest close, from its deadline to its commit.
func (o *bystanders) timeCloses() {
	last := o.phases[len(o.phases)-1].ended
	lastProbe := o.closing.EndsAt.Add(o.closing.Stagger * time.Duration(o.closing.Auctions))
	must.Hold(last.Before(lastProbe), "the run outlasted the auctions that close meanwhile; is the machine busy?")
	o.awaitCloses(last)
	for commit, record := range o.records(o.crowd.since) {
		closed, ok := record.Event.(*domain.AuctionClosed)
		if !ok {
			continue
		}
		for _, p := range o.phases {
			if due := closed.EndsAt.Time(); due.After(p.began) && due.Before(p.ended) {
				p.close = max(p.close, o.committedAt(commit).Sub(due))
			}
		}
	}
}

// summarize writes a row for each phase, and holds the worst of each column to its target.
func (o *bystanders) summarize() {
	o.timeCloses()
	o.crowd.audit()
	header := []string{
		"During", "It took", "Bids' p99", "Slowest bid", "Latest close", "Slowest notice",
		"Revocation", "Outages", "Peak memory",
	}
	worst, p99, throughout := phase{}, time.Duration(0), load.NewHistogram()
	for _, p := range o.phases {
		latency := p.bids.Latency
		o.report.Row(header, p.name, p.took, latency.Percentile(99), latency.Percentile(100),
			p.close, p.notice, p.revocation, report.Count(p.outages), report.Bytes(p.memory))
		throughout.Merge(latency)
		p99 = max(p99, latency.Percentile(99))
		worst.close, worst.notice = max(worst.close, p.close), max(worst.notice, p.notice)
		worst.revocation, worst.memory = max(worst.revocation, p.revocation), max(worst.memory, p.memory)
		worst.outages, worst.bids.shed = worst.outages+p.outages, worst.bids.shed+p.bids.shed
	}
	o.atMost("bids' p99, over the whole run", throughout.Percentile(99), 50*time.Millisecond)
	o.atMost("bids' p99, in the worst phase", p99, 50*time.Millisecond)
	o.atMost("the slowest bid", throughout.Percentile(100), 250*time.Millisecond)
	report.AtMost(o.report, "bids turned away", report.Count(worst.bids.shed), 0)
	o.atMost("the latest close", worst.close, 250*time.Millisecond)
	o.atMost("the slowest unrelated notice, to its webhook and inbox", worst.notice, time.Second)
	o.atMost("a revoked key worked for", worst.revocation, 2*time.Second)
	report.AtMost(o.report, "outages stored", report.Count(worst.outages), 0)
	report.AtMost(o.report, "the node's peak memory", report.Bytes(worst.memory), memoryCap)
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
