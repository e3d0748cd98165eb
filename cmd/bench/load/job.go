// Package load generates HTTP and WebSocket load on loopback. It shares its cores with
// what it measures, so one goroutine serves every connection: a request costs a write,
// a read and a share of one wait. It fails through package must.
package load

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// A Script writes requests and takes their replies. A connection has one request out
// at a time, and no two calls overlap.
type Script interface {
	// Request appends the connection's next request to b: HTTP, or a socket's message.
	Request(b []byte, conn int) []byte
	// Reply takes a reply, or a socket's message with status 0, and reports whether it
	// answers the request. The body lasts only for the call.
	Reply(conn, status int, body []byte) (answers bool)
}

// A Job is one kind of load. By default each connection sends again as soon as it has
// an answer; at most one of Rate, Gap, Think and Listen says otherwise.
type Job struct {
	Ports       []int // on 127.0.0.1; connections take them in turn
	Connections int
	Script      Script
	// Socket, if set, gives the path and extra header lines with which a connection
	// becomes a WebSocket.
	Socket func(conn int) (path, headers string)

	Rate   float64              // requests a second, whether or not answers keep up
	Gap    time.Duration        // the least time between two requests
	Think  func() time.Duration // a connection's pause before each request
	Listen bool                 // send nothing
}

// A Result is what one job did in one run.
type Result struct {
	Elapsed time.Duration
	Answers int
	// Unsent counts requests that were due at a fixed rate and never found a free
	// connection. Latency includes how long they had waited when the run ended.
	Unsent  int
	Latency Histogram // from when each request was due
	Service Histogram // from when it was sent
}

// A Histogram holds durations to three significant digits.
type Histogram struct{ counts *hdrhistogram.Histogram }

const longest = time.Hour

// NewHistogram returns an empty histogram.
func NewHistogram() Histogram { return Histogram{hdrhistogram.New(1, longest.Microseconds(), 3)} }

// Add counts one duration.
func (h Histogram) Add(d time.Duration) {
	_ = h.counts.RecordValue(min(max(d, 0), longest).Microseconds()) // in range, so it cannot fail
}

// Merge takes in another histogram's durations.
func (h Histogram) Merge(other Histogram) { h.counts.Merge(other.counts) }

// Count returns how many durations were added.
func (h Histogram) Count() int { return int(h.counts.TotalCount()) }

// Percentile returns the duration that p percent of them do not exceed.
func (h Histogram) Percentile(p float64) time.Duration {
	return time.Duration(h.counts.ValueAtQuantile(p)) * time.Microsecond
}
