package projections_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/projections"
)

// Statuses, sellers and categories lie in long runs, as they do where auctions age, so a
// list that walks the wrong index reads thousands of rows before its first.
const copiesInRuns = `
	CREATE TEMP TABLE copies AS SELECT n, lpad(to_hex(n), 32, '0')::uuid AS id FROM generate_series(1, 20000) n;
	INSERT INTO auction_leads SELECT c.id, 1, 0, 0, 0, 0, 0, 0, 0, '' FROM copies c;
	INSERT INTO auction_terms SELECT c.id, '{}',
			CASE WHEN n = 9000 THEN 'sextant' ELSE 'clock' END::tsvector FROM copies c;
	INSERT INTO auctions SELECT c.id, lpad((n BETWEEN 9000 AND 9020)::integer::text, 32, '0')::uuid,
			to_timestamp(n), n <= 16000,
		(ARRAY['settled', 'unsold', 'closed', 'live', 'draft'])[(n + 3999) / 4000],
			'seller-' || n / 7000, 'x' || n, 'category-' || n / 7000,
		'', '', '', '', 'open', 0, now(), jsonb_build_object('id', c.id), false, 'USD', 0, 0, 0 FROM copies c;
	DROP TABLE copies`

func TestAListReadsAboutItsPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.stop()
	config := w.Pool.Config()
	config.MinConns, config.MaxConns = 0, 1
	pool := must(pgxpool.NewWithConfig(t.Context(), config))
	defer pool.Close()
	must(pool.Exec(t.Context(), `ALTER TABLE auctions SET (autovacuum_enabled = off);`+copiesInRuns))
	reader := projections.NewReader(pool, w.Log)
	pagesRead := func() (pages int) {
		must(pool.Exec(t.Context(), `SELECT pg_stat_force_next_flush()`))
		require.NoError(t, pool.QueryRow(t.Context(), `
			SELECT heap_blks_hit + heap_blks_read + idx_blks_hit + idx_blks_read
			FROM pg_statio_user_tables WHERE relname = 'auctions'`).Scan(&pages))
		return pages
	}

	type query = projections.AuctionQuery
	orders := []projections.Order{projections.ByNewest, projections.ByEnding, projections.ByEnded}
	deep := projections.Position{
		Reading: 1,
		ID:      uuid.UUID{14: 10_000 / 256, 15: 10_000 % 256},
		EndsAt:  domain.InstantOf(time.Unix(10_000, 0)),
	}
	for _, statistics := range []string{`SELECT`, `ANALYZE`} {
		must(pool.Exec(t.Context(), statistics))
		for _, q := range []query{
			{}, {Drafts: true}, {Status: domain.StatusSettled}, {Status: domain.StatusClosed},
			{Status: domain.StatusLive}, {Status: domain.StatusPaused},
			{SellerID: "seller-1"}, {SellerID: "seller-0", Status: domain.StatusLive}, {SellerID: "nobody"},
			{Category: "category-1"}, {Category: "category-2", Status: domain.StatusSettled},
			{SaleID: uuid.UUID{15: 1}}, {SaleID: uuid.UUID{15: 1}, Status: domain.StatusClosed}, {ExternalID: "x9000"},
			{AwaitsOperator: true}, {AwaitsOperator: true, SellerID: "seller-1"},
			{Search: "clock"}, {Search: "sextant"}, {Search: "harpsichord", Category: "category-1"},
		} {
			for _, q.Order = range orders {
				for _, q.After = range []projections.Position{{}, deep} {
					q.Limit = 5
					before := pagesRead()
					must(reader.Auctions(t.Context(), q))
					require.Less(t, pagesRead()-before, 60, "after %s: %+v", statistics, q)
				}
			}
		}
	}
}
