package load

import (
	"context"
	"errors"
	"fmt"
	"time"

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
func Dial(ctx context.Context, jobs ...Job) (*Generator, error) {
	poller, err := newPoller()
	if err != nil {
		return nil, fmt.Errorf("make a poller: %w", err)
	}
	g := &Generator{poller: poller, in: make([]byte, 1<<18)}
	for _, job := range jobs {
		p := &pacer{Job: job}
		g.jobs = append(g.jobs, p)
		for number := range job.Connections {
			if err := errors.Join(ctx.Err(), g.dial(p, number)); err != nil {
				g.Close()
				return nil, fmt.Errorf("open connection %d: %w", number+1, err)
			}
		}
	}
	return g, nil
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
func (g *Generator) Run(ctx context.Context, length time.Duration) ([]Result, error) {
	for _, p := range g.jobs {
		p.reset()
	}
	g.began = time.Now()
	for {
		next, err := g.sendDue()
		if err != nil {
			return nil, err
		}
		now := g.now()
		if now >= length || ctx.Err() != nil {
			return g.finish(now)
		}
		if err := g.receive(min(next, length) - now); err != nil {
			return nil, err
		}
	}
}

func (g *Generator) now() time.Duration { return time.Since(g.began) }

func (g *Generator) finish(end time.Duration) ([]Result, error) {
	for _, p := range g.jobs {
		p.abandon(end)
	}
	for g.waiting > 0 {
		if g.now() > end+patience {
			return nil, fmt.Errorf("%d requests had no answer after %s", g.waiting, patience)
		}
		if err := g.receive(longestWait); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(g.jobs))
	for i, p := range g.jobs {
		results[i] = p.result
		results[i].Elapsed = g.now()
	}
	return results, nil
}

// sendDue sends what is due and returns when more will be.
func (g *Generator) sendDue() (time.Duration, error) {
	next := never
	for _, p := range g.jobs {
		c, due := p.take(g.now())
		for ; c != nil; c, due = p.take(g.now()) {
			g.out = p.Script.Request(g.out[:0], c.number)
			g.waiting++
			if err := g.send(c, opText, g.out); err != nil {
				return 0, err
			}
		}
		next = min(next, due)
	}
	return next, nil
}

// receive rounds its wait up to a millisecond, which gathers the requests of a fixed
// rate into few wake-ups. The delay counts against the server, never for it.
func (g *Generator) receive(wait time.Duration) error {
	ready, err := g.poller.wait(int((min(max(wait, 0), longestWait) + time.Millisecond - 1) / time.Millisecond))
	if err != nil && !errors.Is(err, unix.EINTR) {
		return fmt.Errorf("wait for replies: %w", err)
	}
	for _, i := range ready {
		if err := g.read(g.conns[i]); err != nil {
			return fmt.Errorf("connection %d: %w", g.conns[i].number+1, err)
		}
	}
	return nil
}
