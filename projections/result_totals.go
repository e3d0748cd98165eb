package projections

import (
	"math/big"
	"slices"

	"outcry/domain"
	"outcry/internal/bulk"
)

// When an auction's result changes, the old one is taken from the totals and the new one
// added. So the totals are always the sum of the present results, however those came about.

// A resultKey names one row of the totals.
type resultKey struct {
	grain grain
	scope
	day      domain.Instant
	currency string
}

func (r *result) keys() [5]resultKey {
	return [...]resultKey{
		{grainAll, scope{}, r.day, r.currency},
		{grainCategory, scope{category: r.category}, r.day, r.currency},
		{grainFine, r.scope, r.day, r.currency},
		{grainSeller, scope{sellerID: r.sellerID}, r.day, r.currency},
		{grainFineEver, r.scope, 0, r.currency},
	}
}

// A resultChange is what a batch adds to one row, in the order of the Figures.
type resultChange struct {
	resultKey
	counts  []int64
	amounts []big.Int
}

var resultKeyColumns = slices.Concat(scopeColumns(func(c *resultChange) scope { return c.scope }), bulk.Columns[*resultChange]{
	bulk.Integer("grain", func(c *resultChange) grain { return c.grain }),
	bulk.Timestamp("day", func(c *resultChange) domain.Instant { return c.day }),
	bulk.Text("currency", func(c *resultChange) string { return c.currency }),
})

var figureColumns = func() (cs bulk.Columns[*resultChange]) {
	for i, figure := range new(Counts).Figures() {
		cs = append(cs, bulk.Bigint(figure.Name, func(c *resultChange) int64 { return c.counts[i] }))
	}
	for i, figure := range new(Amounts[int64]).Figures() {
		cs = append(cs, bulk.Parsed(figure.Name, "numeric", func(c *resultChange) string { return c.amounts[i].String() }))
	}
	return cs
}()

var resultTotalsTable = newTotalsTable("result_totals", resultKeyColumns, figureColumns)

// resultChanges sums what the changes to these auctions do to each row.
func resultChanges(auctions []*auction) (changes []*resultChange) {
	byKey := map[resultKey]*resultChange{}
	var term big.Int
	add := func(r *result, sign int64) {
		if r.Lots == 0 {
			return
		}
		counts, amounts := r.Counts.Figures(), r.Amounts.Figures()
		for _, key := range r.keys() {
			change := byKey[key]
			if change == nil {
				change = &resultChange{key, make([]int64, len(counts)), make([]big.Int, len(amounts))}
				byKey[key], changes = change, append(changes, change)
			}
			for i, count := range counts {
				change.counts[i] += sign * *count.Value
			}
			for i, amount := range amounts {
				change.amounts[i].Add(&change.amounts[i], term.SetInt64(sign**amount.Value))
			}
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
	return changes
}

var removeEmptyTotals = `
	DELETE FROM result_totals WHERE ctid = ANY (ARRAY(
		SELECT (SELECT ctid FROM result_totals t WHERE (` + resultKeyColumns.List("t.%s") + `) = (` + resultKeyColumns.List("shrunk.%s") + `) AND lots = 0)
		FROM (` + resultKeyColumns.Rows() + `) shrunk))`

// writeResultTotals also removes the rows that have lost their last auction, which a rebuild would not make.
func writeResultTotals(w writer, changes []*resultChange) {
	const lots = 0 // among the counts
	resultTotalsTable.add(w, changes)
	resultKeyColumns.Exec(w.Sender, removeEmptyTotals, slices.DeleteFunc(changes, func(c *resultChange) bool { return c.counts[lots] >= 0 }))
}
