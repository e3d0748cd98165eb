package clock_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/platform/clock"
)

func TestTheClockFollowsTheDatabaseNotTheMachine(t *testing.T) {
	for _, skew := range []time.Duration{-10 * time.Minute, 10 * time.Minute} {
		c, now := clock.New(), time.Now()
		c.Correct(now.Add(skew), now, now)
		require.WithinDuration(t, now.Add(skew), c.Now().Time(), time.Minute)
	}
}

func TestASlowReplyDoesNotMoveAClockThatAgreesWithIt(t *testing.T) {
	c, now := clock.New(), time.Now()
	c.Correct(now.Add(-time.Hour), now.Add(-time.Hour), now)
	require.WithinDuration(t, now, c.Now().Time(), time.Minute)
}

func TestACorrectionKeepsWhatWasAdvanced(t *testing.T) {
	c, now := clock.New(), time.Now()
	c.Advance(time.Hour)
	c.Correct(now, now, now)
	require.WithinDuration(t, now.Add(time.Hour), c.Now().Time(), time.Minute)
}
