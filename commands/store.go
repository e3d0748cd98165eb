package commands

import (
	"context"
	"time"

	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// store is the core's Store on PostgreSQL. The log does its reading, and the member its changes to the cluster.
type store struct {
	*eventlog.Log
	*cluster.Member
	metrics *metrics
	writer  *eventlog.Writer // nil until a lease is held
}

func (s *store) Renew(ctx context.Context) (eventlog.PartitionSet, error) {
	s.disconnect(ctx)
	lease, owned, err := s.RenewLease(ctx)
	if err != nil {
		return 0, err
	}
	if s.writer, err = s.NewWriter(ctx, lease); err != nil {
		return 0, err
	}
	// Once this empty group is durable, on a synchronous standby too, so is all before it.
	if _, err := s.writer.Commit(ctx, &eventlog.Group{}); err != nil {
		return 0, err
	}
	return owned, s.Refresh(ctx)
}

func (s *store) disconnect(ctx context.Context) {
	if s.writer != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 50*time.Millisecond)
		defer cancel()
		s.writer.Close(ctx)
		s.writer = nil
	}
}

func (s *store) Commit(ctx context.Context, g *eventlog.Group) (int64, error) {
	started := time.Now()
	number, err := s.writer.Commit(ctx, g)
	if err == nil {
		s.metrics.committed(g.Len(), time.Since(started))
	}
	return number, err
}
