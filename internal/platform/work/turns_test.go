package work

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// fill takes all of a lane's turns.
func fill(t *testing.T, lane *Lane) (turns []*Turn) {
	for range lane.laneTurns() {
		_, turn, err := lane.Take(t.Context())
		require.NoError(t, err)
		turns = append(turns, turn)
	}
	return turns
}

// waitFor returns how long the next turn took to come, on synctest's clock.
func waitFor(t *testing.T, lane *Lane) (time.Duration, error) {
	began := time.Now()
	_, _, err := lane.Take(t.Context())
	return time.Since(began), err
}

func TestAFullLaneShedsAfterItsPatienceAndLeavesRoomForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewScheduler(func() bool { return false })
		searches := s.Lane(Browsing)
		fill(t, searches)
		waited, err := waitFor(t, searches)
		require.ErrorIs(t, err, ErrShed)
		require.InDelta(t, 1.5, waited.Seconds(), 0.5)
		again, _ := waitFor(t, searches)
		require.NotEqual(t, waited, again, "those who came together are not refused together")

		fill(t, s.Lane(Browsing))
		_, err = waitFor(t, s.Lane(Browsing))
		require.ErrorIs(t, err, ErrShed, "two lanes fill a class")
		fill(t, s.Lane(Reads))
	})
}

func TestAFullQueueShedsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := NewScheduler(func() bool { return false }).Lane(Browsing)
		fill(t, lane)
		for range mostWaiting {
			go func() { _, _, _ = lane.Take(t.Context()) }()
		}
		synctest.Wait()
		waited, err := waitFor(t, lane)
		require.ErrorIs(t, err, ErrShed)
		require.Zero(t, waited)
	})
}

func TestWorkRestsOnlyWhileBidsAreWaiting(t *testing.T) {
	const worked = 20 * time.Millisecond
	for bidsWaiting, rest := range map[bool]time.Duration{false: 0, true: 3 * worked} {
		synctest.Test(t, func(t *testing.T) {
			lane := NewScheduler(func() bool { return bidsWaiting }).Lane(Reports)
			turn := fill(t, lane)[0]
			time.Sleep(worked) //nolint:forbidigo // It moves synctest's clock.
			began := time.Now()
			require.NoError(t, turn.pace(t.Context()))
			require.Equal(t, rest, time.Since(began), "before its next query")

			time.Sleep(worked) //nolint:forbidigo // It moves synctest's clock.
			turn.End()
			turn.End()
			waited, err := waitFor(t, lane)
			require.NoError(t, err)
			require.Equal(t, rest, waited, "before the next in line")
			_, err = waitFor(t, lane)
			require.ErrorIs(t, err, ErrShed, "ending twice frees one turn")
		})
	}
}

func TestWorkThatYieldsWaitsForATurnBeforeItsNextQuery(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane := NewScheduler(func() bool { return false }).Lane(Imports)
		ctx, yielding, err := lane.Take(t.Context())
		require.NoError(t, err)
		Yield(ctx)
		time.AfterFunc(time.Second, fill(t, lane)[0].End)
		began := time.Now()
		require.NoError(t, yielding.pace(ctx))
		require.Equal(t, time.Second, time.Since(began))
	})
}

func TestAPageKeepsItsLatestTurnUntilItIsRendered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lane, page := NewScheduler(func() bool { return false }).Lane(Imports), Keep(context.Background())
		for range 2 {
			ctx, turn, err := lane.Take(page)
			require.NoError(t, err)
			Yield(ctx)
			turn.End()
		}
		time.AfterFunc(time.Second, func() { Release(page) })
		waited, err := waitFor(t, lane)
		require.NoError(t, err)
		require.Equal(t, time.Second, waited)
	})
}
