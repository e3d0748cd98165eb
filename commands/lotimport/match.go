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
	byExternalID, byNumber, byUnpadded lotsBy
	taken                              map[string]bool
}

type lotsBy map[string]*domain.State

func newIndex(sheet *lotsheet.Sheet, target Target) index {
	inSheet := make(map[string]bool, len(sheet.Rows))
	for i := range sheet.Rows {
		inSheet[sheet.Rows[i].ExternalID] = true
	}
	x := index{lotsBy{}, make(lotsBy, len(target.Lots)), lotsBy{}, map[string]bool{}}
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
	lot, padded := x.byNumber[domain.LotKey(row.LotNumber)], x.byUnpadded[unpadded(row.LotNumber)]
	switch {
	case x.taken[row.ExternalID]:
		return nil, invalid(lotsheet.ExternalID, "belongs to an auction outside this sale")
	case lot == nil && padded != nil:
		return nil, invalid(lotsheet.LotNumber, "differs from lot "+padded.Terms.Lot.Number+
			" only in leading zeros, which spreadsheets drop; write it as the sale has it")
	case lot != nil && row.ExternalID != "":
		message := fmt.Sprintf("cannot change: lot %s was added with %q", lot.Terms.Lot.Number, lot.Terms.ExternalID)
		return nil, invalid(lotsheet.ExternalID, message)
	}
	return lot, nil
}

func invalid(field lotsheet.Field, message string) error {
	return &domain.Invalid{Field: string(field), Message: message}
}
