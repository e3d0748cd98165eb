package seed

import (
	"slices"
	"strings"

	"outcry/cmd/bench/must"
	"outcry/cmd/bench/rig"
	"outcry/internal/store/bulk"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"
)

// auctionTables have one row for each auction.
var auctionTables = []string{"auctions", "auction_leads", "auction_terms"}

// Multiply writes a plan again until the database holds it so many times, and returns all
// the ids. The plan must have a fixed Now and no bids, and be all that the database holds,
// fully projected. Each copy has events and a hash chain of its own; its rows in the
// projections are its original's under a new id, which is far quicker than deriving them.
func Multiply(r *rig.Rig, plan Plan, originals []uuid.UUID, times int) []uuid.UUID {
	ctx, pool := r.Context, r.Pool
	var dropIndexes, makeIndexes, scaleTotals, keepOriginals, copyRows, dropOriginals string
	must.Succeed(pool.QueryRow(ctx, scriptsSQL, auctionTables, times).Scan(&dropIndexes, &makeIndexes, &scaleTotals))
	must.Succeed(pool.QueryRow(ctx, copyScriptsSQL, auctionTables).Scan(&keepOriginals, &copyRows, &dropOriginals))
	must.Get(pool.Exec(ctx, holdVacuum()+keepOriginals+dropIndexes+scaleTotals))

	var running errgroup.Group
	running.SetLimit(int(pool.Config().MaxConns))
	start := func(sql string, args ...any) {
		running.Go(func() error {
			_, err := pool.Exec(ctx, sql, args...)
			return err
		})
	}
	ids := slices.Grow(slices.Clone(originals), (times-1)*len(originals))
	for range times - 1 {
		copies := Write(r, plan)
		must.Succeed(running.Wait())
		start(copyRows, bulk.RawIDs(copies))
		ids = append(ids, copies...)
	}
	must.Succeed(running.Wait())

	for statement := range strings.SplitAfterSeq(makeIndexes+dropOriginals, ";") {
		start(statement)
	}
	// No consumer has anything to do for the copies: a new auction gives no notice.
	start(`UPDATE outbox_cursors SET position = (SELECT max(number) FROM outbox)`)
	must.Succeed(running.Wait())
	return ids
}

const scriptsSQL = `
	SELECT string_agg(format('DROP INDEX %s;', indexrelid::regclass), ''),
		string_agg(pg_get_indexdef(indexrelid) || ';', '' ORDER BY indexrelid DESC), (
			SELECT 'UPDATE result_totals SET ' || string_agg(format('%1$I = %1$I * %2$s', attname, $2::integer), ', ')
			FROM pg_attribute
			WHERE attrelid = 'result_totals'::regclass AND atttypid IN ('bigint'::regtype, 'numeric'::regtype))
	FROM pg_index WHERE indrelid = ANY (($1::text[] || '{timers}')::regclass[]) AND NOT indisprimary`

// A database that had grown to this size would long since have been vacuumed. Autovacuum
// would do all of that now, beside the copying and then beside the measurement.
func holdVacuum() (script string) {
	for _, table := range append([]string{"events", "timers"}, auctionTables...) {
		script += `ALTER TABLE ` + table + ` SET (autovacuum_enabled = off);`
	}
	return script
}

// copyScriptsSQL gives a script that keeps the originals' rows, numbered as they were made;
// a statement that copies them to the ids in $1; and a script that drops what was kept.
const copyScriptsSQL = `
	SELECT string_agg(format('CREATE TABLE original_%1$s AS
			SELECT row_number() OVER (ORDER BY id) AS n, * FROM %1$s;', name), ''),
		'WITH ' || string_agg(format('into_%1$s AS (INSERT INTO %1$s SELECT %s
			FROM original_%1$s, LATERAL (SELECT ($1::uuid[])[n]) ids (copy))', name, columns), ', ') || ' SELECT',
		string_agg(format('DROP TABLE original_%s;', name), '')
	FROM (
		SELECT attrelid::regclass, string_agg(CASE attname
			WHEN 'id' THEN 'copy' WHEN 'state' THEN $$jsonb_set(state, '{id}', to_jsonb(copy))$$
			ELSE quote_ident(attname) END, ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = ANY ($1::text[]::regclass[]) AND attnum > 0 GROUP BY attrelid
	) tables (name, columns)`
