package scenarios

import "outcry/cmd/bench/load"

func socket(b *bench) {
	sockets := b.outcry("WebSocket", hotPlan(), func(c *crowd) load.Job {
		job := c.flatOut()
		job.Script, job.Socket = socketBidder{c}, func(int) (string, string) { return "/v1/watch", c.header }
		return job
	})
	requests := b.outcry("Single requests", hotPlan(), (*crowd).flatOut)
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
	s.receive(&s.pending[conn], 0, body)
	return true
}
