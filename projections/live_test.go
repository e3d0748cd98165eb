package projections_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"outcry/domain"
	"outcry/internal/platform/machine"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/logtest"
	"outcry/projections"
)

func newLive(h *logtest.History, log *eventlog.Log, maxBytes int) *projections.Live {
	follower, _ := h.Follow(log)
	return projections.NewLive(follower, maxBytes)
}

func TestLiveShowsThisNodesWritesAtOnce(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	live, id := newLive(h, h.Log, machine.Caches().Live), h.Create(domain.Terms{}, time.Hour)
	_, err := live.Get(t.Context(), id, "")
	require.ErrorIs(t, err, domain.ErrNoAuction)

	encodings := 0
	for i := range 20 {
		h.Bid(id, bidders[i%2], 0, h.Streams[id].Auction.Lead.Ceiling+1000)
		h.Commit()
		for range 2 {
			got := must(live.Get(t.Context(), id, "ann"))
			require.Equal(t, h.Streams[id].Auction.Lead, got.Lead)
			require.Equal(t, h.Streams[id].Auction.Ledger["ann"], got.Bidder)
			body := got.Memo.Body(0, func() []byte { encodings++; return fmt.Append(nil, got.Sequence) })
			require.Equal(t, fmt.Sprint(i+2), string(body))
		}
	}
	require.Equal(t, 20, encodings)
}

func TestLiveWaitsForAnotherNodesFirstEvent(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	live, id := newLive(h, h.OtherLog(), machine.Caches().Live), h.Create(domain.Terms{}, time.Hour)
	soon, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := live.GetAtLeast(soon, id, "", 1)
	require.ErrorIs(t, err, projections.ErrNotYet)
	require.Eventually(t, func() bool { held, _ := live.Size(); return held == 0 }, logtest.Patience, time.Millisecond)

	var waiter errgroup.Group
	ctx := h.Context()
	waiter.Go(func() error { _, err := live.GetAtLeast(ctx, id, "", 1); return err })
	require.Eventually(t, func() bool { held, _ := live.Size(); return held == 1 }, logtest.Patience, time.Millisecond)
	h.Commit()
	require.NoError(t, waiter.Wait())
}

// A cache with room for two auctions loads all the time, while the follower is at work.
func TestLiveLosesNoEventToALoadAndKeepsWhatIsWatched(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	live, ctx := newLive(h, h.OtherLog(), 8000), h.Context()
	var ids []uuid.UUID
	for range 8 {
		ids = append(ids, h.Create(domain.Terms{Preset: domain.PresetFixed}, time.Hour))
	}
	h.Commit()
	const rounds = 60
	var readers errgroup.Group
	for _, id := range ids[1:] {
		readers.Go(func() error {
			for sequence := int64(1); sequence <= rounds+1; sequence += 3 {
				got, err := live.GetAtLeast(ctx, id, "", sequence)
				if err != nil || got.BidCount != got.Sequence-1 {
					return errors.Join(err, fmt.Errorf("%d bids at event %d", got.BidCount, got.Sequence))
				}
			}
			return nil
		})
	}
	steps := make(chan [2]int64, rounds+1)
	stop := must(live.Watch(ctx, ids[0], func(c projections.Change) {
		step := [2]int64{0, c.After.Sequence}
		if c.Record.Event != nil {
			step[0] = c.Record.Sequence - 1
		}
		steps <- step
	}))
	for round := range rounds {
		for _, id := range ids {
			h.Bid(id, bidders[round%2], h.Streams[id].Auction.MinNextBid(), 0)
		}
		h.Commit()
	}
	require.NoError(t, readers.Wait())
	for sequence := range int64(rounds + 1) {
		require.Equal(t, [2]int64{sequence, sequence + 1}, <-steps)
	}
	stop()

	all := must(live.GetMany(ctx, append(ids, uuid.New()), ""))
	require.Len(t, all, len(ids))
	_, bytes := live.Size()
	require.LessOrEqual(t, bytes, 8000)
}

func TestLiveMissesNothingWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	h := logtest.New(t)
	config := h.Pool.Config()
	config.ConnConfig.RuntimeParams["application_name"] = "away"
	log := must(eventlog.Open(t.Context(), config))
	t.Cleanup(log.Close)
	live, id := newLive(h, log, machine.Caches().Live), h.Create(domain.Terms{}, time.Hour)
	h.Commit()
	must(live.Get(t.Context(), id, ""))
	h.Exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE application_name = 'away' AND datname = current_database()`)
	h.Bid(id, "ann", 1000, 0)
	h.Commit()
	require.Eventually(t, func() bool {
		got, _ := live.Get(t.Context(), id, "")
		return got.BidCount == 1
	}, logtest.Patience, 10*time.Millisecond)
}
