package lotimport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// An entry is a row with the lot that it is about, which is nil if it is new.
type entry struct {
	lotsheet.Row
	lot *domain.State
}

// match finds each row's lot. Ids go before lot numbers, which is how a sheet renumbers lots and their bids stay with
// the item.
func (p *planner) match() {
	p.entries = make([]*entry, len(p.sheet.Rows))
	for i, row := range p.sheet.Rows {
		p.entries[i] = &entry{Row: row}
	}
	p.matchBy(lotsheet.OutcryID, func(lot *domain.State) string { return lot.ID.String() }, strings.ToLower)
	p.matchBy(lotsheet.ExternalID, func(lot *domain.State) string { return lot.Terms.ExternalID }, strings.Clone)
	if p.sheet.Numbered {
		p.matchBy(lotsheet.LotNumber, numberOf, domain.LotKey)
		p.refuseLostZeros()
	} else {
		p.matchUnnumbered()
	}
	p.checkExternalIDs()
}

func numberOf(lot *domain.State) string { return lot.Terms.Lot.Number }

func (p *planner) pair(e *entry, lot *domain.State) { e.lot, p.matched[lot] = lot, true }

func (p *planner) unmatchedLots() []*domain.State {
	return slices.DeleteFunc(slices.Clone(p.Lots), func(lot *domain.State) bool { return p.matched[lot] })
}

func (p *planner) unmatchedRows() []*entry {
	return slices.DeleteFunc(slices.Clone(p.entries), func(e *entry) bool { return e.lot != nil })
}

// matchBy tries a cell as it is written before it tries it as it is read, since a lot may really be numbered 1.0.
func (p *planner) matchBy(field lotsheet.Field, of func(*domain.State) string, key func(string) string) {
	if !p.sheet.Has(field) {
		return
	}
	lots := map[string]*domain.State{}
	for _, lot := range p.unmatchedLots() {
		lots[key(of(lot))] = lot
	}
	for _, e := range p.unmatchedRows() {
		read := *e.Text(field)
		if read == "" || slices.Contains(e.Faulty, field) {
			continue
		}
		lot := lots[key(read)]
		if written := p.sheet.Written(&e.Row, field); strings.HasPrefix(written, read) { // not if it has a suffix
			lot = cmp.Or(lots[key(written)], lot)
		}
		if lot != nil && !p.matched[lot] {
			p.pair(e, lot)
		}
	}
}

func (p *planner) refuseLostZeros() {
	unpadded := func(number string) string { return strings.TrimLeft(domain.LotKey(number), "0") }
	padded := map[string]string{}
	for _, lot := range p.Lots {
		if !p.matched[lot] {
			padded[unpadded(numberOf(lot))] = numberOf(lot)
		}
	}
	for _, e := range p.unmatchedRows() {
		if number, found := padded[unpadded(e.LotNumber)]; found && !e.unplaced() {
			p.refuse(e, invalid(lotsheet.LotNumber, fmt.Sprintf("differs from lot %q only in leading zeros, "+
				"which spreadsheets drop; write it as the sale has it", number)))
		}
	}
}

// NewExternalIDs lists the sheet's external ids that none of the lots has.
func NewExternalIDs(sheet *lotsheet.Sheet, lots []*domain.State) (ids []string) {
	known := map[string]bool{"": true}
	for _, lot := range lots {
		known[lot.Terms.ExternalID] = true
	}
	for i := range sheet.Rows {
		if id := sheet.Rows[i].ExternalID; !known[id] {
			ids = append(ids, id)
		}
	}
	return ids
}

// checkExternalIDs lets a lot gain an id, but not change it.
func (p *planner) checkExternalIDs() {
	taken := make(map[string]bool, len(p.TakenIDs))
	for id := range p.TakenIDs {
		taken[id] = true
	}
	for _, lot := range p.Lots {
		taken[lot.Terms.ExternalID] = true
	}
	for _, e := range p.entries {
		has := ""
		if e.lot != nil {
			has = e.lot.Terms.ExternalID
		}
		switch {
		case slices.Contains(e.Faulty, lotsheet.ExternalID):
		case e.ExternalID == "", e.ExternalID == has, lotsheet.Says(p.sheet.Written(&e.Row, lotsheet.ExternalID), has):
			e.ExternalID = has
		case has != "":
			p.refuse(e, invalid(lotsheet.ExternalID, fmt.Sprintf("cannot change: lot %q has %q", numberOf(e.lot), has)))
		case taken[e.ExternalID] && (e.lot != nil || p.TakenIDs[e.ExternalID] == uuid.Nil):
			p.refuse(e, invalid(lotsheet.ExternalID, "belongs to another auction"))
		default:
			taken[e.ExternalID] = true
		}
	}
}

// noteRelistings says what a relisted item goes without, since its new lot has only what its row gives.
func (p *planner) noteRelistings() {
	var lacking []string
	for _, field := range []lotsheet.Field{lotsheet.ConsignorID, lotsheet.Quantity, lotsheet.ReservePrice} {
		if !p.sheet.Has(field) {
			lacking = append(lacking, string(field))
		}
	}
	relists := func(e *entry) bool { return e.lot == nil && p.TakenIDs[e.ExternalID] != uuid.Nil }
	if lacking != nil && slices.ContainsFunc(p.entries, relists) {
		p.notes = append(p.notes, fmt.Sprintf("A relisted item takes nothing from its earlier lot, and the sheet has "+
			"no column for %s. Add any that the earlier lot had.", strings.Join(lacking, ", ")))
	}
}

// unplaced reports whether it is unknown which lot the row is about.
func (e *entry) unplaced() bool {
	return e.lot == nil && slices.ContainsFunc(e.Faulty, func(f lotsheet.Field) bool {
		return f == lotsheet.LotNumber || f == lotsheet.OutcryID
	})
}

func invalid(field lotsheet.Field, message string) error {
	return &domain.Invalid{Field: string(field), Message: message}
}
