// Package work keeps one kind of work from delaying another. Each class has database connections
// of its own, a bounded queue and, where it could crowd out bids, a share of the processors.
//
// A class travels in a context, so that the code which does the work need not know whose it is.
// Commits and heartbeats are in no class: they have connections to themselves, and wait for nothing.
package work

import (
	"context"
	"time"
)

// A Class is a kind of work.
type Class string

// The classes.
const (
	Authentication Class = "authentication" // following the API keys
	Commands       Class = "commands"       // what a write reads and stores besides its commit
	Imports        Class = "imports"        // sheets, which are large in memory
	Consumers      Class = "consumers"      // what follows the outbox, and other work that nobody asked for
	Lookups        Class = "lookups"        // auctions that a cache lacks; also any work that has no class
	Reads          Class = "reads"          // by a caller with a key or a token
	Browsing       Class = "browsing"       // anonymous lists and searches
	Reports        Class = "reports"        // reads of a whole history or sale, and analytics
	Deliveries     Class = "deliveries"     // the queue of webhook calls, which brings its own connections
)

// limits bound one class.
type limits struct {
	connections int32 // of DefaultConnections

	turns    int           // how many may work at once in one lane; twice as many may in the class
	perCore  bool          // turns is for each processor
	patience time.Duration // the longest that one may wait for a turn; at least half of it

	rest int           // while bids are waiting, a turn is followed by a rest this many times as long
	free time.Duration // the part of each turn that earns no rest
}

// briefRead is longer than an inbox or a usual page takes, so only heavy reads earn a rest.
const briefRead = 5 * time.Millisecond

var classes = map[Class]limits{
	Authentication: {connections: 1},
	Commands:       {connections: 3, turns: 1024, patience: 5 * time.Second},
	Imports:        {connections: 1, turns: 1, patience: time.Minute},
	Consumers:      {connections: 2},
	Lookups:        {connections: 2},
	Reads:          {connections: 3, turns: 1, perCore: true, patience: 10 * time.Second, rest: 3, free: briefRead},
	Browsing:       {connections: 2, turns: 1, perCore: true, patience: 2 * time.Second, rest: 3},
	Reports:        {connections: 2, turns: 1, perCore: true, patience: 5 * time.Second, rest: 3},
	Deliveries:     {turns: 1, patience: time.Minute, rest: 1},
}

// DefaultConnections is the sum of the classes' connections.
const DefaultConnections = 16

type turnKey struct{}

// As returns a context for work of a class that takes no turns.
func As(ctx context.Context, class Class) context.Context {
	return context.WithValue(ctx, turnKey{}, &Turn{class: class})
}

func turnOf(ctx context.Context) *Turn {
	if turn, ok := ctx.Value(turnKey{}).(*Turn); ok {
		return turn
	}
	return unclassed
}

var unclassed = &Turn{class: Lookups}
