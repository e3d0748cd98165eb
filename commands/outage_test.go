package commands_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

func TestComingBackSellsNoLotThatNobodyCouldBidOn(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	guarded, unguarded := n.create(domain.PresetStandard), n.create(domain.PresetFixed)
	n.bid(guarded, "ann", 100)
	deadline := w.auction(guarded).EndsAt
	w.advanceTo(guarded, -10*time.Minute)
	n.bid(unguarded, "ann", 100)
	n.stop()
	w.clock.Advance(20 * time.Minute)

	n = w.start()

	require.Empty(t, n.bid(guarded, "bob", 200).Code)
	w.awaitStatus(unguarded, domain.StatusClosed)
	after := w.auction(guarded)
	length := after.LastOutage.End.Sub(after.LastOutage.Start)
	require.GreaterOrEqual(t, length, 20*time.Minute)
	require.Equal(t, deadline.Add(length+2*time.Minute), after.EndsAt)
	require.Zero(t, after.Extensions)
}

func TestAStuckAppendIsAnOutage(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	id, other := n.create(domain.PresetStandard), n.create(domain.PresetFixed)
	n.eventually(func() bool { return n.Cluster().View().Nodes[0].Eligible })
	release := w.stall(func() commands.Decision { return n.bid(other, "ann", 100) })
	w.advanceTo(id, -time.Second)

	time.Sleep(cluster.ShortestOutage + 100*time.Millisecond) //nolint:forbidigo // the outage itself

	require.Empty(t, release().Code)
	w.eventually(func() bool { return w.auction(id).Sequence > 1 })
	require.Equal(t, []domain.EventType{"AuctionCreated", "AuctionExtended"}, w.types(id))
	require.Equal(t, cluster.KindCommitGap, n.Cluster().View().Outages[0].Kind)
}

func TestADeclaredOutageMovesOpenLotsAndOffersAtOnce(t *testing.T) {
	n := newWorld(t).start()
	anHourToPay := domain.Overrides{PaymentWindow: new(domain.Millis(3_600_000))}
	sold := n.createAs(eventlog.NewID(), terms(t, domain.PresetStandard, anHourToPay))
	n.bid(sold, "ann", 100)
	n.advanceTo(sold, 0)
	closed := n.awaitStatus(sold, domain.StatusClosed)
	open := n.create(domain.PresetStandard)
	n.advanceTo(open, -time.Minute)
	far := n.create(domain.PresetStandard)
	deadline, now := n.auction(open).EndsAt, n.clock.Now()

	_, err := n.Cluster().Declare(t.Context(), now.Add(-90*time.Minute), now, domain.Cause{Reason: "front end down"})

	require.NoError(t, err)
	n.eventually(func() bool { return n.auction(open).EndsAt == deadline.Add(92*time.Minute) })
	n.eventually(func() bool { return n.auction(sold).Offer.ExpiresAt == closed.Offer.ExpiresAt.Add(92*time.Minute) })
	require.Equal(t, closed.Outcome, n.auction(sold).Outcome)
	require.EqualValues(t, 1, n.auction(far).Sequence)
}

func TestNoLotIsSoldWhileBidsFailAndEmptyCommitsPass(t *testing.T) {
	for name, trouble := range map[string]struct{ begin, end string }{
		"a full disk": {
			`CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
			CREATE TRIGGER no_space BEFORE INSERT ON events EXECUTE FUNCTION no_space()`,
			`DROP TRIGGER no_space ON events`,
		},
		"no heartbeat": {`ALTER TABLE nodes RENAME TO elsewhere`, `ALTER TABLE elsewhere RENAME TO nodes`},
	} {
		t.Run(name, func(t *testing.T) {
			n := newWorld(t).start()
			id := n.create(domain.PresetStandard)
			n.exec(trouble.begin)
			refused := inBackground(func() bool {
				for n.send(bidOn(id, "seller", 100)).Err == nil {
					time.Sleep(50 * time.Millisecond) //nolint:forbidigo // the bidder's pace
				}
				return true
			})
			if name == "no heartbeat" {
				<-refused
			}
			n.advanceTo(id, -time.Second)

			time.Sleep(cluster.ShortestOutage + 200*time.Millisecond) //nolint:forbidigo // the outage itself
			n.exec(trouble.end)

			n.eventually(func() bool { return n.auction(id).LastOutage.ID != 0 })
			require.Equal(t, domain.StatusLive, n.auction(id).Status)
			n.stop()
		})
	}
}

func TestANodeThatNeverOpensServesNoPartition(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	id := n.create(domain.PresetStandard)
	w.advanceTo(id, -time.Minute)
	n.stop()

	for range 2 {
		w.clock.Advance(time.Minute)
		failing, err := commands.Start(t.Context(), commands.Config{Log: w.log, Clock: w.clock})
		require.NoError(t, err)
		require.NoError(t, failing.Drain(t.Context()))
		moved := func() bool { return w.auction(id).Sequence > 1 }
		require.Never(t, moved, 3*cluster.HeartbeatInterval, 10*time.Millisecond)
		require.NoError(t, failing.Stop(t.Context()))
	}

	require.Empty(t, w.start().bid(id, "ann", 100).Code)
}

func TestAForwardStepOfTheDatabasesClockIsAnOutage(t *testing.T) {
	w := newWorld(t)
	w.exec(`CREATE TABLE skew AS SELECT interval '0' AS amount;
		CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
			RETURN pg_catalog.clock_timestamp() + (SELECT amount FROM skew)`)
	config := w.pool.Config()
	config.ConnConfig.RuntimeParams["search_path"] = "public, pg_catalog"
	n := w.start(func(c *commands.Config) { c.Log = w.openLog(config) })
	id := n.create(domain.PresetStandard)

	w.exec(`UPDATE skew SET amount = '2 hours'`) // as a node finds it after its machine has slept

	w.eventually(func() bool { return w.auction(id).Sequence > 1 })
	require.Equal(t, []domain.EventType{"AuctionCreated", "AuctionExtended"}, w.types(id))
}
