package projections

import (
	"math/big"
	"slices"

	"outcry/domain"
	"outcry/internal/store/bulk"
)

// When an auction's result changes, the old one is taken from the totals and the new one
// added. So the totals are always the sum of the present results, however those came about.

// A resultKey names one row of the totals, or of those of a staged import.
type resultKey struct {
	grain grain
	scope
	parties
	day      domain.Instant // or quarter of an hour
	currency string
	staged   lotImport
}

func (r *result) keys(staged lotImport) [7]resultKey {
	utcDay := truncate(r.ended, day)
	return [...]resultKey{
		{grainAll, scope{}, parties{}, utcDay, r.currency, staged},
		{grainCategory, scope{category: r.category}, parties{}, utcDay, r.currency, staged},
		{grainFine, r.scope, parties{}, utcDay, r.currency, staged},
		{grainSeller, scope{sellerID: r.sellerID}, parties{}, utcDay, r.currency, staged},
		{grainFineEver, r.scope, parties{}, 0, r.currency, staged},
		{grainQuarters, scope{}, parties{}, r.ended, r.currency, staged},
		{grainFinest, r.scope, r.parties, r.ended, r.currency, staged},
	}
}

// A resultChange is what a batch adds to one row, in the order of the Figures.
type resultChange struct {
	resultKey
	counts  []int64
	amounts []big.Int
}

var resultKeyColumns = append(scopeColumns(func(c *resultChange) scope { return c.scope }),
	bulk.Integer("grain", func(c *resultChange) grain { return c.grain }),
	bulk.Timestamp("day", func(c *resultChange) domain.Instant { return c.day }),
	bulk.Text("currency", func(c *resultChange) string { return c.currency }),
	bulk.Text("consignor_id", func(c *resultChange) string { return c.consignorID }),
	bulk.Text("buyer_id", func(c *resultChange) string { return c.buyerID }),
)

var figureColumns = func() (cs bulk.Columns[*resultChange]) {
	for i, figure := range new(Counts).Figures() {
		cs = append(cs, bulk.Bigint(figure.Name, func(c *resultChange) int64 { return c.counts[i] }))
	}
	for i, figure := range new(Amounts[product]).Figures() {
		digits := func(c *resultChange) string { return c.amounts[i].String() }
		cs = append(cs, bulk.Parsed(figure.Name, "numeric", digits))
	}
	return cs
}()

var (
	stagedKeyColumns   = importColumns(func(c *resultChange) lotImport { return c.staged })
	resultTotalsTable  = newTotalsTable("result_totals", resultKeyColumns, figureColumns)
	stagedResultsTable = newTotalsTable("staged_results", append(stagedKeyColumns, resultKeyColumns...), figureColumns)
)

// resultChanges sums what the changes to these auctions do to each row.
func resultChanges(auctions []*auction, staged importSet) (changes []*resultChange) {
	byKey := map[resultKey]*resultChange{}
	var term, factor big.Int
	add := func(r *result, sign int64, held lotImport) {
		if r.Lots == 0 {
			return
		}
		counts, amounts := r.Counts.Figures(), r.Amounts.Figures()
		for _, key := range r.keys(held) {
			change := byKey[key]
			if change == nil {
				change = &resultChange{key, make([]int64, len(counts)), make([]big.Int, len(amounts))}
				byKey[key], changes = change, append(changes, change)
			}
			for i, count := range counts {
				change.counts[i] += sign * *count.Value
			}
			for i, amount := range amounts {
				term.Mul(term.SetInt64(int64(amount.Value.amount)), factor.SetInt64(sign*amount.Value.times))
				change.amounts[i].Add(&change.amounts[i], &term)
			}
		}
	}
	for _, a := range auctions {
		if a.counted == nil {
			continue
		}
		if now := a.result(); now != *a.counted {
			var held lotImport
			if staged[a.lotImport()] {
				held = a.lotImport()
			}
			add(a.counted, -1, held)
			add(&now, 1, held)
		}
	}
	return changes
}

func writeResultTotals(w writer, changes []*resultChange) {
	var shown, staged []*resultChange
	for _, change := range changes {
		if change.staged == (lotImport{}) {
			shown = append(shown, change)
		} else {
			staged = append(staged, change)
		}
	}
	writeResults(w, resultTotalsTable, shown)
	writeResults(w, stagedResultsTable, staged)
}

// writeResults removes a row with its last auction, since a rebuild would not make that row.
func writeResults(w writer, t table[*resultChange], changes []*resultChange) {
	const lots = 0 // among the counts
	t.add(w, changes)
	shrunk := slices.DeleteFunc(changes, func(c *resultChange) bool { return c.counts[lots] >= 0 })
	sameKey := `(` + t.key.List("t.%s") + `) = (` + t.key.List("shrunk.%s") + `)`
	t.key.Exec(w.Sender, `DELETE FROM `+t.name+` WHERE ctid = ANY (ARRAY(
		SELECT (SELECT ctid FROM `+t.name+` t WHERE `+sameKey+` AND lots = 0) FROM (`+t.key.Rows()+`) shrunk))`, shrunk)
}
