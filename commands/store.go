package commands

import (
	"context"
	"time"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// store is the core's Store on PostgreSQL. The log does its reading.
type store struct {
	*eventlog.Log
	member  *cluster.Member
	metrics *metrics

	lease  eventlog.Lease
	writer *eventlog.Writer // nil until a lease is held
}

func (s *store) Renew(ctx context.Context) (owned eventlog.PartitionSet, err error) {
	s.disconnect(ctx)
	if s.lease, owned, err = s.member.Renew(ctx); err != nil {
		return 0, err
	}
	if s.writer, err = s.NewWriter(ctx, s.lease); err != nil {
		return 0, err
	}
	// Once this empty group is durable, on a synchronous standby too, so is all before it.
	if _, err := s.writer.Commit(ctx, &eventlog.Group{}); err != nil {
		return 0, err
	}
	return owned, s.member.Refresh(ctx)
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

func (s *store) Claim(ctx context.Context, wanted eventlog.PartitionSet) (eventlog.PartitionSet, error) {
	return s.member.Claim(ctx, s.lease, wanted)
}

func (s *store) Release(ctx context.Context, partitions eventlog.PartitionSet, servedUntil domain.Instant) error {
	return s.member.Release(ctx, s.lease, partitions, servedUntil)
}

func (s *store) ReportGap(ctx context.Context, partitions eventlog.PartitionSet, start domain.Instant) error {
	return s.member.ReportGap(ctx, s.lease, partitions, start)
}
