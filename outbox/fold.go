package outbox

import (
	"context"
	"errors"
	"log/slog"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/lru"
	"outcry/internal/store/eventlog"
)

// A State is what a consumer keeps of one stream.
type State interface {
	// Apply folds in a record, and reports whether the consumer is to hear of it. An error sets the stream aside.
	Apply(*eventlog.Record) (news bool, _ error)
	// AsAuction is nil until the stream is known to be an auction's.
	AsAuction() *domain.Auction
	// Shrink is called after each batch. It may let go of what is not needed, and estimates the memory that is left.
	Shrink() (bytes int)
}

// held is a State that can be nil, for a stream that is not in memory.
type held interface {
	State
	comparable
}

// A Step is one record, between the auction before it and the state after it.
// It lasts only for the call that is given it.
type Step[S held] struct {
	Position eventlog.Position
	Before   domain.Auction // zero for a first record, and for a stream that is not an auction's
	Record   *eventlog.Record
	After    S
}

// A Source says where a Fold finds the states that it does not remember.
type Source[S held] struct {
	// Needs says whether an event is worth loading its stream for. The records
	// of a stream that is neither remembered nor needed are passed over.
	Needs func(domain.Event) bool
	// Load is given the first record that a batch has of each stream, and returns the states before those.
	Load func(ctx context.Context, conn *pgx.Conn, firsts []*eventlog.Record) (map[uuid.UUID]S, error)
	// SetAside, if set, returns the streams that the consumer has stored as set aside.
	SetAside func(context.Context, Querier) (map[uuid.UUID]bool, error)
}

// A Fold turns a consumer's batches into steps. It remembers the streams as the last batch left them, so a busy one
// is loaded once. A stream with a record that cannot be applied is set aside: it gives no more steps, and all the
// others go on.
type Fold[S held] struct {
	SetAside map[uuid.UUID]bool

	source     Source[S]
	logger     *slog.Logger
	remembered *lru.Cache[uuid.UUID, S]
	streams    int // in the last batch, and so about as many in the next
	step       Step[S]
}

// NewFold returns a fold that remembers about so many bytes of states.
func NewFold[S held](source Source[S], bytes int, logger *slog.Logger) *Fold[S] {
	remembered := lru.New[uuid.UUID, S](bytes)
	return &Fold[S]{SetAside: map[uuid.UUID]bool{}, source: source, logger: logger, remembered: remembered}
}

// Run calls each with the steps of a batch, in order, and returns the damage that set streams aside.
func (f *Fold[S]) Run(ctx context.Context, batch Batch, each func(*Step[S])) (faults []*eventlog.Damaged, err error) {
	if !batch.Continues {
		f.remembered.Clear()
		clear(f.SetAside)
		if f.source.SetAside != nil {
			if f.SetAside, err = f.source.SetAside(ctx, batch.Conn); err != nil {
				return nil, err
			}
		}
	}
	slots, err := f.statesBefore(ctx, batch)
	if err != nil {
		return nil, err
	}
	var none S
	for at, r := range batch.Records() {
		if state := slots[r.Stream].state; state != none {
			f.step.Position = at
			faults = append(faults, f.Apply(state, r, each)...)
		}
	}
	for id, s := range slots {
		if f.SetAside[id] {
			f.remembered.Remove(id)
		} else if s.state != none {
			f.remembered.Put(id, s.state, s.state.Shrink())
		}
	}
	// The last stays even if it alone is over the budget, or a crowded auction would be loaded for every batch.
	f.remembered.Trim(func(S) bool { return f.remembered.Len() > 1 })
	f.streams = len(slots)
	return faults, nil
}

// A slot is one stream of a batch.
type slot[S held] struct {
	state S
	first *eventlog.Record // set while the stream is neither remembered nor listed to be loaded
}

func (f *Fold[S]) statesBefore(ctx context.Context, batch Batch) (map[uuid.UUID]slot[S], error) {
	slots := make(map[uuid.UUID]slot[S], f.streams)
	var firsts []*eventlog.Record
	for _, r := range batch.Records() {
		s, met := slots[r.Stream]
		if !met {
			if s.state, met = f.remembered.Get(r.Stream); !met && !f.SetAside[r.Stream] {
				s.first = r
			}
			slots[r.Stream] = s
		}
		if s.first != nil && f.source.Needs(r.Event) {
			firsts, slots[r.Stream] = append(firsts, s.first), slot[S]{}
		}
	}
	if len(firsts) == 0 {
		return slots, nil
	}
	loaded, err := f.source.Load(ctx, batch.Conn, firsts)
	for id, state := range loaded {
		slots[id] = slot[S]{state: state}
	}
	return slots, err
}

// Apply is Run for one record, whose stream's state the caller keeps.
func (f *Fold[S]) Apply(state S, r *eventlog.Record, each func(*Step[S])) (faults []*eventlog.Damaged) {
	if f.SetAside[r.Stream] {
		return nil
	}
	if auction := state.AsAuction(); auction != nil {
		f.step.Before = *auction
	} else {
		f.step.Before = domain.Auction{}
	}
	news, err := state.Apply(r)
	if err != nil {
		fault, named := errors.AsType[*eventlog.Damaged](err)
		if !named {
			fault = &eventlog.Damaged{Stream: r.Stream, Sequence: r.Sequence, Cause: err}
		}
		f.SetAside[r.Stream] = true
		f.logger.Error("a stream is set aside, and its later events are passed over until it is mended",
			"stream", r.Stream, "sequence", fault.Sequence, "error", fault.Cause)
		return []*eventlog.Damaged{fault}
	}
	if news {
		f.step.Record, f.step.After = r, state
		each(&f.step)
	}
	return nil
}
