package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit"
)

func TestATimelineGivesEachPricesCause(t *testing.T) {
	t.Parallel()
	s := given(t, domain.PresetStandard, 4000)
	s.Bid("ann", 0, 2000)
	s.Bid("ben", 1500, 0)
	s.Bid("ben", 2000, 0)
	s.Bid("cyd", 5, 0)
	s.Bid("ben", 0, 3000)
	s.Bid("ben", 0, 3500)
	s.Bid("ann", 0, 9000)
	s.Do(domain.Pause{Cause: asked})
	s.Do(domain.Void{BidSequence: 8, Cause: asked})
	entries, err := newShelf(t).store(s).Timeline(t.Context(), audit.Search{Cursor: 1, Limit: 100}, true)
	require.NoError(t, err)

	var texts []string
	for _, entry := range entries {
		texts = append(texts, entry.Text)
	}
	require.Equal(t, []string{
		"Bidder 1 set a maximum of 20.00 USD and opened the bidding at 10.00 USD.",
		"Bidder 2 bid 15.00 USD; Bidder 1's earlier maximum answered at 16.00 USD.",
		"Bidder 2 bid 20.00 USD, the same as Bidder 1's maximum; tie: the earlier bid stands at 20.00 USD.",
		"A bidder bid 0.05 USD, which was refused: the least that could be bid was 21.00 USD.",
		"Bidder 2 set a maximum of 30.00 USD and took the lead from Bidder 1 at 21.00 USD.",
		"Bidder 2 set a maximum of 35.00 USD while already leading, so the price stayed at 21.00 USD.",
		"Bidder 1 set a maximum of 90.00 USD and led; reserve reached at 40.00 USD.",
		"An operator paused the auction, and its clock stopped.",
		"An operator voided Bidder 1's bid #8; on the remaining bids, Bidder 2 led at 21.00 USD.",
	}, texts)
	require.True(t, entries[6].Void)
	require.Equal(t, "staff-7", entries[8].Cause.Actor)
}

func TestSearchingATimeline(t *testing.T) {
	t.Parallel()
	s := given(t, domain.PresetProxy, 0)
	for i := range 10 { // event n is decided n seconds in
		s.Now = domaintest.Start.Add(time.Duration(i+2) * time.Second)
		s.Bid([]string{"ann", "ben"}[i%2], s.MinNextBid(), 0)
	}
	history := newShelf(t).store(s)
	second := func(n int) domain.Instant { return domaintest.Start.Add(time.Duration(n) * time.Second) }
	for name, c := range map[string]struct {
		search audit.Search
		want   []int64
	}{
		"a later page":         {audit.Search{Cursor: 3}, []int64{4, 5, 6}},
		"the newest":           {audit.Search{Newest: true}, []int64{11, 10, 9}},
		"by bidder":            {audit.Search{BidderID: "ben", Cursor: 3}, []int64{5, 7, 9}},
		"by bidder, backwards": {audit.Search{BidderID: "ann", Newest: true, Cursor: 10}, []int64{8, 6, 4}},
		"by key":               {audit.Search{IdempotencyKey: "key-10"}, []int64{10}},
		"by part of a key":     {audit.Search{IdempotencyKey: "key-1"}, nil},
		"by bidder and key":    {audit.Search{BidderID: "ben", IdempotencyKey: "key-7"}, []int64{7}},
		"by another's key":     {audit.Search{BidderID: "ann", IdempotencyKey: "key-7"}, nil},
		"by time":              {audit.Search{From: second(4), Until: second(5)}, []int64{4, 5}},
		"before it began":      {audit.Search{Until: second(-1)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c.search.Limit = 3
			entries, err := history.Timeline(t.Context(), c.search, false)
			require.NoError(t, err)
			var found []int64
			for _, entry := range entries {
				found = append(found, entry.Sequence)
				require.Equal(t, audit.MoveTookLead, entry.Move)
			}
			require.Equal(t, c.want, found)
		})
	}
}

func TestAnyHistoryCanBeToldAndReplayed(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t)
	ctx := t.Context()
	domaintest.Check(t, func(t *rapid.T) {
		s := domaintest.Random(t)
		history := shelf.store(s)
		entries, err := history.Timeline(ctx, audit.Search{Limit: 1000}, false)
		require.NoError(t, err)
		require.Len(t, entries, len(s.Steps))
		for _, entry := range entries {
			require.Regexp(t, `^[A-Z][^%]+[^ ]\.$`, entry.Text)
			require.False(t, entry.Code != "" && entry.Amount+entry.MaxAmount != 0, "a refused amount is secret")
		}

		statement, err := history.Explain(ctx, "ann", nil, true)
		require.NoError(t, err)
		require.NotRegexp(t, `\b(ben|cyd|dee|eve|staff-7)\b`, statement.Text)

		sequence := rapid.Int64Range(1, s.Sequence).Draw(t, "sequence")
		var want domain.State
		for _, step := range s.Steps[:sequence] {
			want.Evolve(step.Event, step.Time)
		}
		got, at, err := history.Replay(ctx, sequence)
		require.NoError(t, err)
		require.Equal(t, []any{want.Lead, want.Status, want.EndsAt, s.Steps[sequence-1].Time},
			[]any{got.Lead, got.Status, got.EndsAt, at})
	})
}
