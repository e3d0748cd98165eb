package eventlog_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/logtest"
)

const start domain.Instant = 1_900_000_000e6

// A fixture appends to streams that the test holds, and may let a commit fail.
type fixture struct {
	*logtest.History
	t     *testing.T
	group eventlog.Group
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return &fixture{History: logtest.New(t), t: t}
}

// decide appends a command's events, one second after the stream's last.
func (f *fixture) decide(s *eventlog.Stream, command domain.Command) {
	state, at := s.Auction, start.Add(time.Duration(s.Sequence)*time.Second)
	if state == nil {
		state = &domain.State{}
	}
	facts := domain.Facts{ReceivedAt: at, DecidedAt: at, Secret: func() domain.Digest { return domain.Digest{7} }}
	events, err := domain.Decide(state, command, facts)
	require.NoError(f.t, err)
	for _, event := range events {
		_, err := f.group.Append(s, event, at)
		require.NoError(f.t, err)
	}
}

func (f *fixture) auction(bids int) *eventlog.Stream {
	rules, err := domain.PresetFixed.Rules(domain.Overrides{})
	require.NoError(f.t, err)
	s := &eventlog.Stream{ID: eventlog.NewID()}
	terms := domain.Terms{Title: "Clock", SellerID: "seller", Currency: "USD", StartingPrice: 100, Rules: rules}
	f.decide(s, domain.Create{Terms: terms, EndsAt: start.Add(24 * time.Hour)})
	for range bids {
		f.bid(s)
	}
	return s
}

func (f *fixture) bid(s *eventlog.Stream) {
	n := s.Sequence
	bid := domain.Bid{BidderID: fmt.Sprint("b", n%3), IdempotencyKey: fmt.Sprint(n), Amount: domain.Money(n * 25_000)}
	f.decide(s, domain.PlaceBid{Bid: bid})
}

func (f *fixture) commit() (int64, error) {
	defer f.group.Reset()
	return f.Writer.Commit(f.t.Context(), &f.group)
}

func (f *fixture) mustCommit() int64 {
	number, err := f.commit()
	require.NoError(f.t, err)
	return number
}

func (f *fixture) load(id uuid.UUID, sequence int64) *eventlog.Stream {
	s, err := f.Log.LoadAt(f.t.Context(), id, sequence)
	require.NoError(f.t, err)
	return s
}

func TestTheDatabaseRefusesToChangeHistory(t *testing.T) {
	f := newFixture(t)
	f.auction(1)
	f.mustCommit()

	for _, sql := range []string{
		`UPDATE events SET data = ''`, `DELETE FROM events`, `TRUNCATE events`, `DELETE FROM outbox`,
	} {
		_, err := f.Pool.Exec(t.Context(), sql)
		require.ErrorContains(t, err, "append-only", sql)
	}
}

func TestAnAppendMustFollowTheStoredHead(t *testing.T) {
	f := newFixture(t)
	id := f.auction(2).ID
	f.mustCommit()

	for name, spoil := range map[string]func() *eventlog.Stream{
		"a fork":        func() *eventlog.Stream { return f.load(id, 2) },
		"a gap":         func() *eventlog.Stream { s := f.load(id, 3); f.bid(s); f.group.Reset(); return s },
		"another chain": func() *eventlog.Stream { s := f.load(id, 3); s.Chain.Last[0]++; return s },
	} {
		s := spoil()
		bystander := f.auction(0)
		f.decide(s, domain.Withdraw{})
		_, err := f.commit()
		require.ErrorIs(t, err, eventlog.ErrRejected, name)
		require.Zero(t, f.load(bystander.ID, eventlog.Latest).Sequence, name)
	}

	f.bid(f.load(id, 3))
	require.EqualValues(t, 2, f.mustCommit(), "a failed commit leaves no gap in the outbox")
}

func TestAHeadThatAWriterRemembersMustStillBeTheLast(t *testing.T) {
	f := newFixture(t)
	id := f.auction(1).ID
	f.mustCommit()
	behind := f.load(id, 2)
	f.Exec(`INSERT INTO events SELECT stream, NULL, decided_at, 3, type, schema_version, hash, data
			FROM events WHERE sequence = 2`)

	f.bid(behind)
	_, err := f.commit()

	require.ErrorIs(t, err, eventlog.ErrRejected)
}

func TestAStaleEpochCannotAppendToAHeadThatItRemembers(t *testing.T) {
	f := newFixture(t)
	s := f.auction(1)
	f.mustCommit()
	f.Exec(`UPDATE leases SET epoch = DEFAULT`)

	f.bid(s)
	_, err := f.commit()

	require.ErrorContains(t, err, "no longer at epoch 1")
	require.EqualValues(t, 2, f.load(s.ID, eventlog.Latest).Sequence)
}

func TestAStaleEpochCannotCommit(t *testing.T) {
	f := newFixture(t)
	f.Exec(`UPDATE leases SET epoch = DEFAULT`)
	id := f.auction(1).ID

	_, err := f.commit()

	require.ErrorContains(t, err, "no longer at epoch 1")
	require.Zero(t, f.load(id, eventlog.Latest).Sequence)
}

func TestACommitReadsTheSameFromMemoryAndFromTheDatabase(t *testing.T) {
	f := newFixture(t)
	a, b := f.auction(1), f.auction(0)
	f.bid(a)
	f.mustCommit()
	f.bid(b)
	f.bid(a)
	f.bid(b)
	f.mustCommit()

	remembered, _ := f.Log.Recent(0)
	stored, err := f.OtherLog().ReadCommits(t.Context(), 0, 2)

	require.NoError(t, err)
	require.Equal(t, remembered, stored)
	require.Len(t, stored[1].Records, 3)
	streams := []uuid.UUID{stored[1].Records[0].Stream, stored[1].Records[1].Stream, stored[1].Records[2].Stream}
	require.Equal(t, []uuid.UUID{b.ID, b.ID, a.ID}, streams)
}

func TestSnapshotsAreDisposable(t *testing.T) {
	f := newFixture(t)
	live := f.auction(2100)
	f.mustCommit()
	require.False(t, f.load(live.ID, eventlog.Latest).Whole())
	require.EqualValues(t, 1500, f.load(live.ID, 1500).Auction.Sequence)

	for _, sql := range []string{`SELECT`, `UPDATE snapshots SET state = '{"id":5'`, `DELETE FROM snapshots`} {
		f.Exec(sql)
		loaded := f.load(live.ID, eventlog.Latest)
		require.Equal(t, live.Auction, loaded.Auction, sql)
		require.Equal(t, live.Chain, loaded.Chain, sql)
	}
}

func TestTheChainCanBeComputedAgainFromTheEvents(t *testing.T) {
	f := newFixture(t)
	id := f.auction(5100).ID // more than one page
	f.mustCommit()

	var chain eventlog.Chain
	count := 0
	for record, err := range f.Log.Scan(t.Context(), id, 0, eventlog.Latest) {
		require.NoError(t, err)
		if count++; count == 2 {
			guess := eventlog.Chain{Last: chain.Last}
			withoutSecret, err := guess.Link(record)
			require.NoError(t, err)
			require.NotEqual(t, record.Hash, withoutSecret)
		}
		hash, err := chain.Link(record)
		require.NoError(t, err)
		require.Equal(t, record.Hash, hash)
	}
	require.Equal(t, 5101, count)
}

func TestEventsAreFoundByTimeAndByBidder(t *testing.T) {
	f := newFixture(t)
	id := f.auction(10).ID
	f.auction(10)
	f.mustCommit()

	for offset, want := range map[time.Duration]int64{
		-time.Microsecond: 0, 0: 1, 4500 * time.Millisecond: 5, 10 * time.Second: 11, time.Hour: 11,
	} {
		sequence, err := f.Log.SequenceAt(t.Context(), id, start.Add(offset))
		require.NoError(t, err)
		require.Equal(t, want, sequence, offset)
	}

	var records []eventlog.Record
	keep := func(r eventlog.Record) { records = append(records, r) }
	err := f.Log.EachBidOf(t.Context(), id, "b2", eventlog.Page{}, keep)
	require.NoError(t, err)
	require.Len(t, records, 3)
	require.Equal(t, []int64{3, 6, 9}, []int64{records[0].Sequence, records[1].Sequence, records[2].Sequence})
}

func TestAMissingEventDamagesOnlyItsStream(t *testing.T) {
	f := newFixture(t)
	damaged, sound := f.auction(2), f.auction(2)
	f.mustCommit()
	f.Exec(`ALTER TABLE events DISABLE TRIGGER append_only`)
	f.Exec(`DELETE FROM events WHERE stream = $1 AND sequence = 2`, damaged.ID)

	streams, err := f.Log.Load(t.Context(), []uuid.UUID{damaged.ID, sound.ID}, nil)
	require.NoError(t, err)
	require.ErrorContains(t, streams[0].Err, "event 2 of stream")
	require.Equal(t, sound.Auction, streams[1].Auction)

	commits, err := f.OtherLog().ReadCommits(t.Context(), 0, 1)
	require.NoError(t, err)
	require.IsType(t, &eventlog.Damaged{}, commits[0].Records[1].Event)
	require.IsType(t, &domain.BidPlaced{}, commits[0].Records[2].Event)
}

func TestAStreamWeighsAsMuchAsItsTerms(t *testing.T) {
	f := newFixture(t)
	s := f.auction(1)
	bare, long := s.Bytes(), strings.Repeat("x", domain.MaxDescriptionLength)
	patch := domain.Patch{Details: map[string]string{"a": long}, Extra: map[string]string{"b": long}}
	f.decide(s, domain.Amend{Patch: patch})
	require.Greater(t, s.Bytes(), bare+2*len(long))
	require.Greater(t, eventlog.AuctionBytes(&s.Auction.Auction), 2*len(long))
}
