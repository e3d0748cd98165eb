package seed

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"outcry/internal/store/eventlog"
)

// auctionTables have one row for each auction.
var auctionTables = []string{"auctions", "auction_leads", "auction_terms"}

// Multiply writes a plan again until the database holds it so many times, and returns all
// the ids. The plan must have a fixed Now and no bids, and be all that the database holds,
// fully projected. Each copy has events and a hash chain of its own; its rows in the
// projections are its original's under a new id, which is far quicker than deriving them.
func Multiply(ctx context.Context, pool *pgxpool.Pool, log *eventlog.Log, plan Plan, originals []uuid.UUID, times int) ([]uuid.UUID, error) {
	var dropIndexes, makeIndexes, multiplyTotals string
	if err := pool.QueryRow(ctx, scriptsSQL, auctionTables, times).Scan(&dropIndexes, &makeIndexes, &multiplyTotals); err != nil {
		return nil, fmt.Errorf("read the projections' schema: %w", err)
	}
	var keepOriginals, copyRows, dropOriginals string
	if err := pool.QueryRow(ctx, copyScriptsSQL, auctionTables).Scan(&keepOriginals, &copyRows, &dropOriginals); err != nil {
		return nil, fmt.Errorf("read the projections' columns: %w", err)
	}
	if _, err := pool.Exec(ctx, holdVacuum()+keepOriginals+dropIndexes+multiplyTotals); err != nil {
		return nil, fmt.Errorf("prepare to copy: %w", err)
	}

	ids := slices.Grow(slices.Clone(originals), (times-1)*len(originals))
	var copying errgroup.Group
	for range times - 1 {
		copies, err := Write(ctx, pool, log, plan)
		if err := cmp.Or(err, copying.Wait()); err != nil {
			return nil, fmt.Errorf("copy the auctions: %w", err)
		}
		copying.Go(func() error {
			_, err := pool.Exec(ctx, copyRows, raw(copies))
			return err
		})
		ids = append(ids, copies...)
	}
	if err := copying.Wait(); err != nil {
		return nil, fmt.Errorf("copy the auctions: %w", err)
	}

	// No consumer has anything to do for the copies: a new auction gives no notice.
	makeIndexes += dropOriginals + `UPDATE outbox_cursors SET position = (SELECT max(number) FROM outbox);`
	return ids, inParallel(ctx, pool, strings.SplitAfter(makeIndexes, ";"))
}

const scriptsSQL = `
	SELECT string_agg(format('DROP INDEX %s;', indexrelid::regclass), ''),
		string_agg(pg_get_indexdef(indexrelid) || ';', '' ORDER BY indexrelid DESC), (
			SELECT 'UPDATE result_totals SET ' || string_agg(format('%1$I = %1$I * %2$s', attname, $2::integer), ', ')
			FROM pg_attribute WHERE attrelid = 'result_totals'::regclass AND atttypid IN ('bigint'::regtype, 'numeric'::regtype))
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
	SELECT string_agg(format('CREATE TABLE original_%1$s AS SELECT row_number() OVER (ORDER BY id) AS n, * FROM %1$s;', name), ''),
		'WITH ' || string_agg(format('into_%1$s AS (INSERT INTO %1$s SELECT %s
			FROM original_%1$s, LATERAL (SELECT ($1::uuid[])[n]) ids (copy))', name, columns), ', ') || ' SELECT',
		string_agg(format('DROP TABLE original_%s;', name), '')
	FROM (
		SELECT attrelid::regclass, string_agg(CASE attname
			WHEN 'id' THEN 'copy' WHEN 'state' THEN $$jsonb_set(state, '{id}', to_jsonb(copy))$$ ELSE quote_ident(attname) END, ', ' ORDER BY attnum)
		FROM pg_attribute WHERE attrelid = ANY ($1::text[]::regclass[]) AND attnum > 0 GROUP BY attrelid
	) tables (name, columns)`

func inParallel(ctx context.Context, pool *pgxpool.Pool, statements []string) error {
	var group errgroup.Group
	group.SetLimit(int(pool.Config().MaxConns))
	for _, statement := range statements {
		group.Go(func() error {
			_, err := pool.Exec(ctx, statement)
			return err
		})
	}
	return group.Wait()
}

// raw spares pgx from taking each id through its text form.
func raw(ids []uuid.UUID) [][16]byte {
	out := make([][16]byte, len(ids))
	for i, id := range ids {
		out[i] = id
	}
	return out
}
