package scenarios

import (
	"bytes"
	"fmt"
	"net/http"
	"time"

	"outcry/cmd/bench/load"
)

var batchScenario = scenario{name: "batch", run: batch,
	about: "One auction through `POST /v1/bids`, beside the row lock's single requests."}

func batch(b *bench) {
	ours := b.outcry(fmt.Sprintf("Outcry, %d a request", b.Batch), hotPlan(), b.batches)
	baseline := b.baseline(hotPlan(), connections)
	b.compare(ours, baseline)
	b.ahead("rate, to the row lock's", ours, baseline, 25)
	b.mostlyAccepted(ours)
}

// batches leaves a gap between requests, as one that overtakes another makes all of that
// one's bids too low. The gap alone would allow 250,000 bids a second.
func (b *bench) batches(c *crowd) load.Job {
	job := c.batches(4, b.Batch)
	job.Gap = time.Duration(b.Batch) * 4 * time.Microsecond
	return job
}

func (c *crowd) batches(connections, size int) load.Job {
	return load.Job{Ports: c.site.Ports(), Connections: connections, Script: &batcher{c, size, make([]bid, connections*size)}}
}

type batcher struct {
	*crowd
	size int
	sent []bid
}

func (s *batcher) of(conn int) []bid { return s.sent[conn*s.size:][:s.size] }

func (s *batcher) Request(b []byte, conn int) []byte {
	bids := s.of(conn)
	s.body = append(s.body[:0], `{"bids":[`...)
	for i := range bids {
		bids[i] = s.next()
		s.body = append(s.appendAddressed(append(s.body, '{'), &bids[i]), "},"...)
	}
	s.body = append(s.body[:len(s.body)-1], "]}"...)
	return appendBody(append(append(b, "POST /v1/bids HTTP/1.1\r\n"...), s.header...), s.body)
}

func (s *batcher) Reply(conn, status int, body []byte) bool {
	bids := s.of(conn)
	for i := range bids {
		var result []byte
		switch status {
		case http.StatusOK:
			result, body, _ = bytes.Cut(body, []byte("},{"))
		case http.StatusServiceUnavailable:
		default:
			result = body
		}
		s.settle(&bids[i], status, result)
	}
	return true
}
