package gateway_test

import (
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"outcry/api/gateway"
	"outcry/cmd/outcry/node"
	"outcry/internal/platform/listener"
	"outcry/internal/store/backup"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
	"outcry/outbox/relay"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type object = outcrytest.JSON

func path(id string) string { return "/v1/auctions/" + id + "/watch" }

// A site is a node, NATS and a gateway.
type site struct {
	*outcrytest.Server
	nats    *outcrytest.NATS
	gateway *gateway.Gateway
}

func start(t *testing.T) site {
	server := outcrytest.StartNATS(t)
	return startGateway(t, outcrytest.Start(t, server.Relay), server)
}

func startGateway(t *testing.T, node *outcrytest.Server, server *outcrytest.NATS) site {
	g, err := gateway.Start(t.Context(), gateway.Config{
		NATSURL: server.URL, NodeURL: node.URL, Listen: listener.Config{Address: "127.0.0.1:0"},
		Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})
	require.NoError(t, err)
	t.Cleanup(g.Stop)
	s := site{node, server, g}
	s.awaitReadiness(t, http.StatusOK)
	return s
}

func (s site) awaitReadiness(t *testing.T, status int) {
	outcrytest.Eventually(t, "the gateway's readiness has changed", func() bool {
		return s.as("").Get("/readyz").Status == status
	})
}

// as returns a client of the gateway.
func (s site) as(bidder string) outcrytest.Client {
	if bidder == "" {
		return s.Anonymous().At(s.gateway.URL)
	}
	return s.Bidder(bidder).At(s.gateway.URL)
}

// watch has read the snapshot.
func (s site) watch(bidder, id string) *outcrytest.Watcher {
	w := s.as(bidder).Watch(path(id))
	w.Next("snapshot")
	return w
}

func (s site) bid(id, bidder string, maximum int) int {
	return s.Bid(id, object{"bidder_id": bidder, "max_amount": maximum}).Expect(http.StatusCreated).Int("sequence")
}

// outbidBy counts the outbid messages up to a sequence, and checks their order.
func outbidBy(t *testing.T, w *outcrytest.Watcher, sequence int) (n int) {
	last := 0
	for _, m := range w.UntilSequence(sequence) {
		require.GreaterOrEqual(t, m.Int("auction.sequence"), last)
		if last = m.Int("auction.sequence"); m.String("type") == "outbid" {
			n++
		}
	}
	return n
}

func TestAGatewayGivesTheSnapshotOfAnAuctionThatNATSNeverHeardOf(t *testing.T) {
	t.Parallel()
	earlier := outcrytest.Start(t)
	earlier.Clock.Advance(24 * time.Hour)
	id := earlier.Auction(object{"reserve_price": 90_000})
	earlier.Bid(id, object{"bidder_id": "ann", "max_amount": 5000}).Expect(http.StatusCreated)
	require.NoError(t, earlier.Stop())
	server := outcrytest.StartNATS(t)
	s := startGateway(t, earlier.Join(server.Relay), server)

	for _, bidder := range []string{"ann", "", "bob", ""} {
		snapshot := s.as(bidder).Events(path(id)).Next("snapshot")
		require.WithinDuration(t, s.Clock.Now().Time(), snapshot.Time("auction.server_time"), time.Hour)
		shown, read := snapshot.Object("auction"), s.as(bidder).At(s.URL).Get("/v1/auctions/"+id).Object("")
		shown["server_time"] = read["server_time"]
		require.Equal(t, read, shown)
	}
	s.as("").Handshake(path(uuid.NewString())).Expect(http.StatusNotFound)
	s.as("").Handshake(path(id) + "?token=" + s.Bidder("ann").Credential + "x").Expect(http.StatusUnauthorized)
	s.as("").Get("/v1/auctions/" + id).Expect(http.StatusNotFound)
}

func TestAGatewayPushesWhatANodeDoes(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.Auction()
	s.CatchUp()
	anyone, ann, annAgain, bob := s.watch("", id), s.watch("ann", id), s.watch("ann", id), s.watch("bob", id)

	s.Do(http.MethodPatch, "/v1/auctions/"+id, object{"title": "Silver telescope"}).Expect(http.StatusOK)
	anyone.Until(func(m outcrytest.Reply) bool { return m.Value("auction.title") == "Silver telescope" })
	s.bid(id, "ann", 2000)
	s.bid(id, "bob", 3000)
	s.bid(id, "ann", 4000)
	last := s.bid(id, "cat", 5000)
	for w, lost := range map[*outcrytest.Watcher]int{anyone: 0, ann: 2, annAgain: 2, bob: 1} {
		require.Equal(t, lost, outbidBy(t, w, last))
	}
	late := s.as("").Watch(path(id)).Next("snapshot")
	require.Equal(t, []any{"Silver telescope", last}, []any{late.String("auction.title"), late.Int("auction.sequence")})

	ann.Send(object{"type": "bid", "auction_id": id, "idempotency_key": "k", "amount": 9000})
	require.Equal(t, "WATCH_ONLY", ann.Next("error").String("code"))
	s.CatchUp()
	relayed := len(s.nats.Messages(relay.WatchStream))
	s.Bid(id, object{"bidder_id": "ann", "amount": 1}).Expect(http.StatusConflict)
	s.CatchUp()
	require.Len(t, s.nats.Messages(relay.WatchStream), relayed, "a refusal is not relayed")
	s.Advance(2 * time.Hour)
	require.Equal(t, "sold", anyone.Next("closed").String("auction.outcome.result"))

	s.gateway.Stop()
	_, err := anyone.End()
	require.Equal(t, websocket.StatusGoingAway, websocket.CloseStatus(err))
}

func TestAGatewayCatchesUpWhenNATSReturns(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*testing.T, *outcrytest.NATS){
		"with its store":    func(*testing.T, *outcrytest.NATS) {},
		"without its store": func(t *testing.T, n *outcrytest.NATS) { require.NoError(t, os.RemoveAll(n.Dir)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			id := s.Auction()
			s.CatchUp()
			ann, bob := s.watch("ann", id), s.watch("bob", id)
			ann.UntilSequence(s.bid(id, "ann", 2000))
			s.CatchUp()

			s.nats.Kill()
			s.awaitReadiness(t, http.StatusServiceUnavailable)
			s.as("").Handshake(path(id)).Expect(http.StatusServiceUnavailable)
			s.bid(id, "bob", 3000)
			meanwhile(t, s.nats)
			s.nats.Resume()

			require.Equal(t, "Bidder 2", ann.Until(func(m outcrytest.Reply) bool {
				return m.String("type") == "outbid"
			})[0].String("auction.leader"))
			s.awaitReadiness(t, http.StatusOK)
			last := s.bid(id, "ann", 4000)
			require.Zero(t, outbidBy(t, ann, last))
			bob.Until(func(m outcrytest.Reply) bool { return m.String("type") == "outbid" })
		})
	}
}

func TestAGatewayWithoutNATSAsksTheNodesAndWithoutThemSaysSo(t *testing.T) {
	t.Parallel()
	s := start(t)
	id := s.Auction()
	w := s.watch("", id)

	s.nats.Kill()
	w.UntilSequence(s.bid(id, "ann", 2000))

	require.NoError(t, s.Stop())
	_, err := w.End()
	require.Equal(t, websocket.StatusTryAgainLater, websocket.CloseStatus(err))
}

func TestAGatewayAsksTheNodesWhenTheyCannotReachNATS(t *testing.T) {
	t.Parallel()
	theirs := outcrytest.StartNATS(t)
	s := startGateway(t, outcrytest.Start(t, theirs.Relay), outcrytest.StartNATS(t))
	id := s.Auction()
	w := s.watch("", id)

	theirs.Kill()
	w.UntilSequence(s.bid(id, "ann", 2000))
}

func TestAGatewayStartsAfreshAfterARestoreThatNoNodeSaw(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	first := outcrytest.Start(t, server.Relay)
	s := startGateway(t, first, server)
	id := s.Auction()
	s.CatchUp()
	dump := filepath.Join(t.TempDir(), "dump")
	original := backup.Database{URL: s.DatabaseURL, BinDir: pgtest.BinDir(), Progress: io.Discard}
	require.NoError(t, original.Save(t.Context(), dump))
	w := s.watch("", id)
	s.bid(id, "ann", 2000)
	w.UntilSequence(s.bid(id, "bob", 3000))

	require.NoError(t, s.Stop())
	file, err := os.Open(dump)
	require.NoError(t, err)
	defer file.Close()
	restored := backup.Database{URL: pgtest.EmptyURL(t), BinDir: pgtest.BinDir(), Progress: io.Discard}
	require.NoError(t, restored.Restore(t.Context(), file))
	s.Server = outcrytest.Start(t, server.Relay, outcrytest.On(restored.URL), func(c *node.Config) {
		c.Listen.Address = strings.TrimPrefix(first.URL, "http://")
	})

	_, err = w.End()
	require.Equal(t, websocket.StatusServiceRestart, websocket.CloseStatus(err))
	s.awaitReadiness(t, http.StatusOK)
	w = s.as("").Watch(path(id))
	require.Equal(t, 1, w.Next("snapshot").Int("auction.sequence"))
	s.bid(id, "cat", 1500)
	require.Equal(t, 1, w.Next("update").Int("auction.bid_count"))
}

func TestTheGatewayCommand(t *testing.T) {
	t.Parallel()
	server := outcrytest.StartNATS(t)
	node := outcrytest.Serve(t, "--database-url", pgtest.URL(t), "--nats-url", server.URL)
	process := outcrytest.Launch(t, outcrytest.Command(t, "gateway", "--nats-url", server.URL, "--node-url", node.URL))
	id := node.Auction()
	w := node.Anonymous().At(process.URL).Watch(path(id))
	w.Next("snapshot")
	node.Bid(id, object{"bidder_id": "ann", "amount": 1234}).Expect(http.StatusCreated)
	require.Equal(t, 1234, w.Next("update").Int("auction.price"))
	require.Zero(t, process.Interrupt())

	output, code := outcrytest.Run(t, "gateway", "--nats-url", server.URL, "--node-url", "localhost")
	require.NotZero(t, code)
	require.Contains(t, output, "--node-url is")
}
