package load

import (
	"context"
	"errors"
	"time"

	"outcry/cmd/bench/must"

	"golang.org/x/sys/unix"
)

const (
	patience    = 30 * time.Second // for a write, a handshake or the last answers
	longestWait = 20 * time.Millisecond
)

// A Generator holds the connections of some jobs, which run side by side.
type Generator struct {
	poller  *poller
	jobs    []*pacer
	conns   []*conn
	waiting int // requests without an answer
	began   time.Time

	in, out, framed []byte
}

// Dial opens every connection of the jobs.
func Dial(ctx context.Context, jobs ...Job) *Generator {
	g := &Generator{poller: must.Get(newPoller()), in: make([]byte, 1<<18)}
	err := must.Catch(func() {
		for _, job := range jobs {
			p := &pacer{Job: job}
			g.jobs = append(g.jobs, p)
			for number := range job.Connections {
				must.Succeed(ctx.Err())
				g.dial(p, number)
			}
		}
	})
	if err != nil {
		g.Close()
	}
	return must.Get(g, err)
}

// Close closes the connections.
func (g *Generator) Close() {
	for _, c := range g.conns {
		_ = unix.Close(c.fd)
	}
	g.conns = nil
	g.poller.close()
}

// Run sends for the given time or until ctx ends, then waits for the answers that are
// still out. It returns a result for each job, and may be called again.
func (g *Generator) Run(ctx context.Context, length time.Duration) []Result {
	for _, p := range g.jobs {
		p.reset()
	}
	g.began = time.Now()
	for {
		next, now := g.sendDue(), g.now()
		if now >= length || ctx.Err() != nil {
			return g.finish(now)
		}
		g.receive(min(next, length) - now)
	}
}

func (g *Generator) now() time.Duration { return time.Since(g.began) }

func (g *Generator) finish(end time.Duration) (results []Result) {
	for _, p := range g.jobs {
		p.abandon(end)
	}
	for g.waiting > 0 {
		must.Hold(g.now() <= end+patience, "%d requests had no answer after %s", g.waiting, patience)
		g.receive(longestWait)
	}
	for _, p := range g.jobs {
		p.result.Elapsed = g.now()
		results = append(results, p.result)
	}
	return results
}

// sendDue sends what is due and returns when more will be.
func (g *Generator) sendDue() time.Duration {
	next := never
	for _, p := range g.jobs {
		c, due := p.take(g.now())
		for ; c != nil; c, due = p.take(g.now()) {
			g.out = p.Script.Request(g.out[:0], c.number)
			g.waiting++
			g.send(c, opText, g.out)
		}
		next = min(next, due)
	}
	return next
}

// receive rounds its wait up to a millisecond, which gathers the requests of a fixed
// rate into few wake-ups. The delay counts against the server, never for it.
func (g *Generator) receive(wait time.Duration) {
	ready, err := g.poller.wait(int((min(max(wait, 0), longestWait) + time.Millisecond - 1) / time.Millisecond))
	if !errors.Is(err, unix.EINTR) {
		must.Succeed(err)
	}
	for _, i := range ready {
		g.read(g.conns[i])
	}
}
