// Package seed fills an event log in bulk, before any node runs on it. The domain decides
// every event and the log's own writer stores it, so the histories are valid in full and
// a node derives the projections from them as it would from any backlog.
package seed

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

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
	err              error // the first; nothing is stored after it
}

// Write stores a plan's auctions and returns their ids.
func Write(ctx context.Context, pool *pgxpool.Pool, log *eventlog.Log, plan Plan) ([]uuid.UUID, error) {
	lease := eventlog.Lease{Node: uuid.New()}
	if err := pool.QueryRow(ctx, `
		WITH node AS (INSERT INTO nodes VALUES ($1, '', now(), now(), false, 0, 0, '{}'))
		INSERT INTO leases (node) VALUES ($1) RETURNING epoch`, lease.Node).Scan(&lease.Epoch); err != nil {
		return nil, fmt.Errorf("take a lease for seeding: %w", err)
	}
	writer, err := log.NewWriter(ctx, lease)
	if err != nil {
		return nil, err
	}
	defer writer.Close(ctx)

	s := &seeder{ctx: ctx, writer: writer, filling: &eventlog.Group{}, sending: &eventlog.Group{}}
	ids := plan.write(s)
	s.flush()
	if err := cmp.Or(s.err, s.commit.Wait()); err != nil {
		return nil, fmt.Errorf("seed: %w", err)
	}
	_, err = pool.Exec(ctx, `DELETE FROM nodes WHERE id = $1`, lease.Node)
	return ids, err
}

func (s *seeder) decide(stream *eventlog.Stream, command domain.Command, at domain.Instant) {
	if s.err != nil {
		return
	}
	state := cmp.Or(stream.Auction, &domain.State{})
	events, err := domain.Decide(state, command, domain.Facts{ReceivedAt: at, DecidedAt: at, Secret: secret})
	for i := 0; i < len(events) && err == nil; i++ {
		_, err = s.filling.Append(stream, events[i], at)
	}
	if s.err = err; s.filling.Len() >= groupSize {
		s.flush()
	}
}

func (s *seeder) flush() {
	if s.err = cmp.Or(s.err, s.commit.Wait()); s.err != nil {
		return
	}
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
