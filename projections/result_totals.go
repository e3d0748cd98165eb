package projections

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// When an auction's result changes, the old one is taken from the totals and the new one
// added. So the totals are always the sum of the present results, however those came about.

// A resultChange is a result to add, or with a sign of -1 to take away.
type resultChange struct {
	*result
	sign    int64
	figures []Figure[int64]
}

func (r *result) figures() []Figure[int64] { return append(r.Counts.Figures(), r.Amounts.Figures()...) }

var figureColumns = func() (cs columns[resultChange]) {
	for i, figure := range new(result).figures() {
		sent := "bigint"
		if i < len(new(Counts).Figures()) {
			sent = "integer" // whose sum is much cheaper
		}
		cs = append(cs, col(figure.Name, sent, func(c resultChange) int64 { return c.sign * *c.figures[i].Value }))
	}
	return cs
}()

var resultColumns = slices.Concat(scopeColumns(func(c resultChange) scope { return c.scope }), columns[resultChange]{
	col("day", "timestamptz", func(c resultChange) time.Time { return c.day.Time() }),
	col("currency", "text", func(c resultChange) string { return c.currency }),
}, figureColumns)

var addResults = fmt.Sprintf(`
	WITH changed AS (
		INSERT INTO result_totals AS t (grain, seller_id, sale_id, category, day, currency, %s)
		SELECT grain,
			CASE WHEN grain IN (2, 3, 4) THEN seller_id ELSE '' END,
			CASE WHEN grain IN (2, 4) THEN sale_id ELSE '00000000-0000-0000-0000-000000000000' END,
			CASE WHEN grain IN (1, 2, 4) THEN category ELSE '' END,
			CASE WHEN grain IN (0, 1, 2, 3) THEN day ELSE 'epoch' END,
			currency, %s
		FROM (%s) changes, generate_series(0, 4) grain GROUP BY 1, 2, 3, 4, 5, 6
		ON CONFLICT (grain, seller_id, sale_id, category, day, currency) DO UPDATE SET %s
		RETURNING ctid AS place, lots
	)
	SELECT place FROM changed WHERE lots = 0`,
	figureColumns.list("%s"), figureColumns.list("sum(%s)"), resultColumns.rows(), figureColumns.list("%[1]s = t.%[1]s + excluded.%[1]s"))

// emptyTotals are rows that have lost their last auction. A rebuild would not make them.
type emptyTotals []pgtype.TID

// writeResultTotals returns a list that is filled when the batch is sent.
func writeResultTotals(batch *pgx.Batch, auctions map[uuid.UUID]*auction) *emptyTotals {
	var changes []resultChange
	add := func(r *result, sign int64) {
		if r.Lots > 0 {
			changes = append(changes, resultChange{r, sign, r.figures()})
		}
	}
	for _, a := range auctions {
		if a.counted == nil {
			continue
		}
		if now := a.result(); now != *a.counted {
			add(a.counted, -1)
			add(&now, 1)
		}
	}
	emptied := new(emptyTotals)
	if len(changes) > 0 {
		batch.Queue(addResults, resultColumns.arrays(changes)...).Query(func(rows pgx.Rows) (err error) {
			*emptied, err = pgx.CollectRows(rows, pgx.RowTo[pgtype.TID])
			return err
		})
	}
	return emptied
}

func (e *emptyTotals) remove(ctx context.Context, conn *pgx.Conn) error {
	if len(*e) == 0 {
		return nil
	}
	_, err := conn.Exec(ctx, `DELETE FROM result_totals WHERE ctid = ANY ($1)`, []pgtype.TID(*e))
	return err
}
