package load

import (
	"math"
	"time"
)

const never = time.Duration(math.MaxInt64)

// A pacer decides when a job's connections send. Times count from the start of the run.
type pacer struct {
	Job
	idle   []*conn // taken in turn, so that the server times none out
	sent   int
	next   time.Duration // under Gap
	result Result
}

// reset keeps the connections in their turns, or short runs would never reach the last of them.
func (p *pacer) reset() {
	rested := p.idle
	p.idle, p.sent, p.next = nil, 0, 0
	p.result = Result{Latency: NewHistogram(), Service: NewHistogram()}
	for _, c := range rested {
		p.rest(c, 0)
	}
}

func (p *pacer) rest(c *conn, now time.Duration) {
	if p.Think != nil {
		c.due = now + p.Think()
	}
	p.idle = append(p.idle, c)
}

// take returns a connection whose request is due, or else when one will be.
func (p *pacer) take(now time.Duration) (*conn, time.Duration) {
	if len(p.idle) == 0 {
		return nil, never
	}
	chosen, due := 0, now
	switch {
	case p.Rate > 0:
		due = p.scheduled(p.sent)
	case p.Gap > 0:
		due = max(p.next, now)
	case p.Think != nil:
		for i, c := range p.idle {
			if c.due < p.idle[chosen].due {
				chosen = i
			}
		}
		due = p.idle[chosen].due
	}
	if due > now {
		return nil, due
	}
	c := p.idle[chosen]
	p.idle[chosen] = p.idle[0]
	p.idle = p.idle[1:]
	p.sent, p.next = p.sent+1, now+p.Gap
	c.due, c.sent = due, now
	return c, due
}

func (p *pacer) scheduled(request int) time.Duration {
	return time.Duration(float64(request) / p.Rate * float64(time.Second))
}

func (p *pacer) answered(c *conn, now time.Duration) {
	p.result.Answers++
	p.result.Latency.Add(now - c.due)
	p.result.Service.Add(now - c.sent)
	p.rest(c, now)
}

// abandon counts the backlog, so that a server cannot look quick by falling behind.
func (p *pacer) abandon(now time.Duration) {
	for p.Rate > 0 && p.scheduled(p.sent+p.result.Unsent) <= now {
		p.result.Latency.Add(now - p.scheduled(p.sent+p.result.Unsent))
		p.result.Unsent++
	}
}
