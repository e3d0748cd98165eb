package projections

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// tables are all that a rebuild replaces, in the order in which queries lock them.
var tables = []string{
	"auction_bidders", "auctions", "auction_leads", "auction_terms", "sales", "staged_imports", "set_aside_streams",
	"staged_results", "result_totals", "bid_totals", "bid_minutes", "pending_rebuild",
}

// eachTable formats one statement for each table, whose name is %[1]s.
func eachTable(format string, args ...any) string {
	var statements strings.Builder
	for _, name := range tables {
		fmt.Fprintf(&statements, format+";", append([]any{name}, args...)...)
	}
	return statements.String()
}

// prepare makes empty copies of the tables, without indexes, in place of any that a rebuild left unfinished.
func (r *rebuild) prepare(ctx context.Context) error {
	var alone bool
	err := r.conn.QueryRow(ctx, `SELECT pg_try_advisory_lock($1), relnamespace::regnamespace::text
		FROM pg_class WHERE oid = 'auctions'::regclass`, rebuildLock).Scan(&alone, &r.home)
	if err != nil {
		return fmt.Errorf("start a rebuild: %w", err)
	}
	if !alone {
		return ErrRebuilding
	}
	storage, err := r.script(ctx, `
		SELECT format('ALTER TABLE outcry_rebuild.%I SET (%s);', relname, array_to_string(reloptions, ','))
		FROM old WHERE reloptions IS NOT NULL`)
	if err != nil {
		return err
	}
	const emptySchema = `SET client_min_messages = warning;
		DROP SCHEMA IF EXISTS outcry_rebuild CASCADE; CREATE SCHEMA outcry_rebuild;`
	copies := eachTable(`CREATE TABLE outcry_rebuild.%[1]s (LIKE %[1]s INCLUDING ALL EXCLUDING INDEXES)`)
	if _, err := r.conn.Exec(ctx, emptySchema+copies+storage+r.settings()); err != nil {
		return fmt.Errorf("make the new tables: %w", err)
	}
	return nil
}

// DropAbandonedRebuild removes the tables that an interrupted rebuild has left. No erasure reaches those.
func (r *Reader) DropAbandonedRebuild(ctx context.Context) error {
	_, err := r.pool.Exec(ctx, fmt.Sprintf(`DO $$ BEGIN
		IF to_regnamespace('outcry_rebuild') IS NOT NULL THEN
			IF pg_try_advisory_xact_lock(%d) THEN DROP SCHEMA IF EXISTS outcry_rebuild CASCADE; END IF;
		END IF;
	END $$`, rebuildLock))
	if err != nil {
		return fmt.Errorf("drop the tables of an interrupted rebuild: %w", err)
	}
	return nil
}

// settings suit a session that works on the new tables.
func (r *rebuild) settings() string {
	return `SET search_path = outcry_rebuild, ` + r.home + `;
		SET synchronous_commit = off; SET work_mem = '64MB'; SET jit = off;`
}

// script returns the statements that a query of the catalogue gives. The query can read
// old, which is the rows of pg_class for the tables in use.
func (r *rebuild) script(ctx context.Context, query string, args ...any) (string, error) {
	statements, err := ask(ctx, r.conn, pgx.RowTo[string], `
		WITH old AS (SELECT * FROM pg_class WHERE relnamespace = $1::text::regnamespace AND relname = ANY ($2))`+query,
		append([]any{r.home, tables}, args...)...)
	return strings.Join(statements, ""), err
}

const (
	viewsOfOld = `(SELECT * FROM pg_class WHERE relkind = 'v' AND oid IN (
		SELECT ev_class FROM pg_rewrite rule JOIN pg_depend d ON d.objid = rule.oid
		WHERE d.classid = 'pg_rewrite'::regclass
			AND d.refclassid = 'pg_class'::regclass AND d.refobjid IN (SELECT oid FROM old))) views`

	// A view holds on to a table, not to its name. Replacing its query with the same text binds
	// it to the new table, and keeps its grants and whatever is built on it.
	rebindViews = `SELECT format('CREATE OR REPLACE VIEW %s %s AS %s', oid::regclass,
		'WITH (' || array_to_string(reloptions, ',') || ')', pg_get_viewdef(oid)) FROM ` + viewsOfOld

	copyGrants = `
		SELECT format('ALTER TABLE outcry_rebuild.%I OWNER TO %s;', relname, relowner::regrole) FROM old
		UNION ALL
		SELECT format('GRANT %s %s ON outcry_rebuild.%I TO %s %s;', privilege_type, column_list, relname,
			CASE WHEN grantee = 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
			CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
		FROM old, LATERAL (
			SELECT relacl, ''
			UNION ALL SELECT attacl, format('(%I)', attname) FROM pg_attribute WHERE attrelid = old.oid
		) lists (acl, column_list), aclexplode(acl)`
)

// swap puts the new tables in place of the old. While it waits for a lock, readers wait
// behind it, so it soon gives up and reports false.
func (r *rebuild) swap(ctx context.Context, tx pgx.Tx) (swapped bool, _ error) {
	err := pgx.BeginFunc(ctx, tx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SET LOCAL lock_timeout = '250ms'; SET LOCAL search_path = `+r.home); err != nil {
			return err
		}
		grants, err := r.script(ctx, copyGrants)
		if err != nil {
			return err
		}
		views, err := r.script(ctx, rebindViews)
		if err != nil {
			return err
		}
		retire := `CREATE SCHEMA outcry_retired;` + eachTable(`ALTER TABLE %s SET SCHEMA outcry_retired`)
		install := eachTable(`ALTER TABLE outcry_rebuild.%s SET SCHEMA %s`, r.home)
		drop := eachTable(`DROP TABLE outcry_retired.%s`) + `DROP SCHEMA outcry_retired, outcry_rebuild`
		_, err = tx.Exec(ctx, grants+retire+install+views+drop)
		return err
	})
	const lockTimeout, deadlock, hasDependents = "55P03", "40P01", "2BP01"
	switch refusal, _ := errors.AsType[*pgconn.PgError](err); {
	case refusal == nil:
	case refusal.Code == lockTimeout, refusal.Code == deadlock:
		return false, nil
	case refusal.Code == hasDependents:
		return false, fmt.Errorf("only plain views can follow a table that is replaced; "+
			"build this on the views of the schema analytics instead: %s", refusal.Detail)
	}
	return err == nil, err
}
