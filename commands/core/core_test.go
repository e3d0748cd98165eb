package core_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
)

// The simulator tests the core in depth. This shows how it is driven, and a promise that is about its tasks.

// An emptyStore has no events, and takes every commit.
type emptyStore struct{ core.Store }

func (emptyStore) Renew(context.Context) (eventlog.PartitionSet, error) {
	return eventlog.AllPartitions, nil
}

func (emptyStore) Commit(context.Context, *eventlog.Group) (int64, error) { return 1, nil }

func (emptyStore) Stagings(context.Context, eventlog.PartitionSet) ([]eventlog.Staging, error) {
	return nil, nil
}

func (emptyStore) Due(context.Context, *[eventlog.Partitions]domain.Instant, int) ([]uuid.UUID, error) {
	return nil, nil
}

func (emptyStore) Load(_ context.Context, ids []uuid.UUID, _ eventlog.Saw) (streams []*eventlog.Stream, _ error) {
	for _, id := range ids {
		streams = append(streams, &eventlog.Stream{ID: id})
	}
	return streams, nil
}

func TestAColdLoadHoldsUpNoOtherAuction(t *testing.T) {
	self := cluster.Node{ID: uuid.New(), Eligible: true, Watermarks: make([]int64, eventlog.Partitions)}
	view := &cluster.View{Nodes: []cluster.Node{self}}
	now := core.Moment{Now: domaintest.Start, Admits: true, Connected: true, View: view}
	for partition := range now.View.Owners {
		now.View.Owners[partition] = self.ID
	}
	now.View.Complete(self.ID, false, now.Now)
	c := core.New(core.Config{
		Self: self.ID, CacheBytes: 1 << 20, FilterBytes: 1 << 10,
		Secret:     func() domain.Digest { return domain.Digest{} },
		Watermarks: func(*cluster.View) cluster.Watermarks { return cluster.Watermarks{} },
	}, now)
	var answered []*core.Job
	var drive func(*core.Output)
	drive = func(out *core.Output) {
		answered = append(answered, out.Answered...)
		for _, task := range append([]*core.Task(nil), out.Tasks...) {
			task.Run(t.Context(), emptyStore{})
			drive(c.Finish(now, task))
			drive(c.Step(now, nil))
		}
	}
	job := func(id uuid.UUID, command core.Command) []*core.Job {
		return []*core.Job{{Stream: id, ReceivedAt: now.Now, Expires: time.Minute, Command: command}}
	}
	warm, bid := uuid.New(), core.Command{Bid: domain.Bid{BidderID: "ann", IdempotencyKey: "1", Amount: 1000}}
	create := domain.Create{Terms: domaintest.Terms(domain.PresetStandard), EndsAt: now.Now.Add(time.Hour)}
	drive(c.Step(now, job(warm, core.Command{Auction: create})))
	require.Len(t, answered, 1)

	load := c.Step(now, job(uuid.New(), bid)).Tasks[0]
	drive(c.Step(now, job(warm, bid)))

	require.Equal(t, core.QuickLane, load.Lane)
	require.Len(t, answered, 2)
	require.True(t, answered[1].Decision.Attempt.Leading)
	drive(&core.Output{Tasks: []*core.Task{load}})
	require.ErrorIs(t, answered[2].Err, domain.ErrNoAuction)
}
