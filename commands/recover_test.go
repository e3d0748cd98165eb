package commands_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

func TestACommandThatTheDatabaseRejectsFailsNoOther(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)
	n.exec(`ALTER TABLE events ADD CHECK (position('poison' IN data) = 0)`)
	bids := []commands.Bid{bidOn(id, "ann", 100), bidOn(id, "poison", 5000), bidOn(id, "bob", 200)}

	decisions := n.PlaceBids(n.Receive(), bids...)

	require.ErrorIs(t, decisions[1].Err, eventlog.ErrRejected)
	require.NoError(t, decisions[0].Err)
	require.NoError(t, decisions[2].Err)
	require.Empty(t, decisions[2].Code, "it must not be judged against the bid that was never stored")
	require.EqualValues(t, 200, n.auction(id).Lead.Price)
}

func TestAnEventFromOutsideIsCaughtByTheVersionCheck(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	id := n.create(domain.PresetFixed)
	var lease eventlog.Lease
	require.NoError(t, w.pool.QueryRow(t.Context(), `SELECT node, epoch FROM leases`).Scan(&lease.Node, &lease.Epoch))
	writer, err := w.log.NewWriter(t.Context(), lease)
	require.NoError(t, err)
	defer writer.Close(t.Context())
	stream, err := w.log.LoadAt(t.Context(), id, eventlog.Latest)
	require.NoError(t, err)
	var group eventlog.Group
	_, err = group.Append(stream, &domain.AuctionWithdrawn{}, stream.Time)
	require.NoError(t, err)
	_, err = writer.Commit(t.Context(), &group)
	require.NoError(t, err)

	decision := n.bid(id, "ann", 100)

	require.Equal(t, domain.CodeAuctionClosed, decision.Code)
	require.EqualValues(t, 3, decision.Sequence)
}

// A lossyConn breaks just after, or just before, it sends something with a marker in it.
type lossyConn struct {
	net.Conn
	armed   *atomic.Bool
	deliver bool
}

func (c lossyConn) Write(b []byte) (int, error) {
	if !bytes.Contains(b, []byte("marker")) || !c.armed.Swap(false) {
		return c.Conn.Write(b)
	}
	if c.deliver {
		_, _ = c.Conn.Write(b)
		_, _ = c.Read(make([]byte, 4096)) // the reply, which is lost
	}
	return 0, c.Close()
}

func TestACommitWithoutAVerdictIsAnsweredOnce(t *testing.T) {
	for _, delivered := range []bool{true, false} {
		t.Run(fmt.Sprint("delivered=", delivered), func(t *testing.T) {
			w := newWorld(t)
			var armed atomic.Bool
			config := w.pool.Config()
			config.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := new(net.Dialer).DialContext(ctx, network, address)
				return lossyConn{conn, &armed, delivered}, err
			}
			n := w.start(func(c *commands.Config) { c.Log = w.openLog(config) })
			id := n.create(domain.PresetStandard)

			armed.Store(true)
			decision := n.bid(id, "marker", 100)
			require.False(t, armed.Swap(true))
			paused := n.must(id, domain.Pause{Cause: domain.Cause{Reason: "marker"}})

			require.False(t, armed.Load())
			require.False(t, decision.Replayed)
			require.Equal(t, domain.StatusPaused, paused.Status)
			require.Equal(t, []domain.EventType{"AuctionCreated", "BidPlaced", "AuctionPaused"}, w.types(id))
		})
	}
}

func TestADamagedStreamStopsOnlyItsOwnAuction(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	damaged, sound := n.create(domain.PresetFixed), n.create(domain.PresetFixed)
	n.bid(damaged, "ann", 100)
	n.stop()
	w.exec(`ALTER TABLE events DISABLE TRIGGER append_only`)
	w.exec(`UPDATE events SET data = 'x' WHERE stream = $1 AND sequence = 2`, damaged)

	n = w.start()
	decisions := n.PlaceBids(n.Receive(), bidOn(damaged, "bob", 200), bidOn(sound, "bob", 200))

	require.ErrorContains(t, decisions[0].Err, "event 2 of stream "+damaged.String()+" is damaged")
	require.NoError(t, decisions[1].Err)
	w.advanceTo(sound, 0)
	w.awaitStatus(sound, domain.StatusClosed)
}

func TestStopAnswersWhatIsQueued(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)
	bids := make([]commands.Bid, 20_000)
	for i := range bids {
		bids[i] = bidOn(id, "ann", 1)
	}
	answers := inBackground(func() []commands.Decision { return n.PlaceBids(n.Receive(), bids...) })
	n.eventually(func() bool { return n.auction(id).Sequence > 1 })

	n.stop()

	for _, d := range <-answers {
		require.NoError(t, d.Err)
	}
	require.EqualValues(t, len(bids)+1, n.auction(id).Sequence)
	require.ErrorIs(t, n.send(bidOn(id, "ann", 100)).Err, commands.ErrUnavailable)
}

func TestAVoidThatMeetsADamagedEventFailsAlone(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)
	n.bid(id, "ann", 100)
	n.exec(`ALTER TABLE events DISABLE TRIGGER append_only; UPDATE events SET data = 'x' WHERE sequence = 2`)

	_, err := n.Execute(t.Context(), id, domain.Void{BidSequence: 2, Cause: domain.Cause{Reason: "slip"}})

	require.ErrorAs(t, err, new(*eventlog.Damaged))
}

func TestAPanicInDecidingFailsOnlyItsCommand(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetFixed)

	_, err := n.Execute(t.Context(), id, (*domain.Pause)(nil))

	require.ErrorContains(t, err, "panic")
	require.Empty(t, n.bid(id, "ann", 100).Code)
}
