package scenarios

import (
	"fmt"
	"math/rand/v2"
	"net/http"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/rig"
)

func reads(b *bench) {
	plan := hotPlan()
	plan.Bids = 1000
	var reply []byte
	ours := &side{name: "Outcry", run: func() run {
		a := b.start(plan).auctions
		reply = b.call(rig.Request{Path: a.path(0), Header: http.Header{"Authorization": nil}})
		return b.measure(b.length(), b.readers(a))[0]
	}}
	bare := &side{name: "gin, no database", isRival: true, run: func() run {
		b.Rival("bare", "--body", string(reply))
		return b.measure(b.length(), b.readers(unstored(plan)))[0]
	}}
	b.compare(ours, bare)
	b.ahead("rate, to gin's with no database", ours, bare, 0.75)
}

// visitor returns the header by which a proxy on loopback names a visitor's address, so
// that the limits for each address stay on. The range is the one reserved for benchmarks.
func visitor(n int) string { return fmt.Sprintf("X-Forwarded-For: 198.18.%d.%d\r\n", n/256%256, n%256) }

// readers read auctions at random, each as one of many visitors.
func (b *bench) readers(a auctions) load.Job {
	tails := make([]string, 4*connections)
	for n := range tails {
		tails[n] = " HTTP/1.1\r\nHost: localhost\r\n" + visitor(n) + "\r\n"
	}
	return load.Job{Ports: b.Ports, Connections: connections, Script: &reader{request: func(b []byte, _ int) []byte {
		b = appendUUID(append(b, "GET /v1/auctions/"...), a.ids[rand.IntN(len(a.ids))])
		return append(b, tails[rand.IntN(len(tails))]...)
	}}}
}

// A reader is a script that needs nothing of a reply but its status.
type reader struct {
	counts
	request   func(b []byte, conn int) []byte
	mayBeShed bool
}

func (r *reader) Request(b []byte, conn int) []byte { return r.request(b, conn) }

func (r *reader) Reply(_, status int, body []byte) bool {
	switch {
	case status == http.StatusOK:
		r.done++
	case status == http.StatusServiceUnavailable && r.mayBeShed:
		r.shed++
	default:
		r.unexpected(status, body)
	}
	return true
}
