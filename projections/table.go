package projections

import (
	"fmt"
	"slices"

	"outcry/internal/store/bulk"
)

// A table is a read model, with the columns that a value in Go gives.
type table[Row any] struct {
	name      string
	columns   bulk.Columns[Row]
	upsertSQL string
}

// newTable takes the key's column first. Rows are replaced through ON CONFLICT, which has
// no plan to go wrong while the table's statistics lag its size.
func newTable[Row any](name string, columns ...bulk.Column[Row]) table[Row] {
	return withUpsert(name, columns[:1], columns[1:], "%[1]s = excluded.%[1]s")
}

func withUpsert[Row any](name string, key, rest bulk.Columns[Row], assignment string) table[Row] {
	all := slices.Concat(key, rest)
	return table[Row]{name, all, fmt.Sprintf(`INSERT INTO %s AS t (%s) %s ON CONFLICT (%s) DO UPDATE SET %s`,
		name, all.List("%s"), all.Rows(), key.List("%s"), rest.List(assignment))}
}

// insert is for rows that are known to be new. It needs no index.
func (t table[Row]) insert(s *bulk.Sender, rows []Row) { t.columns.Insert(s, t.name, rows) }

// upsert is for rows that may exist. No two of them may share a key.
func (t table[Row]) upsert(s *bulk.Sender, rows []Row) { t.columns.Exec(s, t.upsertSQL, rows) }

// A totalsTable holds sums, to which an upsert adds.
type totalsTable[Row any] struct {
	table[Row]
	mergeSQL string // sums the rows that share a key, before the table has its indexes
}

func newTotalsTable[Row any](name string, key, sums bulk.Columns[Row]) totalsTable[Row] {
	return totalsTable[Row]{withUpsert(name, key, sums, "%[1]s = t.%[1]s + excluded.%[1]s"), fmt.Sprintf(`
		WITH parts AS (
			DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s GROUP BY %[2]s HAVING count(*) > 1) RETURNING *
		)
		INSERT INTO %[1]s (%[2]s, %[3]s) SELECT %[2]s, %[4]s FROM parts GROUP BY %[2]s`,
		name, key.List("%s"), sums.List("%s"), sums.List("sum(%s)"))}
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
