package projections

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// A Reader answers from the tables, which may lag the log a little. What it returns holds
// secrets, unless its type says otherwise: show it through a view.
type Reader struct {
	pool   work.DB
	log    *eventlog.Log
	bounds searchBounds
}

func NewReader(pool work.DB, log *eventlog.Log) *Reader {
	return &Reader{pool, log, defaultSearchBounds}
}

// Await returns once the tables show a commit.
func (r *Reader) Await(ctx context.Context, commit int64) error {
	return outbox.WaitFor(ctx, r.pool, ConsumerName, commit)
}

// ask has a query planned afresh, for its own values and the tables' present sizes.
func ask[T any](ctx context.Context, db outbox.Querier, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, _ := db.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...) // the rows carry the error
	values, err := pgx.CollectRows(rows, scan)
	if err != nil {
		return nil, fmt.Errorf("read the projections: %w", err)
	}
	return values, nil
}

func askSet[T comparable](ctx context.Context, db outbox.Querier, of pgx.RowToFunc[T], sql string) (map[T]bool, error) {
	values, err := ask(ctx, db, of, sql)
	set := map[T]bool{}
	for _, value := range values {
		set[value] = true
	}
	return set, err
}

var oneSnapshot = pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}

// A batcher is a pool or a transaction.
type batcher interface {
	SendBatch(context.Context, *pgx.Batch) pgx.BatchResults
}

// askByIndex is for a query that some index can answer in order. PostgreSQL then neither
// scans nor sorts where it has a choice, whatever its statistics say.
func askByIndex[T any](ctx context.Context, db batcher, f *filter, scan pgx.RowToFunc[T], sql string) ([]T, error) {
	var values []T
	var batch pgx.Batch // which is one transaction
	batch.Queue(`SELECT set_config(name, 'off', true)
		FROM unnest('{enable_seqscan, enable_sort, enable_incremental_sort, jit}'::text[]) name`)
	batch.Queue(sql, f.args...).Query(func(rows pgx.Rows) (err error) {
		values, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err := db.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, fmt.Errorf("read the projections: %w", err)
	}
	return values, nil
}

// A filter gathers the conditions of a query. Values travel only as arguments.
type filter struct {
	conditions []string
	args       []any
	err        error // for a value that the database could not hold
}

// add takes a condition with a ? for each value.
func (f *filter) add(condition string, values ...any) {
	for _, value := range values {
		condition = strings.Replace(condition, "?", f.arg(value), 1)
	}
	f.conditions = append(f.conditions, condition)
}

// text adds a condition on a caller's text, unless that is empty.
func (f *filter) text(field, condition, value string) {
	if err := domain.ValidateText(field, value, domain.MaxTitleLength); err != nil {
		f.err = err
	} else if value != "" {
		f.add(condition, value)
	}
}

func (f *filter) arg(value any) string {
	f.args = append(f.args, value)
	return "$" + strconv.Itoa(len(f.args))
}

func (f *filter) where() string {
	if len(f.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(f.conditions, " AND ")
}

func askWith[T any](ctx context.Context, r *Reader, f *filter, scan pgx.RowToFunc[T], sql string) ([]T, error) {
	if f.err != nil {
		return nil, f.err
	}
	return ask(ctx, r.pool, scan, sql, f.args...)
}

// inASale is the condition of the indexes that leave standalone auctions out.
const inASale = `sale_id <> '00000000-0000-0000-0000-000000000000'`
