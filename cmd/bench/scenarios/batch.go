package scenarios

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"time"

	"outcry/cmd/bench/load"
)

func batch(b *bench) {
	// A request that overtakes another makes all of that one's bids too low, so there is a gap between them.
	// The gap alone would allow 250,000 bids a second.
	ours := b.outcry(fmt.Sprintf("Outcry, %d a request", b.Batch), hotPlan(), func(c *crowd) load.Job {
		job := c.batches(4)
		job.Gap = time.Duration(b.Batch) * 4 * time.Microsecond
		return job
	})
	b.outpaceRowLock(ours, hotPlan(), 25)
}

func (c *crowd) batches(connections int) load.Job {
	script := &batcher{c, slices.Collect(slices.Chunk(make([]bid, connections*c.b.Batch), c.b.Batch))}
	return load.Job{Ports: c.b.Ports, Connections: connections, Script: script}
}

type batcher struct {
	*crowd
	sent [][]bid // by connection
}

func (s *batcher) Request(b []byte, conn int) []byte {
	bids := s.sent[conn]
	s.body = append(s.body[:0], `{"bids":[`...)
	for i := range bids {
		bids[i] = s.next()
		s.body = append(s.appendAddressed(append(s.body, '{'), &bids[i]), "},"...)
	}
	s.body = append(s.body[:len(s.body)-1], "]}"...)
	return appendBody(append(append(b, "POST /v1/bids HTTP/1.1\r\n"...), s.header...), s.body)
}

func (s *batcher) Reply(conn, status int, body []byte) bool {
	bids := s.sent[conn]
	for i := range bids {
		var result []byte
		switch status {
		case http.StatusOK:
			result, body, _ = bytes.Cut(body, []byte("},{"))
		case http.StatusServiceUnavailable:
		default:
			result = body
		}
		s.receive(&bids[i], status, result)
	}
	return true
}
