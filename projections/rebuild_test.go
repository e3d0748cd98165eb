package projections_test

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"outcry/domain"
	"outcry/internal/testing/logtest"
	"outcry/projections"
)

func TestRebuildGivesIdenticalRowsAndDefinitions(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for round := range 10 {
		if w.work(150); round == 5 { // longer than a page of the log, so the totals are filled in two portions
			long := w.Create(domain.Terms{Preset: domain.PresetFixed, SellerID: sellers[0]}, time.Hour)
			for i := range 10_100 {
				w.Bid(long, bidders[i%2], w.state(long).MinNextBid(), 0)
			}
		}
		w.settle()
	}
	const definitions = `SELECT indexdef FROM pg_indexes WHERE schemaname !~ '^pg_'
		UNION ALL SELECT oid::regclass || reloptions::text FROM pg_class WHERE reloptions IS NOT NULL
		UNION ALL SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_' ORDER BY 1`
	rows, defined := w.dump(), w.column(definitions)
	w.Exec(`INSERT INTO outbox_cursors (consumer, position) VALUES ('notices', 7)`)
	w.Exec(`UPDATE auction_leads SET price = 1; DELETE FROM result_totals`)

	done := w.rebuild()
	require.Equal(t, rows, w.dump())
	require.Equal(t, defined, w.column(definitions))
	require.Equal(t, []string{"7"}, w.column(`SELECT position::text FROM outbox_cursors WHERE consumer = 'notices'`))
	require.Equal(t, []string{"true"},
		w.column(`SELECT (count(*) = $1 AND count(*) = $2)::text FROM events`, done.Events, done.Total))
}

func TestAPendingRebuildIsDoneBeforeAnyFigureIsShown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.work(300)
	w.settle()
	w.stop()
	rows := w.dump()
	w.Exec(`TRUNCATE ` + strings.Join(projections.Tables, ", ") + `; INSERT INTO pending_rebuild DEFAULT VALUES`)
	for _, view := range []string{"auctions", "results", "bids"} {
		_, err := w.Pool.Exec(t.Context(), `SELECT count(*) FROM analytics.`+view)
		require.ErrorContains(t, err, "being upgraded", view)
	}
	var nodes errgroup.Group
	for range 2 {
		log := w.OtherLog()
		nodes.Go(func() error {
			if err := projections.RebuildIfPending(t.Context(), w.Pool, log, w.Logger); err != nil {
				return err
			}
			_, err := w.Pool.Exec(t.Context(), `TABLE analytics.results`)
			return err
		})
	}
	require.NoError(t, nodes.Wait())
	require.Equal(t, rows, w.dump())
}

func TestRebuildWhileBiddingAndReadingGoOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.work(500)
	log := w.OtherLog()
	ctx, finish := context.WithCancel(w.Context())
	var others errgroup.Group
	others.Go(func() error {
		defer finish()
		for range 2 {
			if _, err := projections.Rebuild(ctx, log, w.Logger, func(projections.Progress) {}); err != nil {
				return err
			}
		}
		return nil
	})
	others.Go(func() error {
		for ctx.Err() == nil {
			if _, err := w.Auctions(t.Context(), projections.AuctionQuery{Limit: 5, Search: "clock"}); err != nil {
				return err
			}
		}
		return nil
	})
	for ctx.Err() == nil {
		w.work(10)
	}
	require.NoError(t, others.Wait())
	w.work(200)
	w.requireEqualsReplay()

	mixed := w.dump()
	w.rebuild()
	require.Equal(t, mixed, w.dump())
}

func TestViewsAndGrantsSurviveARebuildThatWaitsForALongQuery(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.work(300)
	w.settle()
	role := "reporter_" + strings.ToLower(rand.Text())
	w.Exec(`CREATE ROLE ` + role + `; GRANT USAGE ON SCHEMA analytics TO ` + role +
		`; GRANT SELECT ON ALL TABLES IN SCHEMA analytics TO ` + role +
		`; GRANT SELECT ON sales TO ` + role + `; GRANT SELECT (price) ON auction_leads TO ` + role +
		`; CREATE VIEW mine AS SELECT count(*) FROM auctions JOIN analytics.auctions USING (id)`)
	t.Cleanup(func() {
		_, err := w.Pool.Exec(context.Background(), `DROP OWNED BY `+role+`; DROP ROLE `+role)
		require.NoError(t, err)
	})

	long := must(w.Pool.Begin(t.Context()))
	defer func() { _ = long.Rollback(context.Background()) }()
	must(long.Exec(t.Context(), `SELECT FROM analytics.results`))
	var rebuild errgroup.Group
	log, ctx := w.OtherLog(), w.Context()
	rebuild.Go(func() error {
		_, err := projections.Rebuild(ctx, log, w.Logger, func(projections.Progress) {})
		return err
	})
	require.Eventually(t, func() bool {
		return len(w.column(`SELECT mode FROM pg_locks WHERE NOT granted AND relation = 'result_totals'::regclass
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)) > 0
	}, logtest.Patience, 5*time.Millisecond)
	_, err := projections.Rebuild(ctx, log, w.Logger, nil)
	require.ErrorIs(t, err, projections.ErrRebuilding)
	w.work(100)
	w.settle()
	require.NoError(t, long.Rollback(t.Context()))
	require.NoError(t, rebuild.Wait())

	w.work(100)
	w.requireEqualsReplay()
	require.Equal(t, w.column(`SELECT count(*)::text FROM auctions WHERE published`),
		w.column(`SELECT count::text FROM mine`))
	w.Exec(`SET LOCAL ROLE ` + role + `; TABLE analytics.auctions; TABLE analytics.results;
		TABLE analytics.bids; TABLE analytics.freshness; TABLE sales; SELECT price FROM auction_leads`)
	_, err = w.Pool.Exec(t.Context(), `SET LOCAL ROLE `+role+`; SELECT ceiling FROM auction_leads`)
	require.ErrorContains(t, err, "permission denied")
}

func TestAnInterruptedRebuildChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.work(200)
	w.settle()
	before := w.dump()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := projections.Rebuild(ctx, w.Log, w.Logger, func(projections.Progress) { interrupt() })
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, before, w.dump())

	w.rebuild()
	require.Equal(t, before, w.dump())
}

func TestARebuildSetsAsideStreamsThatHaveLostTheirEnds(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	cut, gone, whole := w.Create(domain.Terms{}, time.Hour), w.Create(
		domain.Terms{},
		time.Hour,
	), w.Create(domain.Terms{}, time.Hour)
	w.Bid(cut, "ann", 1000, 0)
	w.Bid(whole, "ann", 1000, 0)
	w.settle()
	w.Exec(`ALTER TABLE events DISABLE TRIGGER append_only`)
	w.Exec(`DELETE FROM events WHERE stream = $1 AND sequence = 2 OR stream = $2`, cut, gone)

	require.Equal(t, 2, w.rebuild().SetAside)
	require.Equal(t, map[uuid.UUID]bool{cut: true, gone: true}, must(w.SetAside(t.Context())))
}
