package lotimport

import (
	"maps"
	"slices"

	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// A FieldChange is one value before and after.
type FieldChange struct {
	Field string `json:"field"`
	From  Value  `json:"from"`
	To    Value  `json:"to"`
}

// differ builds the patch from a lot's terms to a row, and notes each change.
type differ struct {
	sheet   *lotsheet.Sheet
	public  map[string]bool // by heading, for those that are to be shown or hidden
	changes []FieldChange
}

func (d *differ) patch(t *domain.Terms, row *lotsheet.Row) domain.Patch {
	patch := domain.Patch{
		LotNumber:     d.text(lotsheet.LotNumber, t.Lot.Number, row.LotNumber),
		Title:         d.text(lotsheet.Title, t.Title, row.Title),
		Description:   d.text(lotsheet.Description, t.Description, row.Description),
		Category:      d.text(lotsheet.Category, t.Category, row.Category),
		LowEstimate:   d.amount(lotsheet.LowEstimate, t.Lot.LowEstimate, row.LowEstimate),
		HighEstimate:  d.amount(lotsheet.HighEstimate, t.Lot.HighEstimate, row.HighEstimate),
		StartingPrice: d.amount(lotsheet.StartingPrice, t.StartingPrice, row.StartingPrice),
		ReservePrice:  d.amount(lotsheet.ReservePrice, t.ReservePrice, row.ReservePrice),
		BuyNowPrice:   d.amount(lotsheet.BuyNowPrice, t.BuyNowPrice, row.BuyNowPrice),
		ConsignorID:   d.text(lotsheet.ConsignorID, t.Lot.ConsignorID, row.ConsignorID),
		LinkGroup:     d.text(lotsheet.LinkGroup, t.Lot.LinkGroup, row.LinkGroup),
	}
	if d.sheet.Has(lotsheet.Images) && !slices.Equal(t.Images, row.Images) {
		patch.Images = &row.Images
		d.note(string(lotsheet.Images), Value{Images: new(t.Images)}, Value{Images: &row.Images})
	}
	patch.Details, patch.Extra = d.extraColumns(&t.Lot, row)
	return patch
}

func (d *differ) extraColumns(lot *domain.Lot, row *lotsheet.Row) (details, extra map[string]string) {
	if len(d.sheet.Extra) == 0 {
		return nil, nil
	}
	details, extra = map[string]string{}, map[string]string{}
	publicNames, privateNames := slices.Sorted(maps.Keys(lot.Details)), slices.Sorted(maps.Keys(lot.Extra))
	for _, heading := range d.sheet.Extra {
		publicName, isPublic := findFolded(publicNames, heading)
		privateName, isPrivate := findFolded(privateNames, heading)
		shown, hidden := lot.Details[publicName], row.Extra[heading]
		switch show, named := d.public[heading]; {
		case show, !named && isPublic && !isPrivate:
			shown, hidden = hidden, ""
		case named:
			shown = ""
		}
		if from := lot.Details[publicName]; from != shown {
			details[publicName] = shown
			d.note("details."+publicName, Value{Text: from}, Value{Text: shown})
		}
		if from := lot.Extra[privateName]; from != hidden {
			extra[privateName] = hidden
			d.note("extra."+privateName, Value{Text: from}, Value{Text: hidden})
		}
	}
	return details, extra
}

// text returns the new text if the sheet has the column and changes it.
func (d *differ) text(field lotsheet.Field, from, to string) *string {
	if from == to || !d.sheet.Has(field) {
		return nil
	}
	d.note(string(field), Value{Text: from}, Value{Text: to})
	return &to
}

func (d *differ) amount(field lotsheet.Field, from, to domain.Money) *domain.Money {
	if from == to || !d.sheet.Has(field) {
		return nil
	}
	d.note(string(field), Value{Amount: from}, Value{Amount: to})
	return &to
}

func (d *differ) note(field string, from, to Value) {
	d.changes = append(d.changes, FieldChange{field, from, to})
}
