// Package logtest writes histories straight into an event log, for tests of what follows
// it. They are decided by the domain at times that the test sets, with no node running.
package logtest

import (
	"cmp"
	"context"
	"log/slog"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/pgtest"
	"outcry/outbox"
)

// Patience bounds every wait, generously, for the sake of a loaded machine.
const Patience = time.Minute

// Start is a history's first instant.
var Start = domain.InstantOf(time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC))

// A History is a fresh database and its writer. It is for one goroutine at a time.
type History struct {
	Pool    *pgxpool.Pool
	Log     *eventlog.Log
	Writer  *eventlog.Writer
	Logger  *slog.Logger
	Now     domain.Instant
	Streams map[uuid.UUID]*eventlog.Stream
	Records map[uuid.UUID][]eventlog.Record
	Last    int64 // commit

	t     testing.TB
	group eventlog.Group
}

// New returns an empty history.
func New(t testing.TB) *History {
	h := &History{
		Pool: pgtest.Pool(t), Logger: slog.New(slog.NewTextHandler(t.Output(), nil)), Now: Start, t: t,
		Streams: map[uuid.UUID]*eventlog.Stream{}, Records: map[uuid.UUID][]eventlog.Record{},
	}
	h.Log = h.OtherLog()
	lease := eventlog.Lease{Node: uuid.New()}
	require.NoError(t, h.Pool.QueryRow(t.Context(), `
		WITH node AS (INSERT INTO nodes VALUES ($1, '', now(), now(), false, 0, 0, '{}'))
		INSERT INTO leases (node) VALUES ($1) RETURNING epoch`, lease.Node).Scan(&lease.Epoch))
	var err error
	h.Writer, err = h.Log.NewWriter(t.Context(), lease)
	require.NoError(t, err)
	t.Cleanup(func() { h.Writer.Close(context.Background()) })
	return h
}

// OtherLog returns the log as another node has it: with none of the commits in memory.
func (h *History) OtherLog() *eventlog.Log {
	log, err := eventlog.Open(h.t.Context(), h.Pool.Config())
	require.NoError(h.t, err)
	h.t.Cleanup(log.Close)
	return log
}

// Context ends with the test, or when Patience runs out.
func (h *History) Context() context.Context {
	ctx, cancel := context.WithTimeout(h.t.Context(), Patience)
	h.t.Cleanup(cancel)
	return ctx
}

// Follow runs a node's follower and consumers until stop is called or the test ends.
func (h *History) Follow(log *eventlog.Log, consumers ...outbox.Consumer) (follower *outbox.Follower, stop func()) {
	ctx, cancel := context.WithCancel(h.t.Context())
	var running sync.WaitGroup
	stop = func() { cancel(); running.Wait() }
	h.t.Cleanup(stop)
	witness := eventlog.NewWitness(h.Logger)
	running.Go(func() { _ = witness.Run(ctx, log) }) // Nothing here restores a database.
	follower, err := outbox.NewFollower(ctx, log, witness, h.Pool, h.Logger)
	require.NoError(h.t, err)
	running.Go(func() { follower.Run(ctx) })
	if len(consumers) > 0 {
		running.Go(func() {
			config := outbox.Config{Node: uuid.New(), Follower: follower, Logger: h.Logger}
			if err := outbox.Run(ctx, config, consumers...); err != nil {
				h.t.Error(err)
			}
		})
	}
	return follower, stop
}

// CatchUp commits, and waits for a consumer to catch up.
func (h *History) CatchUp(consumer string) {
	h.t.Helper()
	require.NoError(h.t, outbox.WaitFor(h.Context(), h.Pool, consumer, h.Commit()))
}

// Commit stores what has been appended, and returns the number of the last commit.
func (h *History) Commit() int64 {
	number, err := h.Writer.Commit(h.t.Context(), &h.group)
	require.NoError(h.t, err)
	h.group.Reset()
	h.Last = max(h.Last, number)
	return h.Last
}

// Append adds events to a stream, undecided.
func (h *History) Append(id uuid.UUID, events ...domain.Event) {
	if h.Streams[id] == nil {
		h.Streams[id] = &eventlog.Stream{ID: id}
	}
	for _, event := range events {
		record, err := h.group.Append(h.Streams[id], event, h.Now)
		require.NoError(h.t, err)
		h.Records[id] = append(h.Records[id], record)
	}
}

// Try decides a command now, after whatever has fallen due, and appends its events.
func (h *History) Try(id uuid.UUID, command domain.Command) error {
	state := &domain.State{}
	if stream := h.Streams[id]; stream != nil {
		state = stream.Auction
	}
	facts := domain.Facts{ReceivedAt: h.Now, DecidedAt: h.Now, Secret: func() domain.Digest { return domain.Digest{1} }}
	for state.Due() != 0 && state.Due() <= h.Now {
		events, _ := domain.Decide(state, domain.Advance{To: h.Now}, facts) // it refuses nothing
		h.Append(id, events...)
	}
	switch command.(type) {
	case domain.Void, domain.Correct:
		facts.Recount = new(domain.Recount)
		for _, record := range h.Records[id] {
			facts.Recount.Add(record.Event)
		}
	}
	events, err := domain.Decide(state, command, facts)
	h.Append(id, events...)
	return err
}

// Do is Try for a command that must be taken.
func (h *History) Do(id uuid.UUID, command domain.Command) {
	h.t.Helper()
	require.NoError(h.t, h.Try(id, command))
}

// Create starts an auction that lasts so long, or with 0 a draft. Terms left out are filled in.
func (h *History) Create(terms domain.Terms, lasts time.Duration) uuid.UUID {
	h.t.Helper()
	terms.Title, terms.SellerID = cmp.Or(terms.Title, "A clock"), cmp.Or(terms.SellerID, "seller")
	terms.Currency = cmp.Or(terms.Currency, "USD")
	terms.StartingPrice, terms.Preset = cmp.Or(terms.StartingPrice, 1000), cmp.Or(terms.Preset, domain.PresetStandard)
	if terms.Rules.Clock == "" {
		terms.Rules, _ = terms.Preset.Rules(domain.Overrides{}) // an unknown preset fails below
	}
	id, create := eventlog.NewID(), domain.Create{Terms: terms}
	if lasts != 0 {
		create.EndsAt = h.Now.Add(lasts)
	}
	h.Do(id, create)
	return id
}

// Bid places a bid, accepted or refused, and returns its sequence.
func (h *History) Bid(id uuid.UUID, bidderID string, amount, maxAmount domain.Money) int64 {
	h.t.Helper()
	h.Do(id, domain.Advance{To: h.Now})
	sequence := h.Streams[id].Sequence + 1
	key := strconv.FormatInt(sequence, 10)
	bid := domain.Bid{BidderID: bidderID, IdempotencyKey: key, Amount: amount, MaxAmount: maxAmount}
	h.Do(id, domain.PlaceBid{Bid: bid})
	return sequence
}

// Pass lets time go by, and then takes every step that is due.
func (h *History) Pass(d time.Duration) {
	h.Now = h.Now.Add(d)
	for id, stream := range h.Streams {
		if stream.Due() != 0 && stream.Due() <= h.Now {
			h.Do(id, domain.Advance{To: h.Now})
		}
	}
}

// Exec runs SQL that must succeed.
func (h *History) Exec(sql string, args ...any) {
	h.t.Helper()
	_, err := h.Pool.Exec(h.t.Context(), sql, args...)
	require.NoError(h.t, err)
}
