package projections

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A column says how one column is got from a value in Go.
type column[Row any] struct {
	name, sqlType string
	array         func([]Row) any
}

func col[Row, Value any](name, sqlType string, value func(Row) Value) column[Row] {
	return column[Row]{name, sqlType, func(rows []Row) any {
		values := make([]Value, len(rows))
		for i, row := range rows {
			values[i] = value(row)
		}
		return values
	}}
}

// columns send any number of rows to one statement, as an array a column.
type columns[Row any] []column[Row]

func (cs columns[Row]) arrays(rows []Row) []any {
	arrays := make([]any, len(cs))
	for i, c := range cs {
		arrays[i] = c.array(rows)
	}
	return arrays
}

// list formats each column's name, as %[1]s, and joins the results with commas.
func (cs columns[Row]) list(format string) string {
	parts := make([]string, len(cs))
	for i, c := range cs {
		parts[i] = fmt.Sprintf(format, c.name)
	}
	return strings.Join(parts, ", ")
}

// rows is the query that gives the arrays back as rows. A type that pgx would have to
// parse is sent as text.
func (cs columns[Row]) rows() string {
	parts := make([]string, len(cs))
	for i, c := range cs {
		sent := c.sqlType
		if sent == "jsonb" || sent == "tsvector" {
			sent = "text"
		}
		parts[i] = fmt.Sprintf("unnest($%d::%s[])::%s AS %s", i+1, sent, c.sqlType, c.name)
	}
	return "SELECT " + strings.Join(parts, ", ")
}

// A table is a read model whose rows are written whole.
type table[Row any] struct {
	name    string
	columns columns[Row]
	sql     string
}

// newTable takes the key's columns first. Rows are replaced through ON CONFLICT, because
// that has no plan: an UPDATE planned while the table was small would go on scanning it.
func newTable[Row any](name string, keyLength int, cs ...column[Row]) table[Row] {
	all := columns[Row](cs)
	return table[Row]{name, all, fmt.Sprintf(`INSERT INTO %s (%s) %s ON CONFLICT (%s) DO UPDATE SET %s`,
		name, all.list("%s"), all.rows(), all[:keyLength].list("%s"), all[keyLength:].list("%[1]s = excluded.%[1]s"))}
}

// rowsPerStatement keeps an array of even the largest terms under PostgreSQL's limit of 1 GB.
const rowsPerStatement = 500

func (t table[Row]) write(batch *pgx.Batch, rows []Row) {
	for chunk := range slices.Chunk(rows, rowsPerStatement) {
		batch.Queue(t.sql, t.columns.arrays(chunk)...)
	}
}
