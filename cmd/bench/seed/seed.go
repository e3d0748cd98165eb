// Package seed fills an event log in bulk, before any node runs on it. The domain decides
// every event and the log's own writer stores it, so the histories are valid in full and
// a node derives the projections from them as it would from any backlog. It fails through package must.
package seed

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rig"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

const groupSize = 2000

// A seeder fills one group while the one before it commits.
type seeder struct {
	ctx              context.Context
	writer           *eventlog.Writer
	filling, sending *eventlog.Group
	commit           errgroup.Group
}

// Write stores a plan's auctions and returns their ids.
func Write(r *rig.Rig, plan Plan) []uuid.UUID {
	ctx, lease := r.Context, eventlog.Lease{Node: uuid.New()}
	must.Succeed(r.Pool.QueryRow(ctx, `
		WITH node AS (INSERT INTO nodes VALUES ($1, '', now(), now(), false, 0, 0, '{}'))
		INSERT INTO leases (node) VALUES ($1) RETURNING epoch`, lease.Node).Scan(&lease.Epoch))
	writer := must.Get(r.Log.NewWriter(ctx, lease))
	defer writer.Close(ctx)

	s := &seeder{ctx: ctx, writer: writer, filling: &eventlog.Group{}, sending: &eventlog.Group{}}
	var ids []uuid.UUID
	failed := must.Catch(func() {
		ids = plan.write(s)
		s.flush()
	})
	must.Succeed(cmp.Or(failed, s.commit.Wait())) // The writer must be idle before it is closed.
	must.Get(r.Pool.Exec(ctx, `DELETE FROM nodes WHERE id = $1`, lease.Node))
	return ids
}

func (s *seeder) decide(stream *eventlog.Stream, command domain.Command, at domain.Instant) {
	facts := domain.Facts{ReceivedAt: at, DecidedAt: at, Secret: secret}
	for _, event := range must.Get(domain.Decide(cmp.Or(stream.Auction, &domain.State{}), command, facts)) {
		must.Get(s.filling.Append(stream, event, at))
	}
	if s.filling.Len() >= groupSize {
		s.flush()
	}
}

func (s *seeder) flush() {
	must.Succeed(s.commit.Wait())
	s.sending.Reset()
	s.filling, s.sending = s.sending, s.filling
	s.commit.Go(func() error {
		_, err := s.writer.Commit(s.ctx, s.sending)
		return err
	})
}

func secret() (d domain.Digest) {
	_, _ = rand.Read(d[:]) // never fails
	return d
}
