package commands_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// awaitSpread waits until each node owns its share and nothing else.
func (w *world) awaitSpread(nodes ...*node) {
	w.eventually(func() bool {
		var all eventlog.PartitionSet
		for _, n := range nodes {
			view := n.Cluster().View()
			owned := view.OwnedBy(n.Cluster().ID)
			if all |= owned; owned == 0 || owned != view.Assigned() {
				return false
			}
		}
		return all == eventlog.AllPartitions
	})
}

func (n *node) ownedID() uuid.UUID {
	for {
		if id := eventlog.NewID(); n.Cluster().View().Owners[eventlog.PartitionOf(id)] == n.Cluster().ID {
			return id
		}
	}
}

func TestAnyNodeTakesAnyCommand(t *testing.T) {
	w := newWorld(t)
	owner, other := w.start(), w.start()
	w.awaitSpread(owner, other)
	id := other.createAs(owner.ownedID(), terms(t, domain.PresetStandard, domain.Overrides{}))

	ticket, bid := other.Receive(), bidOn(id, "ann", 100)
	forwarded := other.PlaceBids(ticket, bid)[0]
	require.NoError(t, forwarded.Err)
	require.Equal(t, ticket.ReceivedAt, forwarded.Attempt.ReceivedAt)
	forwarded.Replayed = true
	require.Equal(t, forwarded, owner.send(bid))

	_, err := other.Execute(t.Context(), id, domain.Amend{Patch: domain.Patch{Title: new("")}})
	require.Equal(t, &domain.Invalid{Field: "title", Message: "is required"}, err)
	_, err = other.Execute(t.Context(), id, domain.Resume{})
	require.ErrorIs(t, err, &domain.Refusal{Code: domain.CodeNotPaused})
	require.Zero(t, other.must(id, domain.Void{BidderID: "ann", Cause: domain.Cause{Reason: "slip"}}).BidCount)
}

func TestASaleIsRunThroughANodeThatDoesNotOwnIt(t *testing.T) {
	w := newWorld(t)
	owner, other := w.start(), w.start()
	w.awaitSpread(owner, other)
	sale := owner.ownedID()
	vase := domain.Patch{Title: new("Vase"), LotNumber: new("1")}
	lot := domain.LotChange{ID: eventlog.LotID(sale, eventlog.NewID()), Patch: vase}
	run := func(command domain.SaleCommand) (commands.Result, error) {
		return other.ExecuteSale(t.Context(), sale, command)
	}
	_, err := run(domain.CreateSale{Terms: domain.SaleTerms{
		Title: "Spring", SellerID: "house", Currency: "EUR", TimeZone: "UTC",
		FirstCloseAt: w.clock.Now().Add(time.Hour),
		Rules:        terms(t, domain.PresetStandard, domain.Overrides{}).Rules,
	}})
	require.NoError(t, err)

	_, err = run(domain.ChangeLots{Sequence: 1, Lots: []domain.LotChange{lot}})
	var failures domain.LotErrors
	require.ErrorAs(t, err, &failures)
	require.ErrorContains(t, failures[0].Err, "starting_price")

	lot.Patch.StartingPrice = new(domain.Money(100))
	for _, command := range []domain.SaleCommand{
		domain.ChangeLots{Sequence: 1, Lots: []domain.LotChange{lot}}, domain.PublishSale{},
		domain.EachLot{Command: domain.Pause{}},
	} {
		result, err := run(command)
		require.NoError(t, err)
		require.Equal(t, []uuid.UUID{lot.ID}, result.Changed)
	}
	require.Equal(t, domain.StatusPaused, w.auction(lot.ID).Status)
}

func TestNoClientCanSupplyAStamp(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetStandard)
	body := fmt.Sprintf(`{"jobs":[{"stream":%q,"received_at":"2001-01-01T00:00:00Z","hold_ms":5000,
		"bid":{"bidder_id":"ann","idempotency_key":"k","amount":100}}]}`, id)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.url+commands.ForwardPath,
		strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Authorization", "Outcry-Node guess")
	request.Close = true

	response, err := http.DefaultClient.Do(request)

	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusUnauthorized, response.StatusCode)
	require.EqualValues(t, 1, n.auction(id).Sequence)
}

func TestABlockIsAnsweredOnceEveryOwnerHasAppliedIt(t *testing.T) {
	w := newWorld(t)
	a, b := w.start(), w.start()
	w.awaitSpread(a, b)
	standard := terms(t, domain.PresetStandard, domain.Overrides{})
	ids := []uuid.UUID{a.createAs(a.ownedID(), standard), b.createAs(b.ownedID(), standard)}

	for _, want := range []domain.Code{domain.CodeBidderBlocked, ""} {
		_, err := a.SetBlock(t.Context(), domain.SetBlock{BidderID: "eve", Blocked: want != ""})
		require.NoError(t, err)
		for _, id := range ids {
			require.Equal(t, want, b.bid(id, "eve", 100).Code)
		}
	}
}

func TestARollingRestartFailsNoBid(t *testing.T) {
	w := newWorld(t)
	steady, restarting := w.start(), w.start()
	w.awaitSpread(steady, restarting)
	ids := race(16, func(int) uuid.UUID { return steady.create(domain.PresetFixed) })
	var done atomic.Bool
	sent := inBackground(func() []int64 {
		return race(len(ids), func(i int) (count int64) {
			for ; !done.Load(); count++ {
				require.Equal(t, count+2, steady.bid(ids[i], "ann", 1).Sequence)
				time.Sleep(2 * time.Millisecond) //nolint:forbidigo // the bidder's pace
			}
			return count
		})
	})

	for range 2 {
		restarting.stop()
		restarting = w.start()
		w.awaitSpread(steady, restarting)
	}
	done.Store(true)

	for i, count := range <-sent {
		require.Equal(t, count+1, w.auction(ids[i]).Sequence)
	}
}

func TestANodeStaysReadyWhileItTakesOverFromOneThatDrains(t *testing.T) {
	w := newWorld(t)
	leaving, staying := w.start(), w.start()
	w.awaitSpread(leaving, staying)
	drained := inBackground(func() error { return leaving.Drain(t.Context()) })

	ownsAll := func() bool { return staying.Cluster().View().OwnedBy(staying.Cluster().ID) == eventlog.AllPartitions }
	for end := time.Now().Add(patience); !ownsAll(); runtime.Gosched() {
		require.True(t, staying.Ready())
		require.True(t, time.Now().Before(end), "it never took over")
	}
	require.NoError(t, <-drained)
}

func TestANodeThatWasDeclaredDeadRejoins(t *testing.T) {
	n := newWorld(t).start()
	id := n.create(domain.PresetStandard)
	held, joined := n.receiveFor(id), n.Cluster().View().Nodes[0].JoinedAt

	n.exec(`DELETE FROM nodes`)

	n.eventually(func() bool {
		nodes := n.Cluster().View().Nodes
		return len(nodes) == 1 && nodes[0].JoinedAt.After(joined)
	})
	require.ErrorIs(t, n.PlaceBids(held, bidOn(id, "bob", 100))[0].Err, commands.ErrUnavailable,
		"nobody waited for its old stamps")
	n.eventually(func() bool { return n.send(bidOn(id, "ann", 100)).Err == nil })
	require.EqualValues(t, 2, n.auction(id).Sequence)
}

func TestABurstOfOperatorsCommandsThroughAnotherNodeAllSucceed(t *testing.T) {
	w := newWorld(t)
	owner, other := w.start(), w.start()
	w.awaitSpread(owner, other)
	id := owner.createAs(owner.ownedID(), terms(t, domain.PresetStandard, domain.Overrides{}))

	for _, err := range race(100, func(int) error {
		_, err := other.Execute(t.Context(), id, domain.Reschedule{By: 1000})
		return err
	}) {
		require.NoError(t, err)
	}

	require.EqualValues(t, 101, w.auction(id).Sequence)
}

func TestAForwardedCommandThatCannotBeReadFailsAlone(t *testing.T) {
	w := newWorld(t)
	owner, other := w.start(), w.start()
	w.awaitSpread(owner, other)
	id := other.createAs(owner.ownedID(), terms(t, domain.PresetStandard, domain.Overrides{}))

	failures := race(40, func(i int) error {
		if i%2 == 0 {
			return other.send(bidOn(id, "ann", 100)).Err
		}
		_, err := other.Execute(t.Context(), id, domain.FollowLink{}) // no node takes this from another
		return err
	})

	for i, err := range failures {
		if i%2 == 0 {
			require.NoError(t, err)
		} else {
			require.ErrorContains(t, err, `does not know the command "FollowLink"`)
		}
	}
}
