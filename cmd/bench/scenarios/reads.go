package scenarios

import (
	"fmt"
	"math/rand/v2"
	"net/http"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/rig"
)

var readsScenario = scenario{name: "reads", run: reads,
	about: "Anonymous `GET /v1/auctions/{id}` on 256 connections, beside gin sending the same bytes from memory."}

func reads(b *bench) {
	plan := hotPlan()
	plan.Bids = 1000
	var reply []byte
	ours := &side{name: "Outcry", run: func(s *site) run {
		a := s.start(plan).auctions
		reply = s.call(rig.Request{Path: a.path(0), Header: anonymous})
		return s.measure(b.length(), s.readers(a))[0]
	}}
	bare := &side{name: "gin, no database", isRival: true, run: func(s *site) run {
		must(s.Rival(b.ctx, "bare", "--body", string(reply)))
		return s.measure(b.length(), s.readers(unstored(plan)))[0]
	}}
	b.compare(ours, bare)
	b.ahead("rate, to gin's with no database", ours, bare, 0.75)
}

var anonymous = http.Header{"Authorization": nil}

// visitor returns the header by which a proxy on loopback names a visitor's address, so
// that the limits for each address stay on. The range is the one reserved for benchmarks.
func visitor(n int) string { return fmt.Sprintf("X-Forwarded-For: 198.18.%d.%d\r\n", n/256%256, n%256) }

type reader struct {
	counts
	auctions
	tails []string // of each visitor's request
}

func (s *site) readers(a auctions) load.Job {
	r := &reader{auctions: a}
	for n := range 4 * connections {
		r.tails = append(r.tails, " HTTP/1.1\r\nHost: localhost\r\n"+visitor(n)+"\r\n")
	}
	return load.Job{Ports: s.Ports(), Connections: connections, Script: r}
}

func (r *reader) Request(b []byte, _ int) []byte {
	b = appendUUID(append(b, "GET /v1/auctions/"...), r.ids[rand.IntN(len(r.ids))])
	return append(b, r.tails[rand.IntN(len(r.tails))]...)
}

func (r *reader) Reply(_, status int, body []byte) bool {
	if r.done++; status != http.StatusOK {
		r.unexpected(status, body)
	}
	return true
}
