package scenarios

import "outcry/cmd/bench/load"

var socketScenario = scenario{name: "socket", run: socket,
	about: "One auction, bids over 256 WebSockets with one bid out on each, beside single requests."}

func socket(b *bench) {
	sockets := b.outcry("WebSocket", hotPlan(), func(c *crowd) load.Job {
		job := c.singles(connections)
		job.Script, job.Socket = socketBidder{c}, func(int) (string, string) { return "/v1/watch", c.header }
		return job
	})
	requests := b.outcry("Single requests", hotPlan(), singles(connections))
	requests.isRival = true
	b.compare(sockets, requests)
	b.ahead("rate, to that of single requests", sockets, requests, 1)
}

// A socketBidder follows no auction, so every message that it gets is an answer.
type socketBidder struct{ *crowd }

func (s socketBidder) Request(b []byte, conn int) []byte {
	s.pending[conn] = s.next()
	return append(s.appendAddressed(append(b, `{"type":"bid","id":"1",`...), &s.pending[conn]), '}')
}

func (s socketBidder) Reply(conn, _ int, body []byte) bool {
	s.settle(&s.pending[conn], 0, body)
	return true
}
