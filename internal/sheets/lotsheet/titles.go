package lotsheet

import (
	"fmt"
	"slices"
	"strings"
)

// Title rows are no lots, but what they say of money holds for the lots below them.

const moneySenses = "price amount currency estimate reserve value bid start"

var basisSenses = strings.Fields("each total lot price amount")

// checkTitles refuses a title that names another currency, or gives a section's consignor.
func (r *reader) checkTitles() {
	var sections []int
	for _, rec := range slices.Concat(r.above, r.banners) {
		text := strings.TrimSpace(strings.Join(rec.cells, " "))
		p, unit := parseHeading(text), r.money.otherCurrency(text)
		refuse := func(format string, args ...any) {
			r.Faults = append(r.Faults, Fault{Line: rec.line, Message: fmt.Sprintf(format, args...)})
		}
		switch {
		case unit != "" && (p.has(moneySenses) || p.strange == nil && p.senses == nil):
			refuse("the title %s says %s, but the sale's amounts are in %s; if the sheet's are too, delete that row",
				excerpt(text), unit, r.money.code)
		case rec.banner && p.has("seller owner") && !r.Has(ConsignorID):
			refuse("the section's title %s seems to name a seller, and would be passed over; "+
				"give each row its consignor in a column, or delete that row", excerpt(text))
		case rec.banner:
			sections = append(sections, rec.line)
		}
	}
	if sections != nil {
		r.note("Section titles were passed over: %s.", someLines(sections))
	}
}

// readGroupHeadings lets a heading such as "Per lot" speak for the amounts that it stands over.
func (r *reader) readGroupHeadings() {
	if r.above == nil {
		return
	}
	rec := r.above[len(r.above)-1]
	if slices.ContainsFunc(rec.cells, hasDigit) { // "Total" then labels a sum.
		return
	}
	for first, text := range rec.cells {
		p, last := parseHeading(text), first
		if p.strange != nil || !p.has("each total") || !subset(p.senses, basisSenses) {
			continue
		}
		if i := slices.IndexFunc(r.merges, func(m merge) bool { return m.first == place{rec.line, first} }); i >= 0 {
			last = r.merges[i].last.column
		}
		for i := first; i <= last && i < len(r.Columns); i++ {
			if c := &r.Columns[i]; c.Field.IsAmount() && (!c.chosen || !c.saysBasis()) {
				c.each, c.Total = c.each || p.has("each"), c.Total || p.has("total")
			}
		}
	}
}

func (c *Column) saysBasis() bool { return c.Field.IsAmount() && (c.each || c.Total) }

// basisSaid returns a heading or title that tells amounts for each unit from totals, if the sheet has one.
func (r *reader) basisSaid() string {
	for i := range r.Columns {
		if c := &r.Columns[i]; c.saysBasis() {
			return c.name()
		}
	}
	for _, rec := range r.above {
		text := strings.TrimSpace(strings.Join(rec.cells, " "))
		if p := parseHeading(text); p.has("total") && p.has(moneySenses) && !hasDigit(text) {
			return text
		}
	}
	return ""
}

// requireBasis stops at an amount that says neither each nor total, where another says one and it matters.
func (r *reader) requireBasis() {
	said, quantity, basis := r.basisSaid(), at(r.filling(Quantity), 0), at(r.filling(bidsFor), 0)
	if said == "" || quantity == nil {
		return
	}
	for i := range r.Columns {
		c := &r.Columns[i]
		matters := func(rec record) bool {
			n, _ := readQuantity(r.cell(rec, quantity.Position-1))
			oneMoney := basis != nil && wholeLot.MatchString(at(rec.cells, basis.Position-1))
			return n > 1 && !oneMoney && strings.ContainsAny(at(rec.cells, i), digits[1:])
		}
		if c.Field.IsAmount() && !c.chosen && !c.saysBasis() && slices.ContainsFunc(r.rows, matters) {
			r.stop(c, "unlike %.40q, %.40q does not say whether it is for each unit or for the whole quantity; "+
				"map it to %s_each or %[3]s_total", said, c.name(), c.Field)
		}
	}
}
