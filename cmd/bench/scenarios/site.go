package scenarios

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/cmd/bench/seed"
	"outcry/outbox"
	"outcry/projections"
)

// A site is one run's database and servers. Its methods fail the scenario on any error.
type site struct {
	*rig.Site
	b *bench
	// patient has calls wait out a 503, for a scenario that measures such stalls.
	patient bool
}

func (b *bench) emptySite() *site { return &site{Site: must(b.rig.NewSite(b.ctx)), b: b} }

func (s *site) close() { check(s.Close()) }

// auctions are those that a plan made.
type auctions struct {
	seed.Plan
	ids []uuid.UUID
}

func (a auctions) path(i int) string { return "/v1/auctions/" + a.ids[i].String() }

func hotPlan() seed.Plan { return seed.Plan{Auctions: 1, Bidders: 500} }

func (b *bench) spreadPlan() seed.Plan { return seed.Plan{Auctions: b.scaled(10_000), Bidders: 15} }

// seed stores a plan's auctions. No node may be running.
func (s *site) seed(plan seed.Plan) auctions {
	if s.Log == nil {
		check(s.Migrate(s.b.ctx))
	}
	defer s.timed(fmt.Sprintf("seeding %s auctions with %s bids each", report.Count(plan.Auctions), report.Count(plan.Bids)))()
	return auctions{plan, must(seed.Write(s.b.ctx, s.Pool, s.Log, plan))}
}

// serve starts a node and waits until its projections hold all that was seeded.
func (s *site) serve(flags ...string) *rig.Server {
	server := must(s.Serve(s.b.ctx, flags...))
	defer s.timed("projecting")()
	s.catchUp()
	return server
}

// timed tells of a piece of set-up that turns out to be slow. Call its result at the end.
func (s *site) timed(what string) (done func()) {
	began, before := time.Now(), s.CPU()
	notice := time.AfterFunc(2*time.Second, func() { s.b.say("%s", what) })
	return func() {
		if cpu := s.CPU().Since(before); !notice.Stop() {
			s.b.say("that took %s; CPU: %s here, %s in servers, %s in PostgreSQL",
				report.Time(time.Since(began)), report.Time(cpu.Generator), report.Time(cpu.Servers), report.Time(cpu.Postgres))
		}
	}
}

// start seeds a plan, starts a node, and returns a crowd to bid there.
func (s *site) start(plan seed.Plan, flags ...string) *crowd {
	seeded := s.seed(plan)
	s.serve(flags...)
	return s.crowd(seeded)
}

// slowest returns the lag of the consumer that is furthest behind.
func (s *site) slowest() outbox.Lag {
	lags := must(outbox.Lags(s.b.ctx, s.Pool))
	if !slices.ContainsFunc(lags, func(l outbox.Lag) bool { return l.Consumer == projections.ConsumerName }) {
		return outbox.Lag{Consumer: projections.ConsumerName, Position: -1} // it has yet to start
	}
	return slices.MinFunc(lags, func(a, b outbox.Lag) int { return cmp.Compare(a.Position, b.Position) })
}

// catchUp returns how long the consumers took to handle what is committed now.
func (s *site) catchUp() time.Duration {
	const stall, reminder = time.Minute, 15 * time.Second
	began, last := time.Now(), must(s.Log.LastCommit(s.b.ctx))
	moved, said, position := began, began, int64(-1)
	for lag := s.slowest(); lag.Position < last; lag = s.slowest() {
		if lag.Position > position {
			moved, position = time.Now(), lag.Position
		}
		expect(time.Since(moved) < stall, "the slowest consumer (%s) is stuck at commit %d of %d", lag.Consumer, position, last)
		if time.Since(said) > reminder {
			said = time.Now()
			s.b.say("waiting for %s: commit %d of %d", lag.Consumer, position, last)
		}
		s.b.sleep(min(5*time.Millisecond+time.Since(began)/50, time.Second))
	}
	return time.Since(began)
}

// call makes one request of the first server, with the admin key.
func (s *site) call(r rig.Request) []byte {
	var body bytes.Buffer
	err := s.Servers[0].Call(s.b.ctx, r, &body)
	for tries := 0; s.patient && tries < 100 && errors.Is(err, rig.Status(http.StatusServiceUnavailable)); tries++ {
		s.b.sleep(100 * time.Millisecond)
		err = s.Servers[0].Call(s.b.ctx, r, &body)
	}
	check(err)
	return body.Bytes()
}

// post returns one text field of the reply.
func (s *site) post(path, body, field string) string {
	var reply map[string]any
	check(json.Unmarshal(s.call(rig.Request{Method: http.MethodPost, Path: path, Body: body}), &reply))
	value, found := reply[field].(string)
	expect(found, "the reply to POST %s has no %s", path, field)
	return value
}

func (s *site) token(bidder int) string {
	return s.post("/v1/tokens", `{"bidder_id":"`+seed.Bidder(bidder)+`"}`, "token")
}

// time returns how long one request took, with the whole of its reply.
func (s *site) time(r rig.Request) time.Duration {
	began := time.Now()
	check(s.Servers[0].Call(s.b.ctx, r, io.Discard))
	return time.Since(began)
}

// timeReads adds a target for each path: the median of a few reads, the first of them cold.
func (s *site) timeReads(limit time.Duration, paths ...string) { s.timeReadsWith(nil, limit, paths...) }

func (s *site) timeReadsWith(header http.Header, limit time.Duration, paths ...string) {
	for _, path := range paths {
		times := make([]time.Duration, 5)
		for i := range times {
			times[i] = s.time(rig.Request{Path: path, Header: header})
		}
		s.b.atMost("`GET "+withoutIDs(path)+"`", median(times), limit)
	}
}

// number returns the single value of a query.
func (s *site) number(query string, args ...any) (n int64) {
	check(s.Pool.QueryRow(s.b.ctx, query, args...).Scan(&n))
	return n
}

func (s *site) command(args ...string) rig.Finished { return must(s.Command(s.b.ctx, nil, args...)) }
