package lotimport

import (
	"fmt"
	"strings"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// index finds the lot that a row is about. An external id goes before the lot
// number, which is how a sheet renumbers lots and their bids stay with the item.
type index struct {
	byExternalID, byNumber, byUnpadded map[string]*domain.State
	taken                              map[string]bool
}

func newIndex(sheet *lotsheet.Sheet, target Target) index {
	inSheet := make(map[string]bool, len(sheet.Rows))
	for i := range sheet.Rows {
		inSheet[sheet.Rows[i].ExternalID] = true
	}
	x := index{map[string]*domain.State{}, make(map[string]*domain.State, len(target.Lots)), map[string]*domain.State{}, map[string]bool{}}
	for _, id := range target.TakenIDs {
		x.taken[id] = true
	}
	for _, lot := range target.Lots {
		if id := lot.Terms.ExternalID; id != "" && inSheet[id] {
			x.byExternalID[id] = lot
		} else {
			x.byNumber[domain.LotKey(lot.Terms.Lot.Number)] = lot
			x.byUnpadded[unpadded(lot.Terms.Lot.Number)] = lot
		}
	}
	return x
}

func unpadded(number string) string { return strings.TrimLeft(domain.LotKey(number), "0") }

// match returns nil for a new lot.
func (x index) match(row *lotsheet.Row) (*domain.State, error) {
	if lot, found := x.byExternalID[row.ExternalID]; found {
		return lot, nil
	}
	if x.taken[row.ExternalID] {
		return nil, &domain.Invalid{Field: string(lotsheet.ExternalID), Message: "belongs to an auction outside this sale"}
	}
	lot := x.byNumber[domain.LotKey(row.LotNumber)]
	if padded := x.byUnpadded[unpadded(row.LotNumber)]; lot == nil && padded != nil {
		return nil, &domain.Invalid{
			Field:   string(lotsheet.LotNumber),
			Message: fmt.Sprintf("differs from lot %s only in leading zeros, which spreadsheets drop; write it as the sale has it", padded.Terms.Lot.Number),
		}
	}
	if lot != nil && row.ExternalID != "" {
		return nil, &domain.Invalid{
			Field:   string(lotsheet.ExternalID),
			Message: fmt.Sprintf("cannot change: lot %s was added with %q", lot.Terms.Lot.Number, lot.Terms.ExternalID),
		}
	}
	return lot, nil
}
