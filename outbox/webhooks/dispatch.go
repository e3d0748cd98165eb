package webhooks

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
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
	d := dispatcher{Service: &Service{s.config, pool, s.client}, bulk: s.config.Work.Lane(work.Deliveries)}
	d.dispatch(ctx)
	return nil
}

// A dispatcher is a running Service. Its bulk work takes turns, which leaves a connection for
// the prompt deliveries, and the processors for bids.
type dispatcher struct {
	*Service
	bulk *work.Lane
}

// A sender makes the calls of one tier to one endpoint.
type sender struct {
	endpoint uuid.UUID
	tier     tier
}

func (d dispatcher) dispatch(ctx context.Context) {
	defer d.client.CloseIdleConnections()
	var workers sync.WaitGroup
	defer workers.Wait()
	workers.Go(func() { d.every(ctx, sweepEvery, d.Sweep) })
	workers.Go(func() { d.every(ctx, pollEvery, d.unpackAll) })

	var running sync.Map
	slots := map[uuid.UUID]*semaphore.Weighted{} // for calls, which an endpoint's senders share
	d.every(ctx, pollEvery, func(ctx context.Context) error {
		senders, err := d.sendersWithWork(ctx)
		for _, s := range senders {
			if slots[s.endpoint] == nil {
				slots[s.endpoint] = semaphore.NewWeighted(callsPerEndpoint)
			}
			free := slots[s.endpoint]
			if _, already := running.LoadOrStore(s, true); !already {
				workers.Go(func() {
					defer running.Delete(s)
					d.serve(ctx, s, free)
				})
			}
		}
		return err
	})
}

func (d dispatcher) unpackAll(ctx context.Context) (err error) {
	for found := true; found && err == nil; {
		d.inTurn(ctx, bulk, func() { found, err = d.unpack(ctx) })
	}
	return err
}

// inTurn does a step on the queue. It does so without a turn too, since calls that were made
// must be recorded while the node stops.
func (d dispatcher) inTurn(ctx context.Context, t tier, step func()) {
	if t == bulk {
		if _, turn, err := d.bulk.Take(ctx); err == nil {
			defer turn.End()
		}
	}
	step()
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

func (s *Service) sendersWithWork(ctx context.Context) ([]sender, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	rows, _ := s.pool.Query(ctx, `
		SELECT e.id, r FROM webhook_endpoints e, generate_series(0, $2::integer) r, LATERAL (
			SELECT FROM webhook_deliveries WHERE endpoint_id = e.id AND rank = r AND `+isDue+` ORDER BY due_at LIMIT 1
		) work WHERE enabled`, s.now(), bulk.last)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (sender, error) {
		found, waiting := sender{tier: prompt}, rankFew
		err := row.Scan(&found.endpoint, &waiting)
		if waiting >= bulk.first {
			found.tier = bulk
		}
		return found, err
	})
}

// serve keeps a sender's calls in flight until none is due. It holds no database
// connection during a call, and a call that hangs takes up only its own slot.
func (d dispatcher) serve(ctx context.Context, s sender, slots *semaphore.Weighted) {
	results := make(chan result, s.tier.calls)
	var finished []result
	for inFlight, failuresInARow := 0, 0; ; finished = gather(results) {
		d.inTurn(ctx, s.tier, func() {
			for range len(results) {
				finished = append(finished, <-results)
			}
			// If this fails, the claims lapse and the calls are made again.
			d.warn(ctx, d.finish(ctx, s.endpoint, finished))
			inFlight -= len(finished)
			for _, r := range finished {
				if failuresInARow++; r.failure == "" {
					failuresInARow = 0
				}
			}
			if failuresInARow < callsPerEndpoint {
				inFlight += d.start(ctx, s, s.tier.calls-inFlight, slots, results)
			}
		})
		if failuresInARow >= callsPerEndpoint {
			clock.Sleep(ctx, restAfterFailing)
			failuresInARow = 0
		}
		if inFlight == 0 {
			return
		}
	}
}

// start makes up to so many calls, as the endpoint's slots allow, and returns how many.
func (d dispatcher) start(ctx context.Context, s sender, most int, slots *semaphore.Weighted, done chan<- result) int {
	free := 0
	for free < most && slots.TryAcquire(1) {
		free++
	}
	claims, err := d.claim(ctx, s, free)
	d.warn(ctx, err)
	slots.Release(int64(free - len(claims)))
	for _, c := range claims {
		go func() {
			r := d.call(ctx, c)
			slots.Release(1)
			done <- r
		}()
	}
	return len(claims)
}

// gather waits a short while for a result.
func gather(results chan result) []result {
	select {
	case first := <-results:
		return []result{first}
	case <-time.After(pollEvery):
		return nil
	}
}
