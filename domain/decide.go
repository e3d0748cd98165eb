// Package domain holds the rules of an auction: its terms, commands and events.
//
// Decide turns a command into events and Evolve folds events into state. Both are
// pure: time, randomness and everything else from outside the stream come in as
// Facts, and the events record the facts they used, so a stream can be decided
// again from itself alone. The package does no I/O and imports nothing of ours.
package domain

// A Command asks something of one auction.
type Command interface {
	decide(s *State, f Facts) ([]Event, error)
}

// An Event is something that happened. It is a pointer to a struct that stands beside the command
// that gives it, and is never changed once decided.
type Event interface {
	Type() EventType
}

// An EventType is an event's name, as clients see it.
type EventType string

// Facts are what a decision knows beyond the auction's own stream.
type Facts struct {
	ReceivedAt Instant // when the whole request had arrived at the first node
	DecidedAt  Instant // when the owner took it up; the time of the resulting events

	Blocked  func(bidderID string) bool    // nil blocks nobody
	Account  Account                       // for PlaceBid on a lot
	Recount  *Recount                      // where NeedsRecount says so
	Accounts func(bidderID string) Account // for Void and Correct on a lot; nil sets no limits
	Secret   func() Digest                 // for commands that start a stream
}

func (f Facts) blocked(bidderID string) bool { return f.Blocked != nil && f.Blocked(bidderID) }

func (f Facts) account(bidderID string) Account {
	if f.Accounts == nil {
		return Account{}
	}
	return f.Accounts(bidderID)
}

// Decide returns the events that a command gives, and leaves s as it is. An error
// is an *Invalid or a *Refusal, and records nothing; a refused bid is an event.
//
// Decide does not notice the passing of time by itself: run Advance first.
func Decide(s *State, c Command, f Facts) ([]Event, error) {
	if _, creating := c.(Create); !creating && s.Sequence == 0 {
		return nil, ErrNoAuction
	}
	events, err := c.decide(s, f)
	if len(events) > 0 {
		if err := CauseOf(events[0]).Validate(); err != nil {
			return nil, err
		}
	}
	if err := promiseOf(c).Keep(err, func() string { return PreviewOf(&s.Auction, events) }); err != nil {
		return nil, err
	}
	return events, nil
}
