package main_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

// An answer is a bid and the decision that its bidder was told.
type answer struct {
	key   string
	bid   outcrytest.JSON
	reply outcrytest.Reply
}

// crowd bids on one auction, and remembers every decision that it is told.
type crowd struct {
	mu      sync.Mutex
	answers []answer
	sent    atomic.Int64
	bidders sync.WaitGroup
}

// bid reports whether the bid was decided.
func (c *crowd) bid(client outcrytest.Client, auction string) bool {
	n := c.sent.Add(1)
	a := answer{
		key: fmt.Sprint("key-", n),
		bid: outcrytest.JSON{"bidder_id": fmt.Sprint("bidder-", n%7), "amount": 1000 + 2500*n},
	}
	var err error
	a.reply, err = client.WithKey(a.key).TryBid(auction, a.bid)
	if err != nil || a.reply.Status != http.StatusCreated && a.reply.Status != http.StatusConflict {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers = append(c.answers, a)
	return true
}

// bidUntilCutOff returns once bidding is under way.
func (c *crowd) bidUntilCutOff(t *testing.T, client outcrytest.Client, auction string) {
	enough := c.sent.Load() + 300
	for range 16 {
		c.bidders.Go(func() {
			for decided := true; decided; {
				decided = c.bid(client, auction)
			}
		})
	}
	outcrytest.Eventually(t, "bidding is under way", func() bool { return c.sent.Load() > enough })
}

// requireKept retries every answered bid: each must be known, with the same receipt.
func (c *crowd) requireKept(t *testing.T, client outcrytest.Client, auction string) {
	require.NotEmpty(t, c.answers)
	for _, a := range c.answers {
		again := client.WithKey(a.key).Bid(auction, a.bid).Expect(a.reply.Status)
		require.Equal(t, "true", again.Header.Get("Idempotent-Replayed"), "%s was lost", a.key)
		require.JSONEq(t, string(a.reply.Body), string(again.Body))
	}
}

var noJumpLimit = outcrytest.JSON{"preset": "fixed"}

func TestKillUnderLoadLosesNoAnsweredBid(t *testing.T) {
	t.Parallel()
	server := outcrytest.Serve(t)
	auction := server.Auction(noJumpLimit)
	var bidders crowd
	for range 2 {
		bidders.bidUntilCutOff(t, server.Client, auction)
		server.Kill()
		bidders.bidders.Wait()
		server = server.Restart()
	}
	bidders.requireKept(t, server.Client, auction)
}

func TestWithTheDatabaseDownCallersGet503AndTheServerRecovers(t *testing.T) {
	t.Parallel()
	postgres, err := localpg.Start(t.Context(), localpg.Config{Dir: t.TempDir(), BinDir: pgtest.BinDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, postgres.Stop()) })
	server := outcrytest.Serve(t, "--database-url", postgres.URL())
	auction := server.Auction(noJumpLimit)
	var bidders crowd
	bidders.bidUntilCutOff(t, server.Client, auction)

	require.NoError(t, postgres.Kill())
	bidders.bidders.Wait()
	outcrytest.Eventually(t, "the node is unready", func() bool {
		return server.Get("/readyz").Status == http.StatusServiceUnavailable
	})
	server.Get("/healthz").Expect(http.StatusOK)
	for _, reply := range []outcrytest.Reply{
		server.Bid(auction, outcrytest.JSON{"bidder_id": "ann", "amount": 1000}),
		server.Get("/v1/auctions"),
		server.Get("/v1/auctions/" + auction + "/events"),
	} {
		require.NotEmpty(t, reply.Expect(http.StatusServiceUnavailable).Header.Get("Retry-After"))
	}

	require.NoError(t, postgres.Resume(t.Context()))
	outcrytest.Eventually(t, "a bid is decided", func() bool { return bidders.bid(server.Client, auction) })
	bidders.requireKept(t, server.Client, auction)
	later := server.Auction()
	outcrytest.Eventually(t, "the projections have caught up", func() bool {
		return strings.Contains(string(server.Get("/v1/auctions").Body), later)
	})
}

func TestCtrlCAnswersTheQueuedBidsBeforeTheDatabaseStops(t *testing.T) {
	t.Parallel()
	dir, metricsAddress := t.TempDir(), fmt.Sprint("127.0.0.1:", pgtest.FreePort(t))
	server := outcrytest.Serve(t, "--data-dir", dir, "--metrics-listen", metricsAddress)
	metrics := outcrytest.NewClient(t, "http://"+metricsAddress, "")
	auction := server.Auction(noJumpLimit)

	// While the events are locked, bids can only queue.
	address, running := localpg.Running(t.Context(), dir)
	require.True(t, running)
	obstacle, err := pgtest.Connect(t, address).Begin(t.Context())
	require.NoError(t, err)
	defer obstacle.Rollback(t.Context()) //nolint:errcheck // It is over by then, unless the test has failed.
	_, err = obstacle.Exec(t.Context(), `LOCK events IN EXCLUSIVE MODE`)
	require.NoError(t, err)
	const queued = 20
	var bidders crowd
	for range queued {
		bidders.bidders.Go(func() { bidders.bid(server.Client, auction) })
	}
	outcrytest.Eventually(t, "the bids are queued", func() bool {
		return strings.Contains(string(metrics.Get("/metrics").Body), fmt.Sprintf("outcry_queue_depth %d\n", queued))
	})

	server.Signal(syscall.SIGINT)
	outcrytest.Eventually(t, "the node is unready", func() bool {
		return server.Get("/readyz").Status == http.StatusServiceUnavailable
	})
	require.NoError(t, obstacle.Rollback(t.Context()))
	bidders.bidders.Wait()
	require.Len(t, bidders.answers, queued)
	require.Zero(t, server.Interrupt())
	require.NoFileExists(t, dir+"/postgres/postmaster.pid", "PostgreSQL stopped cleanly")
	bidders.requireKept(t, server.Restart().Client, auction)
}
