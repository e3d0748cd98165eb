package projections

import (
	"maps"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
)

// A large import arrives in many commits: its lots first, and last the sale's LotsChanged. Until then it is staged.
// Its lots' rows are written as they come, but every read leaves them out, and their results are summed apart.
// LotsChanged then deletes one row and moves those sums, so all the lots appear at once, however many they are.

// A lotImport names the lots that one command added to a sale. They and its LotsChanged share a decided time.
type lotImport struct {
	sale uuid.UUID
	at   domain.Instant
}

type importSet map[lotImport]bool

func (a *auction) lotImport() lotImport { return lotImport{a.Terms.Lot.SaleID, a.CreatedAt} }

// notStaged is the condition on a row of auctions for showing it. PostgreSQL reads staged_imports once for a query,
// and looks at no row's state while that is empty.
const notStaged = `(sale_id, state ->> 'created_at') NOT IN (TABLE staged_imports)`

func importColumns[Row any](of func(Row) lotImport) bulk.Columns[Row] {
	return bulk.Columns[Row]{
		bulk.UUID("import_sale", func(r Row) uuid.UUID { return of(r).sale }),
		bulk.Text("import_time", func(r Row) string { return of(r).at.String() }),
	}
}

var stagedColumns = importColumns(func(i lotImport) lotImport { return i })

// importChanges are what one batch does to imports.
type importChanges struct {
	begun    importSet // it has some of their lots
	finished importSet // it has their LotsChanged
}

// noteFinished takes every record, also one that has been applied or whose sale is set aside: its lots still wait.
func (c importChanges) noteFinished(r *eventlog.Record) {
	if _, changed := r.Event.(*domain.LotsChanged); changed {
		c.finished[lotImport{r.Stream, r.Time}] = true
	}
}

// stage adds the imports that have begun and not finished, here and in the table.
func (staged importSet) stage(s *bulk.Sender, c importChanges) {
	var added []lotImport
	for i := range c.begun {
		if !c.finished[i] && !staged[i] {
			staged[i], added = true, append(added, i)
		}
	}
	stagedColumns.Insert(s, "staged_imports", added)
}

var revealImports = `
	WITH finished AS (DELETE FROM staged_imports WHERE (import_sale, import_time) IN (` + stagedColumns.Rows() + `)
		RETURNING *
	), moved AS (DELETE FROM staged_results s USING finished f
		WHERE (s.import_sale, s.import_time) = (f.import_sale, f.import_time) RETURNING s.*
	)
	` + resultTotalsTable.into() + `SELECT ` + resultKeyColumns.List("%s") + `, ` + figureColumns.List("sum(%s)") + `
	FROM moved GROUP BY ` + resultKeyColumns.List("%s") + resultTotalsTable.onConflict

// reveal shows the lots of the staged imports that have finished.
func (staged importSet) reveal(s *bulk.Sender, c importChanges) {
	var finished []lotImport
	for i := range c.finished {
		if staged[i] {
			finished = append(finished, i)
			delete(staged, i)
		}
	}
	stagedColumns.Exec(s, revealImports, finished)
}

// findFinished asks the log itself. It is for a rebuild, which may read a lot long before or after its sale.
func (c importChanges) findFinished(s *bulk.Sender) {
	lotsChanged := strconv.Itoa(int(new(domain.LotsChanged).Type().Kind().Number))
	for _, i := range bulk.Query(s, stagedColumns, `
		SELECT import_sale, import_time FROM (`+stagedColumns.Rows()+`) begun, LATERAL (
			SELECT FROM events WHERE stream = import_sale AND type = `+lotsChanged+`
				AND decided_at = import_time::timestamptz LIMIT 1
		) finished`, slices.Collect(maps.Keys(c.begun)), scanImport) {
		c.finished[i] = true
	}
}

func scanImport(row pgx.CollectableRow) (i lotImport, _ error) {
	var at string
	if err := row.Scan((*[16]byte)(&i.sale), &at); err != nil {
		return i, err
	}
	err := i.at.UnmarshalText([]byte(at))
	return i, err
}
