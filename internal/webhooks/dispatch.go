package webhooks

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/internal/clock"
	"outcry/outbox"
)

const (
	connections      = 2
	pollEvery        = 200 * time.Millisecond
	sweepEvery       = time.Minute
	callsPerEndpoint = 16          // at once, from one node
	restAfterFailing = time.Second // keeps a dead endpoint's backlog from being tried at full speed
)

// Run makes the calls that are due until ctx ends. Any number of nodes may run at once.
// It has connections of its own, so that a backlog of calls delays no request.
func (s *Service) Run(ctx context.Context) error {
	config := s.pool.Config()
	config.MinConns, config.MaxConns = 0, connections
	config.ConnConfig.RuntimeParams["application_name"] = "outcry webhooks"
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// The queue is mostly empty when a statement is planned, and may hold millions a minute later.
		// A commit that a crash loses only makes a call again.
		_, err := conn.Exec(ctx, outbox.SessionSettings+`; SET enable_sort = off`)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	(&Service{s.config, pool, s.client}).dispatch(ctx)
	return nil
}

func (s *Service) dispatch(ctx context.Context) {
	defer s.client.CloseIdleConnections()
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(func() { s.every(ctx, sweepEvery, s.Sweep) })

	var served sync.Map
	s.every(ctx, pollEvery, func(ctx context.Context) error {
		endpoints, err := s.endpointsWithWork(ctx)
		for _, endpoint := range endpoints {
			if _, already := served.LoadOrStore(endpoint, true); !already {
				workers.Go(func() {
					defer served.Delete(endpoint)
					s.serve(ctx, endpoint)
				})
			}
		}
		return err
	})
}

// every logs only the first of a run of failures.
func (s *Service) every(ctx context.Context, period time.Duration, step func(context.Context) error) {
	var last error
	for clock.Sleep(ctx, period) {
		err := step(ctx)
		if last == nil {
			s.warn(ctx, err)
		}
		last = err
	}
}

func (s *Service) warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.config.Logger.Warn("webhooks wait for the database", "error", err)
	}
}

func (s *Service) endpointsWithWork(ctx context.Context) ([]uuid.UUID, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, _ := s.pool.Query(ctx, `
		SELECT e.id FROM webhook_endpoints e, LATERAL (
			SELECT FROM webhook_deliveries WHERE endpoint_id = e.id AND `+isDue+` ORDER BY due_at LIMIT 1
		) work WHERE enabled`, s.now())
	return pgx.CollectRows(rows, pgx.RowTo[uuid.UUID])
}

// serve keeps an endpoint's calls in flight until none is due. It holds no database
// connection during a call, and a call that hangs takes up only its own slot.
func (s *Service) serve(ctx context.Context, endpoint uuid.UUID) {
	results := make(chan result, callsPerEndpoint)
	inFlight, failuresInARow := 0, 0
	for {
		if failuresInARow >= callsPerEndpoint {
			clock.Sleep(ctx, restAfterFailing)
			failuresInARow = 0
		}
		claims, err := s.claim(ctx, endpoint, callsPerEndpoint-inFlight)
		s.warn(ctx, err)
		for _, c := range claims {
			go func() { results <- s.call(ctx, c) }()
		}
		if inFlight += len(claims); inFlight == 0 {
			return
		}
		finished := gather(results)
		inFlight -= len(finished)
		// If this fails, the claims lapse and the calls are made again.
		s.warn(ctx, s.settle(ctx, endpoint, finished))
		for _, r := range finished {
			if failuresInARow++; r.failure == "" {
				failuresInARow = 0
			}
		}
	}
}

// gather returns the results that are ready, after a short wait for the first.
func gather(results chan result) []result {
	select {
	case first := <-results:
		finished := []result{first}
		for range len(results) {
			finished = append(finished, <-results)
		}
		return finished
	case <-time.After(pollEvery):
		return nil
	}
}
