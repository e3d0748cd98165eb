// Package background holds the goroutines and resources of a server or a part of one, and ends them in order.
package background

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A Group's work runs until Stop.
type Group struct {
	// Context ends at Stop.
	Context context.Context

	cancel  context.CancelFunc
	workers sync.WaitGroup
	closers []func()
	failed  chan error
}

// New returns a group that has ctx's values, and outlives it.
func New(ctx context.Context) *Group {
	g := &Group{failed: make(chan error, 1)}
	g.Context, g.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return g
}

// Go starts work, which must return when its context ends.
func (g *Group) Go(work func(context.Context)) {
	g.workers.Go(func() { work(g.Context) })
}

// GoOrFail is Go for work that can give up.
func (g *Group) GoOrFail(name string, work func(context.Context) error) {
	g.Go(func(ctx context.Context) {
		if err := work(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, http.ErrServerClosed) {
			select {
			case g.failed <- fmt.Errorf("%s: %w", name, err):
			default:
			}
		}
	})
}

// Failed reports work that has given up.
func (g *Group) Failed() <-chan error { return g.failed }

// Defer has Stop call closer once the work has ended, the latest first.
func (g *Group) Defer(closer func()) { g.closers = append(g.closers, closer) }

// Stop ends the work and waits for it. It may be called twice.
func (g *Group) Stop() {
	g.cancel()
	g.workers.Wait()
	for _, closer := range slices.Backward(g.closers) {
		closer()
	}
	g.closers = nil
}

// ShutDown lets a server write its last replies, and cuts what is left after the grace.
func ShutDown(server *http.Server, grace time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
}
