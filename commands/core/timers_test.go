package core

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
)

func TestTimersAreBroughtForwardAfterTheGroupThatDidNotKnowOfTheOutage(t *testing.T) {
	now := Moment{Now: domaintest.Start, View: &cluster.View{}}
	c := New(Config{FilterBytes: 1 << 10}, now)
	c.standing.Owned = eventlog.AllPartitions
	c.commits.open.add(&Job{chore: timerChore})
	now.View.Outages = []cluster.Outage{{
		Outage:     domain.Outage{Start: now.Now, End: now.Now.Add(time.Minute)},
		Partitions: eventlog.AllPartitions,
	}}

	require.False(t, c.hasten(), "the open group would put its timer back")

	c.commits.open = &group{serial: c.commits.open.serial + 1}
	c.commits.open.add(&Job{})
	require.True(t, c.hasten(), "later groups know of the outage, and are not waited for")
}
