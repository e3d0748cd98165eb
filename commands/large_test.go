package commands_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands"
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

const manyLots = 1200

func (n *node) createSale(id uuid.UUID) uuid.UUID {
	_, err := n.ExecuteSale(n.t.Context(), id, domain.CreateSale{Terms: domain.SaleTerms{
		Title: "Spring", SellerID: "house", Currency: "EUR", TimeZone: "UTC",
		FirstCloseAt: n.clock.Now().Add(time.Hour),
		Stagger:      10_000, Rules: terms(n.t, domain.PresetStandard, domain.Overrides{}).Rules,
	}})
	require.NoError(n.t, err)
	return id
}

func importOf(sale uuid.UUID) domain.ChangeLots {
	change := domain.ChangeLots{Sequence: 1}
	for i := range manyLots {
		change.Lots = append(change.Lots, domain.LotChange{
			ID: eventlog.LotID(sale, eventlog.NewID()), ExternalID: fmt.Sprint("stock-", i),
			Patch: domain.Patch{
				Title: new("Vase"), LotNumber: new(fmt.Sprint(i + 1)), StartingPrice: new(domain.Money(100)),
			},
		})
	}
	return change
}

func (n *node) publishedSale() (uuid.UUID, domain.ChangeLots) {
	sale := n.createSale(eventlog.NewID())
	lots := importOf(sale)
	for _, command := range []domain.SaleCommand{lots, domain.PublishSale{}} {
		_, err := n.ExecuteSale(n.t.Context(), sale, command)
		require.NoError(n.t, err)
	}
	return sale, lots
}

func (w *world) count(sql string) (n int) {
	require.NoError(w.t, w.pool.QueryRow(context.Background(), `SELECT `+sql).Scan(&n))
	return n
}

// failWhen has the commits that meet a condition fail without a verdict, until it is undone.
func (w *world) failWhen(change, table, condition string) (undo func()) {
	w.exec(fmt.Sprintf(`CREATE SEQUENCE failures;
		CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$
			BEGIN PERFORM nextval('failures'); RAISE disk_full; END $$;
		CREATE TRIGGER fail BEFORE %s ON %s FOR EACH ROW WHEN (%s) EXECUTE FUNCTION fail()`, change, table, condition))
	return func() { w.exec(`DROP TRIGGER fail ON ` + table) }
}

func TestALargeCommandCommitsInSlicesThroughAnyNode(t *testing.T) {
	w := newWorld(t)
	owner, other := w.start(), w.start()
	w.awaitSpread(owner, other)
	sale := other.createSale(owner.ownedID())

	pause := domain.EachLot{Command: domain.Pause{}}
	for _, command := range []domain.SaleCommand{importOf(sale), domain.PublishSale{}, pause} {
		result, err := other.ExecuteSale(t.Context(), sale, command)
		require.NoError(t, err)
		require.Len(t, result.Changed, manyLots)
	}

	require.Equal(t, 3*manyLots+3, w.count(`count(*) FROM events`))
	require.LessOrEqual(t, w.count(`max(events) FROM outbox`), 129)
	require.Zero(t, w.count(`count(*) FROM staged`))
}

func TestAnImportThatIsCutShortIsAllOrNothing(t *testing.T) {
	for name, c := range map[string]struct {
		change, condition string
		lots              int
	}{
		"before its seal": {"INSERT", "NEW.slice = 3", 0},
		"after its seal":  {"DELETE", "OLD.slice = 3", manyLots},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			n := w.start()
			sale := n.createSale(eventlog.NewID())
			undo := w.failWhen(c.change, "staged", c.condition)
			cutShort := inBackground(func() error {
				_, err := n.ExecuteSale(context.Background(), sale, importOf(sale))
				return err
			})
			w.eventually(func() bool { return w.count(`is_called::integer FROM failures`) == 1 })
			n.halt()
			require.ErrorIs(t, <-cutShort, commands.ErrUnavailable)
			undo()

			n = w.start()

			w.eventually(func() bool { return w.count(`count(*) FROM staged`) == 0 })
			stored, err := w.log.Sale(t.Context(), sale)
			require.NoError(t, err)
			require.Len(t, stored.Lots, c.lots)
			require.Equal(t, c.lots, w.count(`count(*) FROM events WHERE type = 1`))
			require.Equal(t, c.lots, w.count(`count(*) FROM external_ids`))
		})
	}
}

func TestASaleThatWaitsHoldsUpNoOtherAuctionInItsPartition(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	sale, lots := n.publishedSale()
	neighbour := n.createAs(eventlog.LotID(sale, eventlog.NewID()), terms(t, domain.PresetFixed, domain.Overrides{}))
	// Reading a slice back now waits for a lock, so the pause stands still after its seal.
	w.exec(`ALTER TABLE staged RENAME TO kept;
		CREATE FUNCTION slowly(changes bytea) RETURNS bytea LANGUAGE plpgsql STABLE
			AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN changes; END $$;
		CREATE VIEW staged AS SELECT sale, slice, slowly(changes) AS changes FROM kept;
		CREATE RULE stage AS ON INSERT TO staged DO INSTEAD INSERT INTO kept VALUES (NEW.sale, NEW.slice, NEW.changes)`)
	lock, err := w.pool.Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = lock.Rollback(context.Background()) }()
	_, err = lock.Exec(t.Context(), `SELECT pg_advisory_xact_lock(7)`)
	require.NoError(t, err)
	paused := inBackground(func() error {
		_, err := n.ExecuteSale(context.Background(), sale, domain.EachLot{Command: domain.Pause{}})
		return err
	})
	w.eventually(func() bool { return w.count(`count(*) FROM kept WHERE slice = 0`) == 1 })
	onLastLot := n.SubmitBids(n.Receive(), bidOn(lots.Lots[manyLots-1].ID, "ann", 100))

	require.Empty(t, n.bid(neighbour, "bob", 100).Code)
	w.advanceTo(neighbour, 0)
	w.awaitStatus(neighbour, domain.StatusClosed)

	require.NoError(t, lock.Rollback(t.Context()))
	require.NoError(t, <-paused)
	require.Equal(t, domain.CodeAuctionNotLive, onLastLot.Decisions()[0].Code, "the pause holds from its stamp")
	require.Equal(t, domain.StatusPaused, w.auction(lots.Lots[0].ID).Status, "though its deadline has come meanwhile")
}

func TestALaterLotFollowsAnOutageWhicheverIsLookedAtFirst(t *testing.T) {
	w := newWorld(t)
	n := w.start()
	_, lots := n.publishedSale()
	w.advanceTo(lots.Lots[0].ID, -time.Minute)
	last := lots.Lots[manyLots-1].ID
	before, now := w.auction(last).EndsAt, w.clock.Now()
	n.stop()
	w.exec(`INSERT INTO outages VALUES (1, -1, $1, $2, 'declared', '', '', '')`,
		now.Add(-time.Minute).Time(), now.Time())
	w.exec(`DELETE FROM timers`) // so that none gets to the first lot first

	paused := w.start().must(last, domain.Pause{})

	require.GreaterOrEqual(t, paused.EndsAt, before.Add(3*time.Minute))
}
