package projections

import (
	"fmt"
	"slices"

	"outcry/internal/store/bulk"
)

// A table is a read model, with the columns that a value in Go gives.
type table[Row any] struct {
	name         string
	key, columns bulk.Columns[Row] // the columns start with the key
	onConflict   string
	mergeSQL     string // of totals: sums the rows that share a key, before the table has its indexes
}

// newTable takes the key's column first. Rows are replaced through ON CONFLICT, which has
// no plan to go wrong while the table's statistics lag its size.
func newTable[Row any](name string, columns ...bulk.Column[Row]) table[Row] {
	key, rest := bulk.Columns[Row](columns[:1]), bulk.Columns[Row](columns[1:])
	return table[Row]{name, key, columns, onConflict(key, rest, "%[1]s = excluded.%[1]s"), ""}
}

// newTotalsTable holds sums, to which an upsert adds.
func newTotalsTable[Row any](name string, key, sums bulk.Columns[Row]) table[Row] {
	merge := fmt.Sprintf(`
		WITH parts AS (
			DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s GROUP BY %[2]s HAVING count(*) > 1) RETURNING *
		)
		INSERT INTO %[1]s (%[2]s, %[3]s) SELECT %[2]s, %[4]s FROM parts GROUP BY %[2]s`,
		name, key.List("%s"), sums.List("%s"), sums.List("sum(%s)"))
	adding := onConflict(key, sums, "%[1]s = t.%[1]s + excluded.%[1]s")
	return table[Row]{name, key, slices.Concat(key, sums), adding, merge}
}

func onConflict[Row any](key, rest bulk.Columns[Row], assignment string) string {
	return ` ON CONFLICT (` + key.List("%s") + `) DO UPDATE SET ` + rest.List(assignment)
}

// into starts a statement that inserts every column.
func (t table[Row]) into() string {
	return `INSERT INTO ` + t.name + ` AS t (` + t.columns.List("%s") + `) `
}

// insert is for rows that are known to be new. It needs no index.
func (t table[Row]) insert(s *bulk.Sender, rows []Row) { t.columns.Insert(s, t.name, rows) }

// upsert is for rows that may exist. No two of them may share a key.
func (t table[Row]) upsert(s *bulk.Sender, rows []Row) {
	if len(rows) > 0 {
		t.columns.Exec(s, t.into()+t.columns.Rows()+t.onConflict, rows)
	}
}

// A writer sends the rows of one batch.
type writer struct {
	*bulk.Sender
	bare bool // the tables are a rebuild's, and have no index yet
}

// add is an upsert, where the table has the index that one needs.
func (t table[Row]) add(w writer, rows []Row) {
	if w.bare {
		t.insert(w.Sender, rows)
	} else {
		t.upsert(w.Sender, rows)
	}
}
