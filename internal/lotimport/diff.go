package lotimport

import (
	"cmp"
	"maps"
	"slices"

	"outcry/domain"
	"outcry/internal/lotsheet"
)

// A FieldChange is one value before and after: text, money, a list of images, or null for none.
type FieldChange struct {
	Field string `json:"field"`
	From  any    `json:"from"`
	To    any    `json:"to"`
}

// differ builds the patch from a lot's terms to a row, and notes each change.
type differ struct {
	sheet   *lotsheet.Sheet
	changes []FieldChange
}

func (d *differ) patch(t *domain.Terms, row *lotsheet.Row, public map[string]bool) domain.Patch {
	patch := domain.Patch{
		LotNumber:     differing(d, lotsheet.LotNumber, t.Lot.Number, row.LotNumber),
		Title:         differing(d, lotsheet.Title, t.Title, row.Title),
		Description:   differing(d, lotsheet.Description, t.Description, row.Description),
		Category:      differing(d, lotsheet.Category, t.Category, row.Category),
		LowEstimate:   differing(d, lotsheet.LowEstimate, t.Lot.LowEstimate, money(row.LowEstimate)),
		HighEstimate:  differing(d, lotsheet.HighEstimate, t.Lot.HighEstimate, money(row.HighEstimate)),
		StartingPrice: differing(d, lotsheet.StartingPrice, t.StartingPrice, money(row.StartingPrice)),
		ReservePrice:  differing(d, lotsheet.ReservePrice, t.ReservePrice, money(row.ReservePrice)),
		BuyNowPrice:   differing(d, lotsheet.BuyNowPrice, t.BuyNowPrice, money(row.BuyNowPrice)),
		ConsignorID:   differing(d, lotsheet.Consignor, t.Lot.ConsignorID, row.Consignor),
		LinkGroup:     differing(d, lotsheet.LinkGroup, t.Lot.LinkGroup, row.LinkGroup),
	}
	if d.sheet.Has(lotsheet.Images) && !slices.Equal(t.Images, row.Images) {
		patch.Images = &row.Images
		d.changes = append(d.changes, FieldChange{string(lotsheet.Images), t.Images, row.Images})
	}
	patch.Details, patch.Extra = d.extraColumns(&t.Lot, row, public)
	return patch
}

func (d *differ) extraColumns(lot *domain.Lot, row *lotsheet.Row, public map[string]bool) (details, extra map[string]string) {
	details, extra = map[string]string{}, map[string]string{}
	publicNames, privateNames := slices.Sorted(maps.Keys(lot.Details)), slices.Sorted(maps.Keys(lot.Extra))
	for _, heading := range d.sheet.Extra {
		publicName, isPublic := findFolded(publicNames, heading)
		privateName, isPrivate := findFolded(privateNames, heading)
		shown, hidden := lot.Details[publicName], row.Extra[heading]
		switch show, named := public[heading]; {
		case show, !named && isPublic && !isPrivate:
			shown, hidden = hidden, ""
		case named:
			shown = ""
		}
		if from := lot.Details[publicName]; from != shown {
			details[publicName] = shown
			d.note("details."+publicName, orNull(from), orNull(shown))
		}
		if from := lot.Extra[privateName]; from != hidden {
			extra[privateName] = hidden
			d.note("extra."+privateName, orNull(from), orNull(hidden))
		}
	}
	return details, extra
}

// differing returns the new value if the sheet has the column and changes it.
func differing[T comparable](d *differ, field lotsheet.Field, from, to T) *T {
	if from == to || !d.sheet.Has(field) {
		return nil
	}
	d.note(string(field), orNull(from), orNull(to))
	return &to
}

func (d *differ) note(field string, from, to any) {
	d.changes = append(d.changes, FieldChange{field, from, to})
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func money(minor *int64) domain.Money { return domain.Money(*cmp.Or(minor, new(int64))) }
